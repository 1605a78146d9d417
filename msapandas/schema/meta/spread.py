"""Spreading the JSON in `meta` into typed columns."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa

from msapandas.schema.columns import TEXT

Path: TypeAlias = tuple[str, ...]

MAX_COLUMNS = 200
MAX_DEPTH = 6
CHUNK = 1000  # Decoded JSON is several times the size of its text, so few rows are held at once.
DTYPES = {
    pa.bool_(): pd.BooleanDtype(),
    pa.int64(): pd.Int64Dtype(),
    pa.large_string(): TEXT,
}


def spread(meta: "pd.Series[Any]") -> tuple[dict[Path, Any], bool]:
    """An array for each path of keys in `meta`, and whether they hold all of it."""
    texts = meta.astype(object) if meta.dtype == "category" else meta
    pieces: dict[Path, dict[int, Any]] = defaultdict(dict)
    starts = range(0, len(texts), CHUNK)
    whole = True
    for start in starts:
        objects = _decode(
            texts.iloc[start : start + CHUNK]
            .to_numpy(dtype=object, na_value="{}")
            .tolist()
        )
        for path, values in _leaves(objects, ()):
            if (
                path
                and values is not None
                and (path in pieces or len(pieces) < MAX_COLUMNS)
            ):
                pieces[path][start] = _typed(values)
            else:
                whole = False
    columns = {
        path: _joined(
            [
                found.get(start, pa.nulls(min(CHUNK, len(texts) - start)))
                for start in starts
            ]
        )
        for path, found in pieces.items()
    }
    return columns, whole


def column_name(path: Path) -> str:
    return as_text("_".join(("meta", *path)))


def as_text(value: Any) -> str:
    """`value` as text that UTF-8 can hold: lists, objects and booleans as JSON."""
    if isinstance(value, dict | list | bool):
        try:
            value = json.dumps(value, ensure_ascii=False, default=str)
        except TypeError:  # Keys that JSON can't hold.
            value = repr(value)
    return str(value).encode(errors="backslashreplace").decode()


def _decode(texts: list[Any]) -> list[Any]:
    try:
        objects: list[Any] = json.loads(
            f"[{','.join(texts)}]"
        )  # Faster than one by one.
        if len(objects) == len(texts):
            return objects
    except (TypeError, ValueError, RecursionError):
        pass
    return texts if len(texts) == 1 else [_decode([text])[0] for text in texts]


def _leaves(values: list[Any], path: Path) -> Iterator[tuple[Path, list[Any] | None]]:
    """Each path below `path` with its value in every row, or with None if it has too many keys."""
    kinds = set(map(type, values))
    if dict not in kinds or len(path) == MAX_DEPTH:
        yield path, values
        return
    if kinds - {dict, type(None)}:
        yield path, [None if type(value) is dict else value for value in values]
    objects = (
        values
        if kinds == {dict}
        else [value if type(value) is dict else {} for value in values]
    )
    keys = list(dict.fromkeys(chain.from_iterable(objects)))
    if (
        len(keys) > MAX_COLUMNS
    ):  # Such keys are data, like the tokens in a table of probabilities.
        yield path, None
        common = Counter(chain.from_iterable(objects)).most_common(MAX_COLUMNS)
        keys = [key for key, rows in common if not path and rows > 1]
    for key in keys:
        yield from _leaves([row.get(key) for row in objects], (*path, str(key)))


def _typed(values: list[Any]) -> Any:
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {int, float} or kinds in ({bool}, {str}):
        try:
            return pa.array(values)
        except (
            OverflowError,
            UnicodeError,
            pa.ArrowException,
        ):  # A huge integer or a lone surrogate.
            pass
    return pa.array(
        [None if value is None else as_text(value) for value in values], pa.string()
    )


def _joined(arrays: list[Any]) -> Any:
    """One array of the narrowest type that holds all of `arrays`."""
    kinds = {array.type for array in arrays} - {pa.null()}
    kind = pa.large_string()
    if kinds in ({pa.bool_()}, {pa.int64()}):
        (kind,) = kinds
    elif kinds and kinds <= {pa.int64(), pa.float64()}:
        kind = pa.float64()
    joined = pa.chunked_array([array.cast(kind, safe=False) for array in arrays])
    return joined.to_pandas(types_mapper=DTYPES.get).array

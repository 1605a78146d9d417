"""Spreading the JSON in `meta` into typed columns."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

import msgspec
import pandas as pd
import pyarrow as pa

from msapandas.schema.columns import TEXT

type Path = tuple[str, ...]

MAX_COLUMNS = 200
MAX_DEPTH = 6
# Decoded JSON is several times the size of its text, so few rows are held at once.
CHUNK = 1000
# These can be a hundred times the size of the rest, so they stay text, undecoded.
LOG_PROBABILITIES = "logprobs"
DTYPES = {
    pa.bool_(): pd.BooleanDtype(),
    pa.int64(): pd.Int64Dtype(),
    pa.large_string(): TEXT,
}

_RAW_FIELDS = msgspec.json.Decoder(dict[str, msgspec.Raw])


class Spread(NamedTuple):
    columns: dict[Path, Any]  # An array for each path of keys.
    is_whole: bool  # Whether they hold all of `meta`.


class _Leaf(NamedTuple):
    path: Path
    values: list[Any] | None  # One for each row; None if the path has too many keys.


def spread(meta: "pd.Series[Any]") -> Spread:
    texts = meta.astype(object) if meta.dtype == "category" else meta
    # For each path, its array in each chunk that has it, by the chunk's first row.
    pieces: dict[Path, dict[int, Any]] = defaultdict(dict)
    sizes = {}
    is_whole = True
    for start in range(0, len(texts), CHUNK):
        chunk = texts.iloc[start : start + CHUNK].to_numpy(object, na_value="{}")
        sizes[start] = len(chunk)
        for path, values in _leaves([_decode(text) for text in chunk], ()):
            has_room = path in pieces or len(pieces) < MAX_COLUMNS
            if path and values is not None and has_room:
                pieces[path][start] = _arrow_array(values)
            else:
                is_whole = False
    columns = {}
    for path, found in pieces.items():
        arrays = [found.get(start, pa.nulls(size)) for start, size in sizes.items()]
        columns[path] = _joined(arrays)
    return Spread(columns, is_whole)


def typed_array(values: list[Any]) -> Any:
    """JSON values as booleans, integers or floats if all are such, else as text."""
    return _joined([_arrow_array(values)])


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


def _decode(text: Any) -> Any:
    """One row's `meta` as a dict, or as it is if it is not JSON."""
    try:
        if f'"{LOG_PROBABILITIES}"' not in text:
            return msgspec.json.decode(text)
        return {
            name: _decode_field(name, raw)
            for name, raw in _RAW_FIELDS.decode(text).items()
        }
    except msgspec.DecodeError, TypeError, ValueError, RecursionError:
        pass
    try:  # The standard decoder is slower, but takes NaN and lone surrogates.
        return json.loads(text)
    except TypeError, ValueError, RecursionError:
        return text


def _decode_field(name: str, raw: msgspec.Raw) -> Any:
    text = bytes(raw)
    if name == LOG_PROBABILITIES and text.startswith((b"[", b"{")):
        return text.decode()
    return msgspec.json.decode(text)


def _leaves(values: list[Any], path: Path) -> Iterator[_Leaf]:
    """Each path below `path`, with its value in every row."""
    kinds = set(map(type, values))
    if dict not in kinds or len(path) == MAX_DEPTH or path == (LOG_PROBABILITIES,):
        yield _Leaf(path, values)
        return
    if kinds - {dict, type(None)}:
        yield _Leaf(path, [None if type(value) is dict else value for value in values])
    objects = [value if type(value) is dict else {} for value in values]
    keys = list(dict.fromkeys(chain.from_iterable(objects)))
    if len(keys) > MAX_COLUMNS:
        # Such keys are data, like the words in a table of counts. At the top, the
        # keys that recur are still worth their columns.
        yield _Leaf(path, None)
        common = Counter(chain.from_iterable(objects)).most_common(MAX_COLUMNS)
        keys = [key for key, rows in common if not path and rows > 1]
    for key in keys:
        yield from _leaves([row.get(key) for row in objects], (*path, str(key)))


def _arrow_array(values: list[Any]) -> Any:
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {int, float} or kinds in ({bool}, {str}):
        try:
            return pa.array(values)
        except OverflowError, UnicodeError, pa.ArrowException:
            pass  # A huge integer or a lone surrogate.
    texts = [None if value is None else as_text(value) for value in values]
    return pa.array(texts, pa.string())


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

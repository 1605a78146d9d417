"""Reading calls and results out of the user's frame, and writing results back in place."""

import hashlib
from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from msapandas.arguments import some
from msapandas.schema.columns import DESIGN, KEY, NUMBERS, RESULTS, require
from msapandas.schema.ids import as_ids
from msapandas.schema.tables import (
    SCHEMA,
    Indices,
    Mask,
    describe_call,
    distinct,
    finished,
    group_codes,
    restore_missing,
    to_frame,
    where,
)
from msapandas.schema.text import to_text

CHUNK = 2000


def read(frame: pd.DataFrame) -> pa.Table:
    """The frame's rows with the stored columns and types, whatever merging or saving made of them."""
    _check_design(frame)
    calls = restore_missing(
        pa.table([_column(frame, field) for field in SCHEMA], schema=SCHEMA)
    )
    codes = group_codes(calls, KEY)
    if np.bincount(codes).max() > 1:
        repeats = pd.Index(codes).duplicated()
        raise ValueError(
            f"The frame has duplicate calls, {repeats.sum()} in all, such as "
            f"{describe_call(calls, int(repeats.argmax()))}. Use .drop_duplicates({KEY}), or give the copies "
            "another rep or block."
        )
    return calls


def models(calls: pa.Table) -> dict[str, str]:
    """The name of the model behind each model_id."""
    pairs = distinct(calls)
    names = {pair["model_id"]: pair["model"] for pair in pairs}
    if len(names) < len(pairs):
        raise ValueError(
            f"One model_id stands for several models: {some(pairs)}. Give each model its own id."
        )
    return names


def check_exact(frame: pd.DataFrame, calls: pa.Table, relied_on: Mask) -> None:
    """Raise if the results of a row that only the frame speaks for are not as a run left them."""
    was_run, has_result = (
        relied_on & where(calls["prompt_hash"].is_valid()),
        relied_on & finished(calls),
    )
    kinds = {name: dtype.kind for name, dtype in frame.dtypes.items()}
    signs = {
        "has neither response nor error, though it was run": was_run & ~has_result,
        "has a number, not text, as its response": has_result
        & (kinds.get("response", "O") in "biuf"),
        "has been through tidy()": has_result & (kinds.get("timestamp") == "M"),
    }
    for sign, rows in signs.items():
        if (rows := rows & ~where(calls["error"].is_valid())).any():
            raise ValueError(
                f"The row for {describe_call(calls, int(rows.argmax()))} {sign}, and no store has the "
                "original. Resume with the store, or from the frame as run() left it. A merge can rename "
                "columns, and read_csv needs dtype=str, keep_default_na=False. To ask a row again, clear "
                "all its result columns."
            )


def write(frame: pd.DataFrame, results: pa.Table) -> None:
    """Set whole columns by position. That never warns, and never reaches the frame that this was cut from."""
    for name, column in to_frame(results.select(RESULTS)).items():
        values: Any = column.array if name != "latency_s" else column.to_numpy()
        if name in frame.columns:
            frame.isetitem(list(frame.columns).index(str(name)), values)
        else:
            frame.insert(len(frame.columns), name, values)


def cells(column: "pd.Series[Any]", places: Indices) -> Iterator[Any]:
    """The values at `places` as Python objects, a few at a time."""
    # Taking from a column in many pieces, as after a concat, costs its whole length each time.
    size = max(CHUNK, len(places) // 50)
    chunks = (places[start : start + size] for start in range(0, len(places), size))
    return chain.from_iterable(column.iloc[chunk].tolist() for chunk in chunks)


def prompt_hash(prompt: str) -> str:
    return hashlib.sha256(prompt.encode(errors="surrogatepass")).hexdigest()


def prompt_hashes(frame: pd.DataFrame, places: Indices) -> pa.DictionaryArray:
    prompts = frame["prompt"]
    if getattr(prompts.dtype, "storage", None) != "python":
        return pa.array(
            map(cache(prompt_hash), cells(prompts, places)), "large_string"
        ).dictionary_encode()
    # A design's rows share their strings, and addresses can be compared without visiting a million texts.
    texts = np.asarray(prompts)
    codes = pd.factorize(np.fromiter(map(id, texts), np.uintp, len(texts))[places])[0]
    examples = np.zeros(codes.max(initial=-1) + 1, dtype=np.intp)
    examples[codes] = places
    return pa.DictionaryArray.from_arrays(
        codes, pa.array(map(prompt_hash, texts[examples]), "large_string")
    )


def _check_design(frame: pd.DataFrame) -> None:
    fix = "Make a design with items.msa.design(...), or undo the set_index() or merge that hid them."
    require(frame, DESIGN, "run", fix)
    if twice := [
        name for name in (*DESIGN, *RESULTS) if list(frame.columns).count(name) > 1
    ]:
        raise ValueError(
            f"The frame has more than one column named {some(twice)}. Rename or drop the others."
        )
    if not len(frame):
        raise ValueError(
            "The design is empty, so there is nothing to run. Check the filter that made it."
        )
    has_run = "prompt_hash" in frame or {"response", "error"} <= set(frame.columns)
    if not has_run and (
        taken := [
            name for name in RESULTS if name in frame and frame[name].notna().any()
        ]
    ):
        raise ValueError(
            f"run() would overwrite the column {some(taken)}, which no run made. Rename or drop it."
        )
    prompts = (
        frame["prompt"].astype(object)
        if frame["prompt"].dtype == "category"
        else frame["prompt"]
    )
    if prompts.isna().any() or pd.api.types.infer_dtype(prompts) != "string":
        raise ValueError(
            "The column 'prompt' must be text in every row. Drop or fill the rows where it is not."
        )


def _column(frame: pd.DataFrame, field: pa.Field) -> pa.Array:
    if field.name not in frame:
        return pa.nulls(len(frame), field.type)
    column = frame[field.name]
    if field.name in NUMBERS:
        numbers = pd.to_numeric(column, errors="coerce").to_numpy(
            dtype=float, na_value=np.nan
        )
        odd = ~((numbers >= 0) & (numbers < 2**53) & (numbers == np.floor(numbers)))
        if field.name in DESIGN and odd.any():
            raise ValueError(
                f"The column {field.name!r} must hold whole numbers, but has {some(column[odd])}."
            )
        return pa.array(numbers, from_pandas=True).cast(field.type)
    if field.name in DESIGN:
        return as_ids(column, f"The column {field.name!r}")
    is_text = isinstance(column.dtype, pd.StringDtype)
    return pa.array(column if is_text else map(to_text, column.tolist()), field.type)

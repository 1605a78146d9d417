"""From responses to the `value` column: choosing each row's parser and applying it."""

import json
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from msapandas.arguments import function, show
from msapandas.parsers import FACTORIES
from msapandas.schema.columns import TEXT, require
from msapandas.schema.ids import as_id
from msapandas.schema.meta.facts import read_facts
from msapandas.schema.text import describe, to_json, to_text

Parser: TypeAlias = Callable[[str], Any]

PARSER_ERROR = "parser_error"


class Parsers:
    def __init__(self, parser: Parser, by_prompt: Mapping[str, Parser] | None) -> None:
        self._default = function("parser", parser, ("text",), FACTORIES)
        pairs = (
            list(by_prompt.items())
            if isinstance(by_prompt, Mapping | pd.Series)
            else []
        )
        names = {name for name, _ in pairs if isinstance(name, str) and name}
        if len(names) < len(pairs) or not isinstance(
            by_prompt, Mapping | pd.Series | None
        ):
            raise ValueError(
                f"parse_by_prompt={show(by_prompt)} won't work: give a mapping from prompt_id to parser, "
                "with names that are unique, non-empty strings."
            )
        self.by_prompt = {
            name: function(f"parse_by_prompt[{name!r}]", given, ("text",), FACTORIES)
            for name, given in pairs
        }

    @property
    def are_built_in(self) -> bool:
        """If so, the same response always gives the same value."""
        parsers = self._default, *self.by_prompt.values()
        return all(
            type(parser).__module__.startswith("msapandas.") for parser in parsers
        )

    def read(
        self, prompt_id: str | None, response: str, cut_off: bool
    ) -> tuple[str | None, str | None]:
        """The value as text, and the parser's exception if it raised one."""
        parser = self.by_prompt.get(prompt_id or "", self._default)
        if cut_off and callable(
            stricter := getattr(parser, "cut_off", None)
        ):  # The built-in ones have it.
            parser = stricter
        try:
            return to_text(parser(response)), None
        except Exception as error:
            return None, describe(error)


def parse(runs: pd.DataFrame, parsers: Parsers) -> pd.DataFrame:
    needed = ["response", "prompt_id"] if parsers.by_prompt else ["response"]
    require(
        runs,
        needed,
        "parse",
        "It reads answers again: run the design first, or load a store with read_runs().",
    )
    given = runs.reindex(
        columns=["response", "prompt_id", "error", "meta", "meta_finish_reason"]
    )
    responses = (
        given["response"]
        .astype(TEXT)
        .where(given["error"].astype(TEXT).fillna("").eq("").to_numpy(bool))
    )
    prompt_ids = (
        map(as_id, given["prompt_id"].tolist())
        if parsers.by_prompt
        else [""] * len(runs)
    )
    cut = read_facts(runs, "cut_off")["cut_off"]

    read = cache(parsers.read)
    results = [
        read(prompt_id if prompt_id in parsers.by_prompt else None, response, was_cut)
        if response
        else (None, None)
        for prompt_id, response, was_cut in zip(
            prompt_ids, responses.fillna("").tolist(), cut.tolist(), strict=True
        )
    ]
    parsed = runs.assign(value=pd.array([value for value, _ in results], TEXT))
    problems = np.array([problem for _, problem in results], dtype=object)
    meta = given["meta"].astype(TEXT)
    outdated = meta.str.contains(f'"{PARSER_ERROR}":', regex=False).to_numpy(
        bool, na_value=False
    )
    if (changed := outdated | pd.notna(problems)).any():
        texts = meta.to_numpy(object, copy=True)
        texts[changed] = list(map(_with_problem, texts[changed], problems[changed]))
        parsed = parsed.assign(meta=pd.array(texts, TEXT))
    return parsed


def _with_problem(meta: Any, problem: str | None) -> str | None:
    fields = json.loads(meta) if meta is not pd.NA and meta else {}
    fields.pop(PARSER_ERROR, None)
    if problem:
        fields[PARSER_ERROR] = problem
    return to_json(fields) if fields else None

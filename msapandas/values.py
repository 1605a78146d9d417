"""From responses to the `value` column: choosing each row's parser and applying it."""

import json
import logging
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

import pandas as pd

from msapandas.arguments import function, show
from msapandas.parsers import FACTORIES
from msapandas.picks import unrotated
from msapandas.schema.columns import SHOWN_LABELS, TEXT, require
from msapandas.schema.ids import as_id, id_among
from msapandas.schema.meta.facts import read_facts
from msapandas.schema.meta.fields import with_parser_error
from msapandas.schema.text import describe, to_text

type Parser = Callable[[str], Any]


class Reading(NamedTuple):
    value: str | None = None
    problem: str | None = None  # The parser's exception.


class Parsers:
    def __init__(self, parser: Parser, by_prompt: Mapping[str, Parser] | None) -> None:
        self._default = function("parser", parser, ("text",), FACTORIES)
        self.by_prompt = {
            name: function(f"parse_by_prompt[{name!r}]", given, ("text",), FACTORIES)
            for name, given in _named(by_prompt).items()
        }

    @property
    def are_repeatable(self) -> bool:
        """Whether a response always gives the same value. A user's parser may not."""
        return all(
            type(parser).__module__.startswith("msapandas.")
            and getattr(parser, "repeatable", True)
            for parser in (self._default, *self.by_prompt.values())
        )

    def name_for(self, prompt_id: str) -> str:
        """Its key in `parse_by_prompt`, or "" for the default parser."""
        return id_among(prompt_id, self.by_prompt) or ""

    def of(self, prompt_id: str) -> Parser:
        if not self.by_prompt:
            return self._default
        return self.by_prompt.get(self.name_for(prompt_id), self._default)

    def read(
        self, prompt_id: str, response: str, cut_off: bool, rotation: str
    ) -> Reading:
        """`rotation` is JSON from each label as shown to its own, or empty."""
        parser = self.of(prompt_id)
        if cut_off and callable(stricter := getattr(parser, "cut_off", None)):
            parser = stricter  # The built-in parsers have one.
        try:
            value = parser(response)
        except Exception as error:
            return Reading(problem=describe(error))
        if rotation:
            value = unrotated(value, json.loads(rotation))
        return Reading(to_text(value))


def parse(runs: pd.DataFrame, parsers: Parsers) -> pd.DataFrame:
    needed = ["response", "prompt_id"] if parsers.by_prompt else ["response"]
    fix = "It reads answers again: run the design first, or use read_runs()."
    require(runs, needed, "parse", fix)
    given = runs.reindex(
        columns=["response", "prompt_id", "error", "meta", SHOWN_LABELS]
    )
    facts = read_facts(runs, "cut_off", "rotation", "parser_error")
    failed = given["error"].astype(TEXT).fillna("").ne("").to_numpy(bool)
    responses = given["response"].astype(TEXT).mask(failed).fillna("")
    rotations = facts["rotation"].mask(
        facts["rotation"].isna(), given[SHOWN_LABELS].astype(TEXT).array
    )
    prompt_ids = [""] * len(runs)
    if parsers.by_prompt:
        prompt_ids = list(
            map(cache(parsers.name_for), map(as_id, given["prompt_id"].tolist()))
        )

    read = cache(parsers.read)
    rows = zip(
        prompt_ids,
        responses.tolist(),
        facts["cut_off"].tolist(),
        rotations.fillna("").tolist(),
        strict=True,
    )
    nothing = Reading()
    readings = [
        read(prompt_id, response, cut_off, rotation) if response else nothing
        for prompt_id, response, cut_off, rotation in rows
    ]
    parsed = runs.assign(value=pd.array([reading.value for reading in readings], TEXT))

    problems = pd.array([reading.problem for reading in readings], TEXT)
    outdated = facts["parser_error"].notna().to_numpy() | ~problems.isna()
    if outdated.any():
        metas = given["meta"].astype(TEXT).to_numpy(object, copy=True)
        new_problems = problems[outdated].to_numpy(object, na_value="")
        metas[outdated] = list(
            map(with_parser_error, metas[outdated], new_problems, strict=True)
        )
        parsed = parsed.assign(meta=pd.array(metas, TEXT))
    return parsed


def warn_of_two_parsers(facts: pd.DataFrame) -> None:
    """A store is never rewritten, so it can hold the values of two parsers."""
    if facts["new_parser"].any():
        logging.getLogger("msapandas").warning(
            "The parser was changed during this study, so its stored values are not "
            "comparable. Read them all again with .msa.parse(parser), or run with "
            "reparse=True."
        )


def _named(by_prompt: Any) -> dict[str, Any]:
    if by_prompt is None:
        return {}
    if isinstance(by_prompt, Mapping | pd.Series):
        named = {
            name: given
            for name, given in by_prompt.items()
            if isinstance(name, str) and name
        }
        if len(named) == len(by_prompt):
            return named
    raise ValueError(
        f"parse_by_prompt={show(by_prompt)} won't work: give a mapping from prompt_id "
        "to parser, with names that are unique, non-empty strings."
    )

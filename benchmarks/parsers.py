"""Speed and accuracy of the parsers: the figures of docs/parser-rules.md.

Run `python -m benchmarks.parsers [folder]`. Accuracy needs a folder that holds
`replies/replies.parquet` and `answers/labelled.parquet`.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

import msapandas as msa

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SENTIMENT = msa.parse_choice(["negative", "neutral", "positive"])
PARSERS = {
    "parse_choice": SENTIMENT,
    "parse_number": msa.parse_number(),
    "parse_json_field": msa.parse_json_field("score"),
    "parse_fields": msa.parse_fields({"score": msa.parse_number(), "mood": SENTIMENT}),
}
# "{}" is filled with a different number in each reply.
SHORT = [
    ("parse_choice", "Positive"),
    ("parse_choice", "The result is: positive."),
    ("parse_choice", '{{"answer": "neutral"}}'),
    ("parse_choice", "**Sentiment:** positive"),
    ("parse_choice", "The sentiment of review {} is negative."),
    ("parse_choice", "Positive. The reviewer liked all {} dishes."),
    ("parse_number", "{}"),
    ("parse_number", "Score: {}/100000"),
    ("parse_json_field", '{{"score": {}}}'),
    ("parse_json_field", 'Sure:\n```json\n{{"score": {}}}\n```'),
    ("parse_fields", '{{"score": {}, "mood": "neutral"}}'),
]
LONG = {
    "prose": "The film runs 2 hours and is not positive about much, as some say. ",
    "labels and numbers": "positive 1 ",
    "open braces": "{",
    "nested objects": '{"a":',
    "small objects": '{"score": 1} ',
}


def seconds(function: Callable[[Any], object], inputs: list[Any]) -> float:
    """The least CPU time, of three passes, that `function` takes over `inputs`."""
    times = []
    for _ in range(3):
        start = time.process_time()
        for given in inputs:
            function(given)
        times.append(time.process_time() - start)
    return min(times)


@cache
def parser_for(kind: str, levels: Any, field: Any) -> Callable[[str], Any]:
    if kind == "choice":
        return msa.parse_choice(json.loads(levels))
    return msa.parse_number() if kind == "number" else msa.parse_json_field(field)


def is_right(value: Any, expected: Any) -> bool:
    if value is None or pd.isna(expected):
        return False
    try:
        return float(value) == float(expected)
    except TypeError, ValueError:
        return expected in (value, json.dumps(value))


def tally(replies: pd.DataFrame) -> pd.DataFrame:
    """For each kind of reply: how many there are, have a value, are read or misread."""
    replies = replies.fillna({"levels": "", "field": ""})
    rows = []
    for reply in replies.itertuples():
        value = parser_for(reply.parser, reply.levels, reply.field)(reply.response)
        right = is_right(value, reply.expected)
        rows.append(
            {
                "kind": reply.kind,
                "replies": 1,
                "with_value": pd.notna(reply.expected),
                "read": right,
                "misread": value is not None and not right,
            }
        )
    table = pd.DataFrame(rows).groupby("kind").sum()
    table.loc["all"] = table.sum()
    return table


def read_answers(path: Path) -> pd.DataFrame:
    """The multiple-choice answers, in the layout of the other replies."""
    answers = pd.read_parquet(path)
    return answers.assign(
        kind=answers["explicit"].map({True: "label written", False: "label unwritten"}),
        parser="choice",
        levels=[json.dumps(levels.split("|")) for levels in answers["levels"]],
        field="",
        expected=answers["stated"],
    )


def print_speeds() -> None:
    for name, template in SHORT:
        texts = [template.format(i) for i in range(5_000)]
        rate = len(texts) / seconds(PARSERS[name], texts)
        print(f"{name:17}{rate:11,.0f} a second  {template!r}")
    for kind, unit in LONG.items():
        time_of = partial(seconds, inputs=[unit * (5_000_000 // len(unit))])
        timings = [f"{name} {time_of(parse):.2f} s" for name, parse in PARSERS.items()]
        print(f"5 MB of {kind}: {', '.join(timings)}")
    for count in (500, 8_000):
        labels = [f"topic {i} of many" for i in range(count)]
        building = seconds(msa.parse_choice, [labels])
        print(f"Building for {count:,} labels: {building:.3f} s")


def print_accuracy(folder: Path) -> None:
    replies = pd.read_parquet(folder / "replies" / "replies.parquet")
    print(f"{len(replies) / seconds(tally, [replies]):,.0f} real replies a second")
    print("All replies", tally(replies), sep="\n")
    print("Every third, set aside", tally(replies[2::3]), sep="\n")
    answers = read_answers(folder / "answers" / "labelled.parquet")
    print("Multiple choice", tally(answers), sep="\n")


def main(folder: Path = DATA) -> None:
    print_speeds()
    if folder.is_dir():
        print_accuracy(folder)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

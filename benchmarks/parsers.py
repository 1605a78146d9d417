"""Speed and accuracy of the parsers.

Run `python benchmarks/parsers.py [folder]`. Accuracy needs a folder holding `labelled.parquet`.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd

import msapandas as msa

ANSWERS = Path(__file__).resolve().parents[2] / "shared" / "data" / "answers"
PARSERS = {
    "parse_choice": msa.parse_choice(["negative", "neutral", "positive"]),
    "parse_number": msa.parse_number(),
    "parse_json_field": msa.parse_json_field("score"),
}
# "{}" is filled with a different word or number in each reply.
SHORT = [
    ("parse_choice", "Positive"),
    ("parse_choice", "**Sentiment:** positive"),
    ("parse_choice", "The result is: positive."),
    ("parse_choice", "The sentiment of review {} is negative."),
    ("parse_choice", "Positive. The reviewer liked all {} dishes."),
    ("parse_choice", '{{"id": {}, "sentiment": "neutral"}}'),
    ("parse_number", "{}"),
    ("parse_number", "The result is: {}.5."),
    ("parse_number", "Score: {}/100000"),
    ("parse_json_field", '{{"score": {}}}'),
    ("parse_json_field", 'Sure:\n```json\n{{"score": {}}}\n```'),
]
LONG = {
    "prose": "The film runs 2 hours and is not positive about much, which some will like. ",
    "labels and numbers": "positive 1 ",
    "open braces": "{",
    "nested objects": '{"a":',
    "small objects": '{"score": 1} ',
}


def seconds(parser: Callable[[str], object], texts: list[str]) -> float:
    """Give the least CPU time, of three passes, that `parser` takes over `texts`."""
    times = []
    for _ in range(3):
        start = time.process_time()
        for text in texts:
            parser(text)
        times.append(time.process_time() - start)
    return min(times)


def print_accuracy(path: Path) -> None:
    """Print how many of the labelled answers `parse_choice` misreads, and how many it reads."""
    answers = pd.read_parquet(path)
    pairs = zip(answers["levels"], answers["response"], strict=True)
    answers["value"] = [
        msa.parse_choice(levels.split("|"))(text) for levels, text in pairs
    ]
    for name, rows in {
        "all": answers,
        "even rows": answers[::2],
        "odd rows": answers[1::2],
    }.items():
        right = rows["value"].notna() & (rows["value"] == rows["stated"])
        wrong = rows["value"].notna() & ~right
        print(
            f"{name}: misread {wrong.sum()} of {len(rows)}; "
            f"read {(right & rows['explicit']).sum()} of {rows['explicit'].sum()} that write a label, "
            f"{right.sum()} of {rows['stated'].notna().sum()} that write or imply one"
        )


def main(answers: Path = ANSWERS) -> None:
    """Print every figure."""
    for name, template in SHORT:
        texts = [template.format(i) for i in range(10_000)]
        print(
            f"{name:17}{len(texts) / seconds(PARSERS[name], texts):11,.0f} a second  {template!r}"
        )
    for kind, unit in LONG.items():
        text = unit * (5_000_000 // len(unit))
        timings = ", ".join(
            f"{name} {seconds(parser, [text]):.2f} s"
            for name, parser in PARSERS.items()
        )
        print(f"5 MB of {kind}: {timings}")
    if (answers / "labelled.parquet").exists():
        print_accuracy(answers / "labelled.parquet")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

"""What was done: the design, the prompts, the settings, the dates and the bill."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from msapandas.analysis.result import counted, listed
from msapandas.analysis.study import read_factor
from msapandas.report.content import ID_COLUMNS, SHORT_TABLE, Column, Excerpt, Table
from msapandas.report.prompts import FilledPrompt, filled_prompts
from msapandas.report.rounding import shown
from msapandas.report.settings import settings_of_models
from msapandas.report.subjects import Data
from msapandas.schema.groups import group_codes
from msapandas.schema.ids import as_id
from msapandas.schema.meta.facts import read_amounts, read_facts

MOST_LISTED = 12
NO_PROMPTS = (
    "This frame has no column 'prompt'. A store keeps only a hash of each, so resume "
    "the design to have them."
)


@dataclass(frozen=True)
class Record:
    size: str  # Such as "40 items, 3 prompts and 2 models".
    dates: str  # Empty if they are not known.
    facts: dict[str, str]
    prompts: list[FilledPrompt]
    models: Table
    calls: Table
    simulated: str
    cautions: list[str]
    unassessed: dict[str, str]


def read_record(data: Data) -> Record:
    calls = data.calls
    summary = calls.msa.summary()
    ids = {
        noun: read_factor(calls, name).ids.tolist()
        for noun, name in [
            ("item", "item_id"),
            ("prompt", "base_prompt"),
            ("model", "base_model"),
        ]
    }
    dates = _dates(calls)
    facts = {
        "Items": f"{len(ids['item']):,}",
        "Prompts": _some(ids["prompt"]),
        "Models": _some(ids["model"]),
        **_layout(data),
        "Calls": _progress(summary),
        "Dates": dates and f"{dates} (UTC)",
        "Cost": _cost(calls, summary),
    }
    prompts = filled_prompts(calls, data.factors)
    unknown = {
        "The prompts' text": "" if prompts else NO_PROMPTS,
        "Dates": "" if dates else "No call has a timestamp.",
        "Cost": "" if facts["Cost"] else "No call has a known cost.",
    }
    return Record(
        size=listed(counted(len(found), noun) for noun, found in ids.items()),
        dates=dates,
        facts={name: fact for name, fact in facts.items() if fact},
        prompts=prompts,
        models=_models(calls, summary),
        calls=_calls(summary),
        simulated=_simulated(calls, summary),
        cautions=_cautions(summary),
        unassessed={name: why for name, why in unknown.items() if why},
    )


def _some(ids: list[Any]) -> str:
    rest = len(ids) - MOST_LISTED
    names = ", ".join(map(as_id, ids[:MOST_LISTED]))
    return names + (f", and {rest:,} more" if rest > 0 else "")


def _layout(data: Data) -> dict[str, str]:
    calls = data.calls
    facts = {
        f"Factor “{name}”": _some(sorted(set(calls[name]))) for name in data.factors
    }
    facts["Fields"] = _some([each.field for each in data.subjects if each.field])
    cell = calls.columns.intersection(["item_id", "prompt_id", "model_id", "block"])
    repeats = pd.Series(group_codes(calls, cell)).value_counts()
    fewest, most = repeats.min(), repeats.max()
    facts["Replicates"] = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
    if "block" in calls and (blocks := calls["block"].nunique()) > 1:
        facts["Blocks"] = f"{blocks:,}"
    return facts


def _progress(summary: pd.DataFrame) -> str:
    words = {"answered": "answered", "errors": "failed", "pending": "pending"}
    counts = summary[list(words)].sum()
    parts = [f"{counts[name]:,} {word}" for name, word in words.items() if counts[name]]
    return parts[0] if len(parts) == 1 else f"{counts.sum():,}: {listed(parts)}"


def _dates(calls: pd.DataFrame) -> str:
    if "timestamp" not in calls:
        return ""
    stamps = calls["timestamp"].dropna()
    if not pd.api.types.is_datetime64_any_dtype(stamps):
        stamps = stamps.astype(str)
    times = pd.to_datetime(stamps, utc=True, format="ISO8601", errors="coerce").dropna()
    if times.empty:
        return ""
    days = dict.fromkeys(f"{time:%Y-%m-%d}" for time in (times.min(), times.max()))
    return " to ".join(days)


def _cost(calls: pd.DataFrame, summary: pd.DataFrame) -> str:
    if summary["cost"].isna().all():
        return ""
    total = shown(summary["cost"].sum(), "cost")
    priced = read_amounts(calls, billed=True)["cost"].notna().sum()
    if priced < summary["answered"].sum():
        return (
            f"{total} for the {priced:,} calls with a known cost; the rest is unknown"
        )
    return total


def _models(calls: pd.DataFrame, summary: pd.DataFrame) -> Table:
    seen = summary.dropna(subset="snapshots")
    snapshots = seen.groupby("model_id", observed=True)["snapshots"].agg(
        lambda texts: ", ".join(sorted(set(", ".join(texts).split(", "))))
    )
    table = settings_of_models(calls)
    table["snapshots"] = snapshots.reindex(table["model_id"]).to_numpy()
    columns = [
        Column("model_id", "Model"),
        Column("model", "Asked for as"),
        Column("snapshots", "Snapshots"),
        Column("settings", "Settings"),
    ]
    guide = (
        "A snapshot is the version that the server said had answered. Only the "
        "settings that the calls recorded are known."
    )
    if table[["snapshots", "settings"]].isna().all(axis=None):
        guide = "The calls record no snapshots and no settings."
    return Table("Models", table, columns, guide)


def _calls(summary: pd.DataFrame) -> Table:
    headings = {
        "pending": "Pending",
        "errors": "Failed",
        "unparsed": "No value",
        "cut_off": "Cut off",
    }
    columns = [
        *ID_COLUMNS,
        Column("answered", "Answered", "count"),
        *(
            Column(name, heading, "count")
            for name, heading in headings.items()
            if summary[name].any()
        ),
        Column("input_tokens", "Tokens in", "count"),
        Column("output_tokens", "Tokens out", "count"),
        Column("cost", "Cost", "cost"),
    ]
    guide = "The calls of each set-up, which is a model with a prompt."
    if summary["unparsed"].any():
        guide += " “No value” counts the answers that the parser could not read."
    if summary["cost"].notna().any():
        guide += " The cost is in US dollars, and counts every billed attempt."
    excerpt = None
    if len(summary) > SHORT_TABLE:
        counts = [column.name for column in columns if column.kind != "text"]
        sums = summary.groupby("model_id", observed=True)[counts].sum(min_count=1)
        excerpt = Excerpt(sums.reset_index(), "These are sums for each model.")
    return Table("Calls", summary, columns, guide, excerpt)


def _simulated(calls: pd.DataFrame, summary: pd.DataFrame) -> str:
    mocked, answers = read_facts(calls, "mock")["mock"].sum(), summary["answered"].sum()
    if not mocked:
        return ""
    share = "All" if mocked >= answers else f"{mocked:,} of the {answers:,}"
    return f"{share} answers are simulated: the mock gave them, not a real model."


def _cautions(summary: pd.DataFrame) -> list[str]:
    counts = summary[
        ["planned", "pending", "answered", "errors", "unparsed", "cut_off"]
    ]
    total = counts.sum()
    calls, answers = f"{total['planned']:,} calls", f"{total['answered']:,} answers"
    sentences = {
        "pending": f"The run is unfinished: {{:,}} of {calls} are still pending.",
        "errors": f"{{:,}} of {calls} failed, and are left out.",
        "unparsed": f"No value could be read from {{:,}} of {answers}.",
        "cut_off": f"{{:,}} of {calls} were cut off at the token limit.",
    }
    cautions = [
        text.format(total[name]) for name, text in sentences.items() if total[name]
    ]
    if len(changed := summary["model_id"][summary["model_changed"]].unique()):
        cautions.append(f"{listed(changed)} answered under more than one snapshot.")
    return cautions

"""The sections on how much the answers move."""

import pandas as pd

from msapandas.analysis import CannotAssess, GaugeResult
from msapandas.analysis.gauge.wording import MEANINGS, SCALES
from msapandas.analysis.result import listed
from msapandas.analysis.votes.table import ALL
from msapandas.report.content import (
    ID_COLUMNS,
    ITEMS,
    SHORT_TABLE,
    Column,
    Excerpt,
    Highlight,
    Plot,
    Section,
    Table,
)
from msapandas.report.rounding import cell, figure, name_of
from msapandas.report.statistics import MOST_SETUPS, Statistics

SCOPES = {
    "replicates": "repeats of one call",
    "prompts": "prompts",
    "models": "models",
    "overall": "any two answers",
}
NO_TWO_ANSWERS = "No item has two answers with a value."


def agreement(statistics: Statistics) -> Section:
    table = statistics.agreement
    table = table[table["pairs"] > 0]
    if table.empty:
        raise CannotAssess(NO_TWO_ANSWERS)
    rows = {row["scope"]: row for row in table.to_dict("records")}
    overall = rows.pop("overall")
    if pd.isna(overall["alpha"]):
        raise CannotAssess("All the answers are the same, so alpha is not defined.")

    alpha = cell(overall, "alpha", "ratio")
    conclusion = f"Krippendorff's alpha between any two answers to an item is {alpha}."
    if len(rows) > 1:
        parts = (
            f"{cell(row, 'alpha', 'ratio').value} between {SCOPES[scope]}"
            for scope, row in rows.items()
        )
        conclusion += f" It is {listed(parts)}."

    figures = [Column("alpha", "Alpha", "ratio")]
    guide = "Alpha is 1 for perfect agreement and 0 for chance; 0.8 is the usual bar."
    if "alpha_ordinal" in table and len(statistics.scale.labels) > 2:
        figures.append(Column("alpha_ordinal", "Ordinal alpha", "ratio"))
        guide += " Ordinal alpha counts a near miss for less."
    figures += [
        Column("agreement", "Pairs that are equal", "share"),
        ITEMS,
    ]
    table = table.assign(between=table["scope"].map(SCOPES))
    tables = [
        Table("Agreement", table, [Column("between", "Between"), *figures], guide)
    ]
    if statistics.has_repeats and 1 < len(statistics.setups) <= MOST_SETUPS:
        tables.append(_of_setups(statistics.agreement_of_setups, figures))
    remark = "0.8 is the usual bar"
    if any(column.name == "alpha_ordinal" for column in figures):
        ordinal = cell(overall, "alpha_ordinal", "ratio").value
        remark = f"{ordinal} if near misses count for less"
    notes = []
    if statistics.is_open and not statistics.is_measured:
        remark = "open-ended: only the same text agrees"
        notes.append("Open-ended answers agree only if their text is the same.")
    return Section(
        conclusion,
        tables,
        notes=notes,
        highlight=Highlight("agreement", "Agreement (alpha)", *alpha, remark),
        method=f"Agreement is Krippendorff's alpha ({overall['scale']}).",
    )


def _of_setups(table: pd.DataFrame, figures: list[Column]) -> Table:
    guide = "How well each set-up agrees with itself when it is asked again."
    excerpt = None
    if len(table) > SHORT_TABLE:
        lowest = table.sort_values("alpha", kind="stable").head(SHORT_TABLE // 2)
        excerpt = Excerpt(lowest, "These agree least.")
    return Table("Agreement by set-up", table, [*ID_COLUMNS, *figures], guide, excerpt)


def noise(statistics: Statistics) -> Section:
    gauge = statistics.gauge
    if gauge.verdict == "undetermined":
        raise CannotAssess(gauge.notes[0])
    low, high = gauge.limits
    components = gauge.components.reset_index()
    columns = [
        Column("source", "Source"),
        Column("meaning", "What it is"),
        Column("variance", "Variance", "amount"),
        Column("pct_variance", "Share", "percent"),
    ]
    guide = (
        "All but “item” is noise. These are shares of the variance, and the verdict "
        f"is on a ratio of standard deviations: under {low:g}% is acceptable, and over "
        f"{high:g}% unacceptable. It is settled if the whole interval gives it. The "
        f"scale is {SCALES[str(gauge.scale)]}."
    )
    meanings = MEANINGS
    if not statistics.agreement.set_index("scope")["pairs"]["replicates"]:
        meanings = MEANINGS | {"residual": "all other differences on single items"}
    components.insert(1, "meaning", components["source"].map(meanings))
    tables = [Table("Noise", components, columns, guide)]
    if statistics.is_measured and gauge.verdict != "acceptable":
        tables.append(_averaging(gauge))

    verdict = gauge.verdict + ("" if gauge.settled else ", but not settled")
    percent = figure(gauge.pct_study_var, *gauge.interval, "percent")
    return Section(
        gauge.conclusion,
        tables,
        Plot(gauge.plot, 1.3 + 0.4 * len(components), "The sources of the variance"),
        gauge.notes,
        highlight=Highlight(
            "noise", "Noise", *percent, f"{verdict} (the limit is {low:g}%)"
        ),
        gist=f"The noise is {verdict}.",
        method="The variance of the answers was split between items, prompts, models, "
        "blocks and repeats by restricted maximum likelihood (a gauge R&R study).",
    )


def _averaging(gauge: GaugeResult) -> Table:
    columns = [
        Column("prompts", "Prompts", "count"),
        Column("models", "Models", "count"),
        Column("reps", "Repeats", "count"),
        Column("calls_per_item", "Calls for an item", "count"),
        Column("pct_study_var", "Noise", "percent"),
        Column("verdict", "Verdict"),
    ]
    guide = (
        "The noise that would be left if each item's answer were the average of "
        "several calls. Only set-ups that beat all cheaper ones are listed."
    )
    plan = gauge.plan()
    studied = plan[~plan["extrapolated"]]
    excerpt = Excerpt(studied, "These take only the prompts and models studied.")
    return Table("Averaging", plan, columns, guide, excerpt)


def votes(statistics: Statistics) -> Section:
    statistics.need_labels()
    statistics.need_few_setups()
    if not statistics.agreement["pairs"].any():
        raise CannotAssess(NO_TWO_ANSWERS)
    subject = statistics.subject
    table = statistics.rows.msa.plan_vote(
        reference=subject.reference, levels=subject.levels
    )
    name = "accuracy" if table["accuracy"].notna().any() else "stability"
    played = table.dropna(subset=name)
    voters = [column.name for column in ID_COLUMNS if column.name in table]
    # A voter with a figure for one call alone says nothing about votes.
    played = played[played.duplicated(voters, keep=False)]
    if played.empty:
        raise CannotAssess("It takes replicates, or references and several set-ups.")

    columns = [
        *ID_COLUMNS,
        Column("calls", "Calls", "count"),
        Column("stability", "Stability", "share"),
        Column("accuracy", "Accuracy", "share"),
        Column("cost", "Cost of a vote", "cost"),
        Column("extrapolated", "Extrapolated", "flag"),
    ]
    guide = (
        "Stability is the chance that the same majority vote, asked again, gives the "
        "same answer. In the rows “(all)”, the calls are spread over the set-ups. An "
        "extrapolated row needs more replicates than were run, and may lack an "
        "interval."
    )
    single = played[played["calls"] == 1]
    of_best = played.merge(single.nlargest(1, name)[voters])  # The best with one call.
    across = played[played["model_id"] == ALL]
    rows = pd.concat([of_best, across]).drop_duplicates([*voters, "calls"])
    excerpt = Excerpt(rows, "Of the set-ups, this one does best with one call.")
    return Section(
        _on_votes(of_best, name),
        [Table("Votes", played, columns, guide, excerpt)],
        notes=list(played["note"].dropna().unique()) if "note" in played else [],
        method="Majority votes were played out on the study's own answers.",
    )


def _on_votes(of_one_voter: pd.DataFrame, name: str) -> str:
    first, *_, last = of_one_voter.to_dict("records")
    who = f"For {name_of(first)}"
    if first["model_id"] == ALL:
        who = "With the calls spread over the set-ups"
    return (
        f"{who}, the {name} is {cell(first, name, 'share')} with one call, and "
        f"{cell(last, name, 'share')} with a vote of {last['calls']}"
        + (", which is extrapolated." if last["extrapolated"] else ".")
    )

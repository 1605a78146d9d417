"""The section on the true share of each label, or the true mean."""

from msapandas.analysis import CannotAssess
from msapandas.report.content import (
    Column,
    Kind,
    Section,
    Table,
)
from msapandas.report.rounding import cell
from msapandas.report.statistics import Statistics

MOST_DESCRIBED = 4


def estimate_section(statistics: Statistics) -> Section:
    if statistics.has_all_references:
        raise CannotAssess("Every item has a reference, so no estimate is needed.")
    if statistics.sampling_fault:
        raise CannotAssess(statistics.sampling_fault)
    table = statistics.estimate
    kind: Kind = "amount" if statistics.is_measured else "share"
    rows = table.nlargest(MOST_DESCRIBED, "estimate").to_dict("records")
    found = [
        ("the mean" if kind == "amount" else f"the share of {row['label']!r}")
        + f" is {cell(row, 'estimate', kind)}"
        for row in rows
    ]
    columns = [
        Column("label", "Label" if kind == "share" else "Figure"),
        Column("estimate", "Estimate", kind),
        Column("model_only", "From the answers alone", kind),
        Column("labelled", "References", "count"),
        Column("effective_n", "Worth as many as", "count"),
    ]
    guide = (
        "The estimate corrects the answers for the errors that the references reveal. "
        "It holds only if the items with a reference were drawn at random. The last "
        "column is how many references alone would be as precise."
    )
    return Section(
        f"Corrected by the references, {'; '.join(found)}.",
        [Table("Estimate", table, columns, guide)],
        method="The true shares or mean were estimated by prediction-powered "
        "inference, which takes the items with a reference for a random sample.",
    )

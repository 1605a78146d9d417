"""What could not be assessed, and why."""

import pandas as pd

from msapandas.analysis.result import listed
from msapandas.report.document import Document


def unassessed_table(document: Document) -> pd.DataFrame:
    """`what` and `reason`. Fields that share a reason share a row."""
    fields: dict[tuple[str, str], list[str | None]] = {}
    for chapter in document.chapters:
        for question, reason in chapter.unassessed.items():
            fields.setdefault((question, reason), []).append(chapter.field)
    rows = []
    for (question, reason), names in fields.items():
        is_general = len(names) == len(document.chapters)
        rows.append(
            (question if is_general else f"{question} ({listed(names)})", reason)
        )
    rows += document.record.unassessed.items()
    return pd.DataFrame(rows, columns=["what", "reason"])

"""The paragraph to paste into a paper."""

import platform
from importlib.metadata import version

from msapandas.analysis.result import counted, listed
from msapandas.report.content import Chapter
from msapandas.report.record import Record
from msapandas.schema.text import is_missing

LIBRARIES = {"pandas": "pandas", "numpy": "NumPy", "scipy": "SciPy"}
MOST_MODELS = 8


def methods_paragraph(
    record: Record, factors: list[str], chapters: list[Chapter], data_hash: str
) -> str:
    analyses = [s.method for chapter in chapters for s in chapter.sections.values()]
    if analyses:
        analyses.append(
            "Intervals are 95% intervals with the item as the unit, and hold for new "
            "items with these prompts and models."
        )
    sentences = [
        _design(record, factors),
        _models(record),
        record.simulated,
        *record.cautions,
        *dict.fromkeys(analyses),
        _software(),
        f"The SHA-256 hash of the data is {data_hash}.",
    ]
    return " ".join(filter(None, sentences))


def _design(record: Record, factors: list[str]) -> str:
    facts = record.facts
    replicates = "1 replicate" if facts["Replicates"] == "1" else None
    text = (
        f"The study had {record.size}, with "
        f"{replicates or facts['Replicates'] + ' replicates'} of each call"
    )
    if "Blocks" in facts:
        text += f" in each of {facts['Blocks']} blocks"
    if factors:
        text += f", and varied {', '.join(factors)}"
    answered = counted(int(record.calls.frame["answered"].sum()), "answer")
    when = " on " if " to " not in record.dates else " from "
    return f"{text}. It gave {answered}{record.dates and when + record.dates}."


def _models(record: Record) -> str:
    rows = record.models.frame.to_dict("records")
    if len(rows) > MOST_MODELS:
        return f"The models were {record.facts['Models']}."
    described = []
    for row in rows:
        details = [row[name] for name in ("model", "snapshots", "settings")]
        known = "; ".join(detail for detail in details if not is_missing(detail))
        described.append(f"{row['model_id']} ({known})" if known else row["model_id"])
    # `listed` would leave out all but a few.
    names = listed(filter(None, [", ".join(map(str, described[:-1])), described[-1]]))
    return f"The model{'s were' if len(rows) > 1 else ' was'} {names}."


def _software() -> str:
    import msapandas

    libraries = [f"{name} {version(package)}" for package, name in LIBRARIES.items()]
    return (
        f"The analysis used msapandas {msapandas.__version__}, with "
        f"{listed([f'Python {platform.python_version()}', *libraries])}."
    )

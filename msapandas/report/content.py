"""What a report is made of, whichever format it is written in."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import pandas as pd

type Kind = Literal[
    "text",
    "flag",
    "count",
    "share",
    "points",
    "percent",
    "ratio",
    "fine ratio",
    "amount",
    "p",
    "cost",
]


class Column(NamedTuple):
    name: str
    heading: str
    kind: Kind = "text"


class Excerpt(NamedTuple):
    """What the page shows of a long table."""

    rows: pd.DataFrame
    description: str


@dataclass(frozen=True)
class Table:
    """The workbook gets `frame` as it is, and the page its `columns`, rounded."""

    name: str  # Of its sheet.
    frame: pd.DataFrame
    columns: list[Column]
    guide: str  # How to read it.
    excerpt: Excerpt | None = None


class Plot(NamedTuple):
    draw: Callable[[Any], object]  # On the Axes that it is given.
    height: float  # In inches.
    description: str


class Highlight(NamedTuple):
    """A figure for the first screen, already rounded."""

    topic: Literal["score", "agreement", "noise"]
    name: str
    value: str
    interval: str
    remark: str


class Example(NamedTuple):
    """One item, and the answers that it got."""

    item_id: str
    text: str
    facts: list[str]
    answers: Table


@dataclass
class Section:
    conclusion: str
    tables: list[Table] = field(default_factory=list)
    plot: Plot | None = None
    notes: list[str] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)
    highlight: Highlight | None = None
    # These three are for the headline.
    gist: str = ""
    score_in_words: str = ""
    accuracies: list[float] = field(default_factory=list)
    is_alarm: bool = False  # Whether the gist must be told, whatever the criteria say.
    method: str = ""  # A sentence for the methods paragraph.


@dataclass(frozen=True, eq=False)
class Chapter:
    """All that was found about the answers, or about one of their fields."""

    field: str | None
    sections: dict[str, Section]  # By their question.
    unassessed: dict[str, str]  # Why not, by question.
    review: pd.DataFrame  # The items, in the order in which to check them.

    @property
    def highlights(self) -> list[Highlight]:
        found = [section.highlight for section in self.sections.values()]
        return [highlight for highlight in found if highlight]


SHORT_TABLE = 12  # Rows. The page has an excerpt of some longer ones.
# The columns that say what a row is about.
ITEMS = Column("items", "Items", "count")
ID_COLUMNS = [
    Column("model_id", "Model"),
    Column("base_model", "Model"),
    Column("prompt_id", "Prompt"),
    Column("base_prompt", "Prompt"),
    Column("block", "Block"),
]

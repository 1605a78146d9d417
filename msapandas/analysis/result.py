"""What results that are more than a table share: a conclusion, and how it prints."""

import html
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from msapandas.analysis.intervals import Figure

WIDTH = 88
MOST_ROWS = 30
MOST_COLUMNS = 20
MOST_NAMED = 4
# These classes keep MathJax from reading an id with dollar signs as a formula.
NO_FORMULAS = "tex2jax_ignore mathjax_ignore"


class Result:
    """A finding of a study. Print it for the conclusion in plain words.

    Attributes
    ----------
    conclusion : str
        What was found, or why the study can't say.
    table : DataFrame
        The figures behind it.
    notes : list of str
        What limits the result.
    scale : str or None
        How answers were compared: "nominal", "ordinal" or "interval".
    """

    def __init__(
        self,
        conclusion: str,
        table: pd.DataFrame,
        notes: Sequence[str] = (),
        scale: str | None = None,
    ) -> None:
        self.conclusion = conclusion
        self.table = table
        self.notes = list(notes)
        self.scale = scale

    def __repr__(self) -> str:
        parts = [_wrapped(self._above())]
        if len(table := self._shown()):
            text = table.to_string(
                index=False, max_rows=MOST_ROWS, max_cols=MOST_COLUMNS, na_rep=""
            )
            parts.append("\n".join(line.rstrip() for line in text.splitlines()))
        parts.append(_wrapped(self._below(), indent="  "))
        return "\n\n".join(filter(None, parts))

    def _repr_html_(self) -> str:
        first, *rest = map(html.escape, self._above())
        parts = [f"<p><b>{first}</b></p>", *(f"<p>{line}</p>" for line in rest)]
        if len(table := self._shown()):
            parts.append(
                table.to_html(
                    index=False, max_rows=MOST_ROWS, max_cols=MOST_COLUMNS, na_rep=""
                )
            )
        parts += [f"<p>{html.escape(line)}</p>" for line in self._below()]
        return f'<div class="{NO_FORMULAS}">{"".join(parts)}</div>'

    def _above(self) -> list[str]:
        """The paragraphs above the table."""
        return [self.conclusion]

    def _shown(self) -> pd.DataFrame:
        """The table as it prints: rounded, and without empty columns."""
        table = self.table.dropna(axis="columns", how="all").copy()
        floats = [name for name in table if table[name].dtype.kind == "f"]
        for name in floats:
            table[name] = table[name].map(rounded, na_action="ignore")
        return table

    def _below(self) -> list[str]:
        return [f"Note: {note}" for note in self.notes]


class TableResult(Result):
    """A result that is mostly its table, and so can be indexed and chained as that."""

    def __getitem__(self, key: Any) -> Any:
        return self.table[key]

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Any:
        return iter(self.table)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "table":  # As while it is unpickled.
            raise AttributeError(name)
        return getattr(self.table, name)


class ResultsByGroup(dict[Any, Any]):
    """The dict that `by=` gives. It prints each group's result under its name."""

    @property
    def passed(self) -> bool:
        """For `drift`: whether every group passed."""
        return bool(self) and all(result.passed for result in self.values())

    def __repr__(self) -> str:
        return "\n\n".join(f"== {key} ==\n{result!r}" for key, result in self.items())

    def _repr_html_(self) -> str:
        return "".join(
            f'<h4 class="{NO_FORMULAS}">{html.escape(str(key))}</h4>'
            + result._repr_html_()
            for key, result in self.items()
        )


def rounded(number: float) -> str:
    """Three significant digits, without an exponent at everyday sizes."""
    if 1e-7 <= abs(number) < 1e-4:  # As the cost of one call is.
        return np.format_float_positional(number, 3, fractional=False, trim="-")
    return f"{number:,.0f}" if 1000 <= abs(number) < 1e12 else f"{number + 0:.3g}"


def with_interval(figure: Figure, unit: str = "") -> str:
    """Such as "4.2 points (95% interval 1.0 to 7.4)". Points and % are hundredths."""
    value, lower, upper = (
        f"{100 * number:z.1f}" if unit else rounded(number) for number in figure
    )
    value += f" {unit}" if unit == "points" else unit
    return (
        value if pd.isna(figure.lower) else f"{value} (95% interval {lower} to {upper})"
    )


def listed(names: Iterable[Any]) -> str:
    """Such as "a, b and c", with a count in place of the rest of a long list."""
    texts = [str(name) for name in names]
    if len(texts) > MOST_NAMED:
        texts[MOST_NAMED - 1 :] = [f"{len(texts) - MOST_NAMED + 1:,} others"]
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def _wrapped(paragraphs: list[str], indent: str = "") -> str:
    return "\n".join(
        textwrap.fill(text, WIDTH, subsequent_indent=indent, break_on_hyphens=False)
        for text in paragraphs
    )

"""Writing cells with XlsxWriter, so that text stays text and no cut is silent."""

import math
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from msapandas.report.content import Table
from msapandas.report.safe_text import all_without_keys, cut
from msapandas.schema.ids import as_id
from msapandas.schema.text import to_text

# Excel's own limits.
MOST_CHARACTERS = 32_767
MOST_ROWS = 1_048_576
MOST_DIGITS = 15
TALLEST_ROW = 409

IDS = {"item_id", "prompt_id", "model_id", "base_prompt", "base_model"}
LOOKS_LIKE_FORMULA = ("=", "+", "-", "@")
CHUNK = 5_000  # Rows that are held as Python objects at a time.
SAMPLE = 200  # Rows that decide how a column looks.
PASSAGES = {"text", "content"}  # Columns that are there to be read, and so wrap.
WIDEST_COLUMN = 70
LABEL_WIDTH, TEXT_WIDTH, LINE_HEIGHT = 34, 110, 15
FORMATS: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 16},
    "heading": {"bold": True, "bg_color": "#E8EDF3", "text_wrap": True},
    "label": {"font_color": "#4A5565", "text_wrap": True, "valign": "top"},
    "passage": {"text_wrap": True, "valign": "top"},
    "header": {"bold": True, "bg_color": "#E8EDF3", "bottom": 1, "align": "center"},
    "flag": {"valign": "top", "align": "center"},
    "plain": {"valign": "top"},
    # Without this, Excel would take the text for a formula once someone edits it.
    "quoted": {"quote_prefix": True, "valign": "top"},
    "decimals": {"num_format": "#,##0.000", "valign": "top"},
}


class Line(NamedTuple):
    label: str
    text: str = ""
    is_heading: bool = False


class Sheets:
    def __init__(self, path: Path) -> None:
        import xlsxwriter

        self._book = xlsxwriter.Workbook(path, {"use_zip64": True})
        self._formats = {
            name: self._book.add_format(style) for name, style in FORMATS.items()
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._book.close()

    def add_lines(self, name: str, title: str, lines: list[Line]) -> None:
        """A sheet to be read from top to bottom."""
        sheet = self._book.add_worksheet(name)
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.set_column(0, 0, LABEL_WIDTH)
        sheet.set_column(1, 1, TEXT_WIDTH)
        sheet.write_string(0, 0, _safe([title])[0], self._formats["title"])
        row = 0
        for line in lines:
            row += 2 if line.is_heading else 1
            label, text = _safe([line.label, line.text])
            height = max(_lines(label, LABEL_WIDTH), _lines(text, TEXT_WIDTH))
            sheet.set_row(row, min(height * LINE_HEIGHT + 3, TALLEST_ROW))
            styles = ["heading"] * 2 if line.is_heading else ["label", "passage"]
            sheet.write_string(row, 0, label, self._formats[styles[0]])
            sheet.write_string(row, 1, text, self._formats[styles[1]])

    def add_table(self, table: Table) -> None:
        """Rows that one sheet can't hold go on in "Answers 2" and so on."""
        room = MOST_ROWS - 1
        for number, start in enumerate(range(0, len(table.frame), room), 1):
            name = table.name if number == 1 else f"{table.name} {number}"
            self._add_frame(name, table.frame.iloc[start : start + room])

    def _add_frame(self, name: str, frame: pd.DataFrame) -> None:
        sheet = self._book.add_worksheet(name)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(frame), frame.shape[1] - 1)
        sheet.set_landscape()
        sheet.repeat_rows(0)
        sheet.fit_to_pages(1, 0)
        for place, heading in enumerate(_safe([str(name) for name in frame.columns])):
            sample = _cells(frame.iloc[:SAMPLE, place])
            style = _style(heading, sample, is_data=name.startswith("Answers"))
            sheet.set_column(
                place, place, _width(heading, sample), self._formats[style]
            )
            sheet.write_string(0, place, heading, self._formats["header"])
        for start in range(0, len(frame), CHUNK):
            columns = [_cells(c) for _, c in frame.iloc[start : start + CHUNK].items()]
            for row, cells in enumerate(zip(*columns, strict=True), start + 1):
                self._write_row(sheet, row, cells)

    def _write_row(self, sheet: Any, row: int, cells: tuple[Any, ...]) -> None:
        # Each type has its own call: `write` would look for formulas and links in text.
        for place, cell in enumerate(cells):
            if isinstance(cell, str):
                is_risky = cell.startswith(LOOKS_LIKE_FORMULA)
                style = self._formats["quoted"] if is_risky else None
                sheet.write_string(row, place, cell, style)
            elif isinstance(cell, bool):
                sheet.write_boolean(row, place, cell, self._formats["flag"])
            elif cell is not None:
                sheet.write_number(row, place, cell)


def _cells(column: "pd.Series[Any]") -> list[Any]:
    """Each as safe text, a boolean, a number that Excel can hold, or None."""
    convert = as_id if column.name in IDS else _cell
    missing = column.isna().tolist()
    cells = [
        None if is_missing else cell if type(cell) is str else convert(cell)
        for cell, is_missing in zip(column.tolist(), missing, strict=True)
    ]
    texts = iter(_safe([cell for cell in cells if isinstance(cell, str)]))
    return [next(texts) if isinstance(cell, str) else cell for cell in cells]


def _cell(value: Any) -> Any:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, int | np.integer):
        return int(value) if abs(int(value)) < 10**MOST_DIGITS else str(value)
    if isinstance(value, Real) and math.isfinite(value):
        return float(value)
    return to_text(value)


def _safe(texts: list[str]) -> list[str]:
    return [cut(text, MOST_CHARACTERS) for text in all_without_keys(texts)]


def _style(heading: str, sample: list[Any], is_data: bool) -> str:
    """Figures are shown to three decimals, unless that would hide them."""
    if heading in PASSAGES:
        return "passage"
    sizes = [abs(cell) for cell in sample if isinstance(cell, float)]
    is_exact = is_data or heading in ("reference", "cost")
    if sizes and not is_exact and not 0 < max(sizes) < 0.01:
        return "decimals"
    return "plain"


def _width(heading: str, sample: list[Any]) -> int:
    longest = max((len(cell) for cell in sample if isinstance(cell, str)), default=0)
    # The header also holds the filter's button.
    return min(max(len(heading) + 4, longest + 2, 10), WIDEST_COLUMN)


def _lines(text: str, width: int) -> int:
    return sum(max(math.ceil(len(line) / width), 1) for line in text.split("\n"))

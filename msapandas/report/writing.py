"""From a frame to a file."""

import importlib
import os
from pathlib import Path

import pandas as pd

from msapandas.arguments import show
from msapandas.report.criteria import Require
from msapandas.report.document import gather
from msapandas.report.page import write_page
from msapandas.report.result import ReportResult
from msapandas.report.subjects import FieldLevels, Numeric, Reference, read_data
from msapandas.report.workbook import write_workbook
from msapandas.stores.files import draft_of, publish

TITLE = "Measurement study"
PAGE = write_page, ["jinja2", "matplotlib"]
FORMATS = {".html": PAGE, ".htm": PAGE, ".xlsx": (write_workbook, ["xlsxwriter"])}


def report(
    frame: pd.DataFrame,
    path: str | os.PathLike[str],
    *,
    levels: FieldLevels,
    numeric: Numeric,
    reference: Reference,
    title: str | None,
    require: Require,
) -> ReportResult:
    file = _checked(path)
    write, packages = FORMATS[file.suffix.lower()]
    _need(packages)
    if not isinstance(title, str | None):
        raise TypeError(f"title={show(title)} won't work: give text.")

    data = read_data(frame, levels, numeric, reference)
    document = gather(data, title or TITLE, require)
    file.parent.mkdir(parents=True, exist_ok=True)
    with draft_of(file) as draft:  # A failure leaves an earlier report whole.
        write(document, draft)
        publish(draft, file)
    return ReportResult(file, document.verdict)


def _checked(path: object) -> Path:
    problem = (
        f"path={show(path)} won't work: give the name of a file that ends in .html or "
        ".xlsx. For a PDF, print the page from a browser."
    )
    if not isinstance(path, str | os.PathLike):
        raise TypeError(problem)
    file = Path(path).expanduser()
    if file.suffix.lower() not in FORMATS or file.is_dir():
        raise ValueError(problem)
    return file


def _need(packages: list[str]) -> None:
    for name in packages:
        try:
            importlib.import_module(name)
        except ImportError as error:
            raise ImportError(
                f"This report needs {name}, which comes with the report extra. Run: "
                'python -m pip install "msapandas[report]"'
            ) from error

"""The notebooks are committed with their output, and run offline from their stores."""

import re
import shutil

import pytest

from tests.studies import ROOT

nbformat = pytest.importorskip("nbformat")
nbclient = pytest.importorskip("nbclient")

FOLDER = ROOT / "notebooks"
each_notebook = pytest.mark.parametrize(
    "name", sorted(path.name for path in FOLDER.glob("*.ipynb"))
)

# Attempts are listed as well as refused, since a run turns a refusal into an error row.
GO_OFFLINE = """
import sys

_network_attempts = []

def _refuse_network(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        _network_attempts.append(arguments)
        raise RuntimeError("A notebook must run with no server.")

sys.addaudithook(_refuse_network)
"""
STAYED_OFFLINE = "assert not _network_attempts, _network_attempts"

MACHINE_PATH = re.compile(r"(?<![\w/])/(home|Users|root|tmp|work|var)/|site-packages")


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def outputs(notebook):
    return [output for cell in code_cells(notebook) for output in cell.outputs]


def text_of(output):
    shown = output.get("data", {})
    texts = [text for kind, text in shown.items() if kind.startswith("text/")]
    return "\n".join([output.get("text", ""), *texts])


def stores_in(folder):
    return {path.name: path.read_bytes() for path in (folder / "stores").iterdir()}


@each_notebook
def test_it_is_committed_with_the_output_of_one_clean_run(name):
    notebook = nbformat.read(FOLDER / name, as_version=4)
    counts = [cell.execution_count for cell in code_cells(notebook)]
    assert counts == list(range(1, len(counts) + 1)), "restart, run all, and save"
    assert outputs(notebook)
    for output in outputs(notebook):
        assert output.output_type != "error"
        assert output.get("name") != "stderr"
        assert "%|" not in text_of(output), "a progress bar"
        assert not MACHINE_PATH.search(text_of(output))


@each_notebook
def test_its_links_lead_somewhere(name):
    for cell in nbformat.read(FOLDER / name, as_version=4).cells:
        if cell.cell_type == "markdown":
            for file in re.findall(r"\]\((?!http)([^)#]+)", cell.source):
                assert (FOLDER / file).exists()


@each_notebook
def test_it_runs_offline_and_leaves_the_stores_as_they_are(name, tmp_path):
    for part in ("items", "stores"):
        shutil.copytree(FOLDER / part, tmp_path / part)
    notebook = nbformat.read(FOLDER / name, as_version=4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(GO_OFFLINE))
    notebook.cells.append(nbformat.v4.new_code_cell(STAYED_OFFLINE))

    nbclient.execute(notebook, cwd=tmp_path, timeout=120)

    assert stores_in(tmp_path) == stores_in(FOLDER)

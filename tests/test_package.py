import ast
import graphlib
import subprocess
import sys
from collections import defaultdict

from tests.studies import ROOT


def test_imports_point_one_way():
    uses = defaultdict(set)
    for file in (ROOT / "msapandas").rglob("*.py"):
        part = file.relative_to(ROOT).parts[1].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith(
                "msapandas."
            ):
                uses[part] |= {node.module.split(".")[1]} - {part}
    graphlib.TopologicalSorter(uses).prepare()  # Raises on a cycle.
    for part in ("analysis", "backends", "parsers", "stores"):
        assert uses[part].isdisjoint(
            {"analysis", "backends", "parsers", "stores", "run", "accessor"}
        )


def test_importing_leaves_the_slow_packages_for_later():
    code = (
        "import sys, pandas; before = set(sys.modules); import msapandas; "
        "print(*set(sys.modules) - before)"
    )
    loaded = subprocess.check_output(
        [sys.executable, "-c", code], cwd=ROOT, text=True
    ).split()
    assert "msapandas" in loaded
    assert not {"requests", "scipy", "matplotlib", "tqdm", "filelock", "chatlas"} & set(
        loaded
    )

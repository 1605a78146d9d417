"""The examples in the README and the docs run, and their links lead somewhere."""

import doctest
import re
import shutil

import pytest

from tests.studies import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLAGS = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch, serve, impersonate):
    impersonate("api.openai.com")
    monkeypatch.chdir(tmp_path)
    for name in ("OPENAI_API_KEY", "AZURE_OPENAI_API_KEY", "OPENROUTER_API_KEY"):
        monkeypatch.setenv(name, "not-a-real-key")
    shutil.copy(ROOT / "msapandas/demo/reviews.csv", tmp_path)
    text = page.read_text(encoding="utf-8").replace(
        "http://localhost:11434/v1", serve().url
    )
    names = {}
    for language, code in re.findall(
        r"^```(\w+)\n(.*?)^```$", text, re.DOTALL | re.MULTILINE
    ):
        if language == "pycon":
            test = doctest.DocTestParser().get_doctest(
                code, names, page.name, str(page), 0
            )
            assert (
                not doctest.DocTestRunner(optionflags=FLAGS)
                .run(test, clear_globs=False)
                .failed
            )
            names = test.globs
        elif language in ("py", "python"):
            compiled = compile(code, str(page), "exec")
            if language == "python":
                exec(compiled, names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(
        r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")
    ):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(
                r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE
            )
            assert anchor in [
                re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
                for text in headings
            ]

"""Runs every Python example in the documentation. The blocks of one page share their variables."""

import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def page_name(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", [p for p in PAGES if EXAMPLE.search(p.read_text("utf-8"))], ids=page_name)
def test_examples_run(page, tmp_path, monkeypatch):
    text, variables = page.read_text("utf-8"), {"__name__": "example"}
    # Only the shipped samples: users keep their own takes, of any size, beside them.
    for sample in (*ROOT.glob("calibration/sample*"), *ROOT.glob("recordings/sample*")):
        copy = tmp_path / sample.relative_to(ROOT)
        copy.parent.mkdir(exist_ok=True)
        (shutil.copytree if sample.is_dir() else shutil.copy)(sample, copy)
    monkeypatch.chdir(tmp_path)
    for example in EXAMPLE.finditer(text):
        padding = "\n" * text.count("\n", 0, example.start(1))  # so that a traceback gives the page's line
        exec(compile(padding + example[1], page, "exec"), variables)


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []

"""The manual's examples run, and its links lead somewhere."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def text_of(page):
    return page.read_text("utf-8")


@pytest.mark.skipif(not shutil.which("sh"), reason="the examples are written for a POSIX shell")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(text_of(page))], ids=lambda page: page.name
)
def test_examples_run_in_order_in_an_empty_folder(page, tmp_path):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for language, code in EXAMPLE.findall(text_of(page)):
        command = ["sh", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True
        )
        assert done.returncode == 0, f"{code}\n{done.stderr.decode()}"


def test_links_lead_to_files():
    links = [(p, link) for p in PAGES for link in re.findall(r"\]\(([^)#:]+)[)#]", text_of(p))]
    assert len(links) > 10
    assert [(p.name, link) for p, link in links if not (p.parent / link).exists()] == []


def test_examples_in_docstrings_run():
    sources = [path for path in (ROOT / "workbench").rglob("*.py") if ">>>" in text_of(path)]
    names = [".".join(path.relative_to(ROOT).with_suffix("").parts) for path in sources]
    results = [doctest.testmod(import_module(name)) for name in names]
    assert sum(own.attempted for own in results) > 0
    assert sum(own.failed for own in results) == 0

import re
from pathlib import Path

import nbformat
import pytest

import workbench.notebook
from workbench.notebook import Lesson, lesson
from workbench.panels import live
from workbench.plots import export

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


@pytest.fixture
def classroom(tmp_path, monkeypatch):
    """A folder of its own, so that no test sees another's choices."""
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "params").mkdir()
    monkeypatch.chdir(tmp_path / "notebooks")
    monkeypatch.delenv("WORKBENCH_PARAMS", raising=False)
    return tmp_path


@pytest.fixture
def shown(monkeypatch):
    """Whatever is displayed, in order."""
    found = []
    for module in (lesson, live):
        monkeypatch.setattr(module, "display", found.append)
    return found


@pytest.fixture
def coarse(monkeypatch):
    """Figures are built but hardly rendered, which is most of their cost."""

    def png(figure):
        return repr(list(export.numbers(figure))).encode() + b"."

    monkeypatch.setattr(export, "png", png)


@pytest.fixture
def run_cells(monkeypatch, shown):
    """Run a notebook's code in this process, on a lesson that the test has made."""

    def run(given: Lesson):
        monkeypatch.setattr(workbench.notebook, "begin", lambda number, namespace: given)
        namespace = {}
        for cell in nbformat.read(next(NOTEBOOKS.glob(f"{given.number}_*.ipynb")), 4).cells:
            if cell.cell_type == "code":
                exec(cell.source, namespace)
        return re.sub('base64,[^"]*', "", " ".join(str(getattr(s, "data", "")) for s in shown))

    return run

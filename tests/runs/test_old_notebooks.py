import shlex
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from workbench import InputError
from workbench.commands.lab import init, lab
from workbench.resources import packaged
from workbench.runs.notebooks import find_notebooks

GONE = "from workbench.panels import training\n\ntraining.one_classifier(lesson)  # my edit"
STILL_THERE = "from workbench.panels.panel import Panel, View"


@pytest.fixture
def course(tmp_path, monkeypatch):
    """A folder made by the first release, with a student's work in it."""
    (folder := tmp_path / "my course" / "notebooks").mkdir(parents=True)
    sources = {"03_training": GONE, "03_training-Copy1": GONE, "mine": STILL_THERE}
    for name, source in sources.items():
        cells = [new_code_cell("%time pass"), new_code_cell(source)]
        nbformat.write(new_notebook(cells=cells), folder / f"{name}.ipynb")
    (folder / "torn.ipynb").write_text("{")
    monkeypatch.chdir(folder.parent)
    return folder


@pytest.mark.parametrize("start", [find_notebooks, lab])
def test_the_command_that_is_given_brings_new_notebooks_and_loses_no_edit(start, course):
    before = {path.name: path.read_bytes() for path in course.iterdir()}
    with pytest.raises(InputError, match=r"no longer run: .*03_training\.ipynb") as refusal:
        start()
    *command, folder = shlex.split(str(refusal.value).splitlines()[-1])
    assert command == ["workbench", "init", "--upgrade"]
    for _ in range(2):
        init(Path(folder), upgrade=True)

    (aside,) = course.glob("set-aside-*")
    for name, content in before.items():
        assert ((aside if name.startswith("03") else course) / name).read_bytes() == content
    new = (packaged("notebooks") / "03_training.ipynb").read_bytes()
    assert (course / "03_training.ipynb").read_bytes() == new and len(find_notebooks()) == 7


def test_a_slip_in_a_new_notebook_is_not_taken_for_age(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    init(tmp_path)
    notebook = nbformat.read(path := tmp_path / "notebooks" / "03_training.ipynb", 4)
    notebook.cells.append(new_code_cell(GONE))
    nbformat.write(notebook, path)
    init(tmp_path, upgrade=True)
    assert GONE.splitlines()[-1] in path.read_text() and len(find_notebooks()) == 7

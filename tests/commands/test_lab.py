import os

import pytest
from jupyterlab.labapp import LabApp

from workbench import InputError
from workbench.commands.lab import init, lab


@pytest.fixture
def launches(tmp_path, monkeypatch):
    found = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(LabApp, "launch_instance", found.append)
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr("sys.argv", ["workbench"])
    return found


def test_init_keeps_edits_and_restores_what_is_missing(tmp_path):
    init(tmp_path)
    edited, removed = tmp_path / "notebooks/03_training.ipynb", tmp_path / "params/demo.yaml"
    edited.write_text("mine")
    removed.unlink()
    init(tmp_path)
    assert edited.read_text() == "mine" and removed.is_file()
    assert (tmp_path / "examples/own_classifier.py").is_file()


def test_init_refuses_a_file(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="another folder"):
        init(tmp_path / "file")


def test_lab_leaves_a_folder_of_notebooks_and_jupyters_defaults_alone(launches, tmp_path):
    (tmp_path / "notebooks").mkdir()
    lab()
    assert launches == [[]] and [path.name for path in tmp_path.rglob("*")] == ["notebooks"]


def test_lab_refuses_bad_settings_before_it_starts(launches, tmp_path):
    (tmp_path / "bad.yaml").write_text("gamma: 0\n")
    with pytest.raises(InputError, match="gamma=0"):
        lab(tmp_path / "bad.yaml")
    assert not launches

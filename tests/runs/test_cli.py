import errno
import subprocess
import sys
from pathlib import Path

import pytest

from workbench import Experiment
from workbench.experiment.parameters import Parameters
from workbench.resources import packaged, params_file


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "workbench", "--help"]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "pydantic", "joblib", "jupyterlab", "papermill"}
    assert "transcribe" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--set gama=2", "Did you mean gamma?"),
        ("--set gamma", "NAME=VALUE"),
        ("--set gamma=", "a number from"),
        ("--set gamma=0", "a number from 1e-09"),
        ("--set gamma=nan", "a number from 1e-09"),
        ("--set penalty=-1", "a number from 1e-06"),
        ("--set ratio=0:0:0", "positive numbers"),
        ("--set ratio=3:x", "positive numbers"),
        ("--set corpus=nowhere", "nowhere"),
        ("missing.yaml", "missing.yaml: no such file"),
        ("--notebook 42", "03_training"),
        ("--notebook 03 --no-notebooks", "contradict"),
    ],
)
def test_bad_input_is_refused_before_any_work(cli, tmp_path, arguments, message):
    result = cli("run", *arguments.split(), code=2)
    assert message in result.err
    assert not result.out
    assert not list(tmp_path.iterdir())


def test_a_full_disk_is_a_message(cli, params, monkeypatch):
    def write(path, _):
        raise OSError(errno.ENOSPC, "No space left on device", str(path))

    monkeypatch.setattr("workbench.runs.run.write_table", write)
    result = cli("run", params, "--no-notebooks", "--out", "out", code=1)
    assert result.err.endswith("dev_segments.csv: No space left on device.\n")
    assert [path.name for path in Path("out").rglob("*")] == [".workbench", "lock"]


def test_shipped_params_are_found_by_name_unless_the_user_has_their_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("params/an4.yaml", "an4.yaml", "an4"):
        assert params_file(Path(name)) == packaged("params") / "an4.yaml"
    assert params_file(Path("other/an4.yaml")) == Path("other/an4.yaml")
    Path("params").mkdir()
    Path("params/an4.yaml").touch()
    assert params_file(Path("an4")) == Path("params/an4.yaml")


def test_the_parameter_reference_is_current(cli):
    page = Path(__file__).parents[2] / "docs" / "parameters.md"
    assert cli("parameters", "--markdown").out == page.read_text("utf-8"), "run `make docs`"
    listed = {line.split(":")[0] for line in cli("parameters").out.splitlines() if line[0] != " "}
    assert listed == Parameters.model_fields.keys()


def test_clearing_the_cache_leaves_other_files(cli, small, tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path))
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "mine.npz").touch()
    Experiment(**small).lexicon()
    assert cli("cache").out.split()[-6:-1] == ["corpus", "1", "0.0", "total", "1"]
    assert cli("cache", "--clear").out.split()[-3:] == ["total", "0", "0.0"]
    assert [path.name for path in tmp_path.rglob("*.npz")] == ["mine.npz"]

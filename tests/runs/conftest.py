import subprocess
import sys
from types import SimpleNamespace

import nbformat
import pytest

from workbench.cli import main
from workbench.experiment.settings_file import write_settings


@pytest.fixture(scope="session")
def quick(small):
    """Settings that go through every stage of a run, and as fast as may be."""
    return small | {"gaussians": 120, "refit": False, "n_best": 10, "lattice_beam": 4}


@pytest.fixture(scope="session")
def params(quick, tmp_path_factory):
    path = tmp_path_factory.mktemp("params") / "quick.yaml"
    write_settings(path, quick)
    return path


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """The command line, in this process and in an empty working folder."""
    monkeypatch.chdir(tmp_path)

    def cli(*arguments, code=0):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        assert stop.value.code == code, err
        return SimpleNamespace(out=out, err=err)

    return cli


@pytest.fixture
def start():
    """Start a Python module as a process that does not outlive the test."""
    started = []

    def start(*arguments, **options):
        command = [sys.executable, "-m", *map(str, arguments)]
        started.append(subprocess.Popen(command, encoding="utf-8", **options))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture(scope="session")
def finished(params, tmp_path_factory):
    """A run folder of the quick settings."""
    out = tmp_path_factory.mktemp("finished")
    with pytest.raises(SystemExit, match="0"):
        main(["run", str(params), "--no-notebooks", "--out", str(out)])
    return out


@pytest.fixture(scope="session")
def hypotheses():
    def read(run):
        found = {path.stem: path.read_bytes() for path in (run / "hypotheses").iterdir()}
        assert len(found) == 4
        return found

    return read


@pytest.fixture(scope="session")
def write_notebook():
    def write(path, *sources):
        cells = [nbformat.v4.new_code_cell(source) for source in ("gamma = None", *sources)]
        cells[0].metadata.tags = ["parameters"]
        path.parent.mkdir(exist_ok=True)
        nbformat.write(nbformat.v4.new_notebook(cells=cells), path)
        return path

    return write

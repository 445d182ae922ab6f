import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.skipif(os.name == "nt" or not shutil.which("make"), reason="needs make and sh")
def test_make_leaves_no_environment_of_an_old_python_and_replaces_one(tmp_path):
    def script(path, body):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def make(python):
        command = ["make", "-f", ROOT / "Makefile", ".venv/usable", f"PYTHON={python}"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")

    pretend = f'exec "{sys.executable}" -c "import sys; sys.version_info = (3, 14); $2"'
    refused = make(script(tmp_path / "old", pretend))
    assert refused.returncode
    assert "Python 3.15 or newer is needed, and this is 3.14" in refused.stderr
    assert not (tmp_path / ".venv").exists()

    script(tmp_path / ".venv/bin/python", pretend)
    quick = f'[ "$1" = -m ] && set -- "$@" --without-pip; exec "{sys.executable}" "$@"'
    assert make(script(tmp_path / "new", quick)).returncode == 0
    assert (tmp_path / ".venv/bin/python").resolve() == Path(sys.executable).resolve()

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np

import workbench
from workbench.experiment.cache import MISSING, Cache


def test_kills_a_full_disk_damaged_files_and_two_at_once(start, params, finished):
    scripts = Path(__file__).parents[2] / "scripts"
    check = start("check_faults", params, "--kills", 2, cwd=scripts, stdout=subprocess.PIPE)
    assert check.communicate()[0].count("ok:") == 5
    assert check.returncode == 0


def test_nowhere_to_write_but_the_run_folder_and_an_ascii_locale(
    start, params, finished, hypotheses, tmp_path
):
    # Permissions do not stop root, but a file in the place of each folder does.
    package = Path(workbench.__file__).parent
    shutil.copytree(package, tmp_path / "workbench", ignore=shutil.ignore_patterns("__pycache__"))
    for module in tmp_path.rglob("__init__.py"):
        module.with_name("__pycache__").touch()
    (tmp_path / "home").touch()
    kept = {n: v for n, v in os.environ.items() if not n.startswith(("WORKBENCH", "XDG", "NUMBA"))}
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    strict = {"PYTHONWARNDEFAULTENCODING": "1", "PYTHONWARNINGS": "default::EncodingWarning"}
    running = start(
        *("workbench", "run", params, "--no-notebooks", "--out", "out"),
        cwd=tmp_path,
        env=kept | ascii_only | strict | {"HOME": str(tmp_path / "home")},
        stderr=subprocess.PIPE,
    )
    log = running.communicate()[1]
    assert running.returncode == 0, log
    assert str(tmp_path / "workbench") not in log
    assert hypotheses(tmp_path / "out") == hypotheses(finished)


def test_the_cache_drops_what_was_used_least_recently(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path))
    monkeypatch.setenv("WORKBENCH_CACHE_GB", "0.00025")
    cache = Cache()
    for age, key in enumerate("ab"):
        cache.put("stage", key, np.zeros(100_000, np.uint8))
        os.utime(cache.folder / "stage" / f"{key}.npz", (age, age))
    cache.get("stage", "a")
    cache.put("stage", "c", np.zeros(100_000, np.uint8))
    assert [key for key in "abc" if cache.get("stage", key) is not MISSING] == ["a", "c"]

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from workbench.errors import InputError
from workbench.runs.folder import OutputFolder

NAMES = ("done", "a", "b")


def write(path, text, names=NAMES):
    with OutputFolder(path, NAMES).draft() as draft:
        for name in names:
            (draft / name).write_text(text)


def contents(path):
    files = (file for file in path.rglob("*") if file.is_file() and file.name != "lock")
    return {file.relative_to(path).as_posix(): file.read_text() for file in files}


def test_other_files_stay_and_an_earlier_run_is_kept_whole(tmp_path):
    (tmp_path / "notes").write_text("mine")
    write(tmp_path, "first")
    write(tmp_path, "second", ["done", "a"])
    assert contents(tmp_path) == {
        "notes": "mine",
        **dict.fromkeys(["done", "a"], "second"),
        **{f"earlier/run/{name}": "first" for name in NAMES},
    }


def test_a_users_own_file_is_never_moved(tmp_path):
    (tmp_path / "a").write_text("mine")
    with pytest.raises(InputError, match="already holds a"):
        write(tmp_path, "new")
    with pytest.raises(InputError, match="not a folder"):
        write(tmp_path / "a" / "out", "new")
    assert contents(tmp_path) == {"a": "mine"}


@pytest.mark.parametrize("moves", range(6))
def test_stopped_at_any_move_it_looks_finished_only_if_it_is(tmp_path, monkeypatch, moves):
    write(tmp_path, "first")
    rename, left = Path.rename, iter(range(moves))
    with monkeypatch.context() as patch, pytest.raises(KeyError):
        patch.setattr(
            Path, "rename", lambda *paths: {True: rename}[moves > next(left, moves)](*paths)
        )
        write(tmp_path, "second")
    found = contents(tmp_path)
    assert list(found.values()).count("first") == 3
    assert "done" not in found or {found[name] for name in NAMES} == {"first"}
    write(tmp_path, "third")
    assert {contents(tmp_path)[name] for name in NAMES} == {"third"}


def test_writers_to_one_folder_take_turns(tmp_path):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(write, [tmp_path] * 4, "wxyz"))
    runs = [tmp_path, *(tmp_path / "earlier").iterdir()]
    texts = ["".join((run / name).read_text() for name in NAMES) for run in runs]
    assert sorted(texts) == ["www", "xxx", "yyy", "zzz"]

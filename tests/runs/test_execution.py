"""Notebooks that share a kernel, or come from the cache, are what a kernel of their own gives."""

import re
from pathlib import Path

import nbformat

from workbench.runs.kernel import Kernel

BOTH = ("--notebook", "01", "--notebook", "02")


def files(run):
    paths = [*Path(run, "figures").iterdir(), *Path(run, "notebooks").iterdir()]
    return {path.name: path.read_bytes() for path in paths}


def figure_order(run):
    return re.findall(r"<b>(\d\d-[\w-]+)\.</b>", Path(run, "report.html").read_text("utf-8"))


def test_a_repeated_run_executes_nothing_until_something_changes(
    cli, params, small_rows, write_manifest, monkeypatch, tmp_path
):
    executed, execute = [], Kernel.execute
    monkeypatch.setattr(Kernel, "execute", lambda *call: executed.append(call[1]) or execute(*call))
    own = ("run", params, "--set", "corpus=own.csv")
    write_manifest(tmp_path / "own.csv", small_rows)
    cli(*own, *BOTH, "--out", "first")
    cli(*own, *BOTH, "--out", "again")
    assert len(executed) == 2 and files("again") == files("first")
    assert figure_order("again") == figure_order("first") != sorted(figure_order("first"))

    last = max(place for place, row in enumerate(small_rows) if row["split"] == "test")
    write_manifest(tmp_path / "own.csv", small_rows[:last] + small_rows[last + 1 :])
    cli(*own, *BOTH[:2], "--out", "edited")
    assert len(executed) == 3


def test_a_kernels_second_notebook_starts_afresh(write_notebook, tmp_path):
    first = write_notebook(tmp_path / "first.ipynb", "left = 1")
    second = write_notebook(
        tmp_path / "second.ipynb", "print('left' in globals(), 'left = 1' in _ih)"
    )
    with Kernel(tmp_path / "figures") as kernel:
        for source in (first, second):
            kernel.execute(source, tmp_path / "out.ipynb", {})
    assert not kernel.has_kernel
    cells = [cell for cell in nbformat.read(tmp_path / "out.ipynb", 4).cells if "outputs" in cell]
    assert cells[-1].outputs[0].text == "False False\n" and cells[0].execution_count == 1

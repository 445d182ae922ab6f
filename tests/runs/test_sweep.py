import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import Client, Scheduler
from distributed.deploy import SpecCluster

from workbench import Experiment, InputError
from workbench.experiment.parameters import Parameters
from workbench.experiment.settings_file import read_settings
from workbench.parallel import parallel_map
from workbench.resources import packaged
from workbench.runs.cluster import spread_over
from workbench.runs.grid import read_grid
from workbench.runs.results import summarise
from workbench.runs.sweep import Point, Sweep
from workbench.scoring.wer import Score

GRID = "gamma: [1, 1e-2, 1e-4], ratio: [1:1, 3:4:3]"


@pytest.fixture
def sweep_file(params, tmp_path):
    def write(grid, more=""):
        path = tmp_path / "study.yaml"
        path.write_text(f"base: '{params}'\ngrid: {{{grid}}}\n{more}", encoding="utf-8")
        return path

    return write


@pytest.fixture
def evaluated(tmp_path):
    """A sweep's table, without the notebook."""

    def evaluate(file, *, test=False, notebooks=()):
        sweep = Sweep(read_grid(file, {}), tmp_path / "evaluated", test, notebooks)
        sweep.evaluate()
        return sweep.table()

    return evaluate


@pytest.fixture
def cluster(start):
    """A scheduler and two worker processes, on loopback."""
    options = {"host": "127.0.0.1", "port": 0, "dashboard_address": "127.0.0.1:0"}
    scheduler = {"cls": Scheduler, "options": options | {"dashboard": False}}
    with SpecCluster(scheduler=scheduler) as own, Client(own, set_as_default=False) as client:
        flags = ["--no-nanny", "--no-dashboard", "--nthreads", "1", "--host", "127.0.0.1"]
        flags += ["--dashboard-address", "127.0.0.1:0"]
        workers = [start("dask", "worker", own.scheduler_address, *flags) for _ in range(2)]
        client.wait_for_workers(2, timeout=120)
        yield own.scheduler_address, client, workers


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ("", "no grid"),
        ("gama: [1]", "Did you mean gamma"),
        ("gamma: 1", "must be a list"),
        ("gamma: [1, 0], penalty: [1, 2]", "gamma=0: it must be"),
        ("gamma: [1, 1]", "twice"),
        (f"seed: {list(range(101))}, n_best: {list(range(1, 101))}", "10,100 points"),
    ],
    ids=range(6),
)
def test_bad_grids_are_refused(sweep_file, grid, message):
    with pytest.raises(InputError, match=message):
        read_grid(sweep_file(grid), {})


def test_shipped_sweeps_take_another_corpus():
    files = list(packaged("params").glob("sweeps/*.yaml"))
    assert len(files) >= 2
    assert {read_grid(file, {"corpus": "an4"}).base["corpus"] for file in files} == {"an4"}


def test_a_sweep_goes_on_past_a_failure_and_picks_on_dev(cli, sweep_file, quick):
    grid = "gamma: [1, 1e-2], language_model: [bigram, =missing.arpa]"
    shutil.copy(quick["lexicon"], "words.txt")
    quick = quick | {"lexicon": "words.txt"}
    result = cli("sweep", sweep_file(grid), "--test", "--set", "lexicon=words.txt")
    assert "[4/4]" in result.err
    assert "2 of 4 points failed" in result.out
    out = Path("sweeps/study")
    table = pd.read_csv(out / "results.csv")
    assert table.dropna(subset="failure")["point"].tolist() == [2, 4]
    hybrid = table.query("system == 'hybrid'").set_index(["split", "gamma"])["errors"]
    for (split, gamma), errors in hybrid.items():
        assert errors == Experiment(**quick, gamma=gamma).score("hybrid", split).errors
    assert set(table.dropna(subset="p_value")["split"]) == {"test"}
    best = hybrid["dev"].idxmin()
    assert set(table.query("best")["gamma"]) == {best}
    assert Parameters.of(read_settings(out / "best.yaml")) == Parameters.of(quick | {"gamma": best})
    assert (out / "comparison.ipynb").read_text("utf-8").count('"image/png": "') == 5
    cells = pd.read_csv(out / "figures" / "sweep-gamma-by-language_model.csv")["wer"].dropna()
    wers = table.query("system == 'hybrid' and split == 'dev'")["wer"]
    assert cells.tolist() == pytest.approx(wers.tolist())


def test_seeds_are_repeats_and_the_best_is_by_their_mean(sweep_file, tmp_path, monkeypatch):
    errors = {(1, 0): 1, (1, 1): 9, (2, 0): 3, (2, 1): 5, (3, 0): 2}  # by gamma and seed

    def evaluate(point, shared):
        counts = np.array([[errors[tuple(point.varied.values())], 0, 0], [0, 0, 0]])
        score = Score(("a", "b"), ("a", "b"), np.array([50, 50]), counts)
        scores = {"dev": {"hmm": score, "hybrid": score}}
        figures = {"dev": summarise(scores["dev"], "dev")}
        return {"figures": figures, "scores": scores, "utterances": point.varied["seed"]}

    monkeypatch.setattr(Point, "evaluate", evaluate)
    out = tmp_path / "seeds"
    sweep = Sweep(read_grid(sweep_file("gamma: [1, 2, 3], seed: [0, 1]"), {}), out, False, ())
    sweep.evaluate()
    overview = sweep.overview()
    assert "Best by the mean: gamma=2\n" in overview
    assert re.search(r"gamma=2 +4.0 +1.4 +3.0 to 5.0 +2\n", overview)
    assert "seed=" not in overview and "same utterances" not in overview

    sweep.save()
    assert read_settings(out / "best.yaml").keys() == sweep.base.keys() | {"gamma"}
    assert [path.name for path in (out / "figures").glob("*.svg")] == ["sweep-gamma-dev.svg"]
    curves = pd.read_csv(out / "figures" / "sweep-gamma-dev.csv")
    assert curves.query("system == 'hybrid'")["wer"].tolist() == [5, 4, 2]
    assert json.loads((out / "counts" / "4.json").read_text())["repeats"] == [3, 4]


def test_a_sweep_over_seeds_alone_names_no_winner(cli, sweep_file, quick):
    out = cli("sweep", sweep_file("seed: [0, 1]")).out
    rates = [Experiment(**quick, seed=seed).score("hybrid", "dev").wer for seed in (0, 1)]
    assert re.search(rf"^hybrid +{np.mean(rates):.1f} +{np.std(rates, ddof=1):.1f} ", out, re.M)
    assert "Best" not in out
    assert not list(Path("sweeps/study/figures").iterdir())


def test_a_killed_sweep_resumes_without_the_stage_cache(
    start, sweep_file, evaluated, tmp_path, capsys, monkeypatch
):
    file = sweep_file(GRID.replace("1e-2", "2e-2"))
    running = start("workbench", "sweep", file, "--out", tmp_path / "evaluated", stderr=-1)
    next(line for line in running.stderr if line.startswith("[2/6]"))
    running.kill()
    running.wait()
    assert not (tmp_path / "evaluated" / "results.csv").exists()
    table = evaluated(file)
    err = capsys.readouterr().err
    assert "Resuming" in err
    assert "[2/6]" not in err

    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path / "empty"))
    assert evaluated(file).equals(table)
    assert capsys.readouterr().err == "Resuming: 6 of 6 points are done.\n"


def test_a_point_is_redone_when_a_transcript_changes(
    sweep_file, evaluated, small_rows, write_manifest, tmp_path
):
    file = sweep_file("gamma: [auto]", "corpus: own.csv")
    write_manifest(tmp_path / "own.csv", small_rows)
    before = evaluated(file)
    rows = [row | {"text": row["text"] + " A" * (row["split"] == "dev")} for row in small_rows]
    write_manifest(tmp_path / "own.csv", rows)
    assert (evaluated(file)["words"] > before["words"]).all()


def test_folds_judge_by_the_held_out_speakers(sweep_file, evaluated, small_rows):
    table = evaluated(sweep_file("penalty: [10]", "folds: 2"))
    assert set(table["split"]) == {"held-out folds"}
    words = sum(len(row["text"].split()) for row in small_rows if row["split"] != "test")
    assert set(table["words"]) == {words}


def test_each_point_can_have_a_run_folder(sweep_file, evaluated, write_notebook, tmp_path):
    notebook = write_notebook(tmp_path / "own.ipynb", "assert gamma == 0.01")
    row = evaluated(sweep_file("gamma: [0.01, 1]"), notebooks=[notebook]).iloc
    run = tmp_path / "evaluated" / row[0]["run"]
    assert json.loads((run / "results.json").read_bytes())["dev"]["hmm"]["errors"] == row[0].errors
    assert (run / "report.html").exists()
    assert "AssertionError" in row[-1]["failure"]


def test_a_cluster_gives_the_same_results_though_a_worker_is_killed(
    cli, start, cluster, sweep_file, evaluated, params, finished, hypotheses, tmp_path, monkeypatch
):
    address, client, workers = cluster
    with monkeypatch.context() as patch:
        patch.setenv("WORKBENCH_CACHE", str(tmp_path / "empty"))
        cli("run", params, "--no-notebooks", "--out", "spread", "--scheduler", address)
    assert hypotheses(tmp_path / "spread") == hypotheses(finished)
    assert min(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 10

    file = sweep_file(GRID)
    running = start("workbench", "sweep", file, "--scheduler", address, stderr=subprocess.PIPE)
    next(line for line in running.stderr if line.startswith("[1/6]"))
    workers[0].kill()
    assert "[6/6]" in running.stderr.read()
    assert running.wait() == 0
    assert client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.workers)) == 1
    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path / "empty"))  # not the workers' results
    expected = evaluated(file).to_csv(index=False)
    assert Path("sweeps/study/results.csv").read_text() == expected

    with monkeypatch.context() as patch:
        patch.setattr("workbench.runs.cluster.library_versions", lambda: ("another",))
        assert "Install the same" in cli("run", params, "--scheduler", address, code=2).err

    client.run_on_scheduler(lambda dask_scheduler: setattr(dask_scheduler, "allowed_failures", 0))
    with pytest.raises(ConnectionError, match="gave up"), spread_over(address):
        parallel_map(os._exit, [1, 1])


def test_a_point_with_the_reference_added_is_labelled_and_never_wins(sweep_file, evaluated):
    rows = evaluated(sweep_file("add_reference: [true, false]", "n_best: 1")).set_index("system")
    assert rows["best"].tolist() == (~rows["diagnostic"]).tolist() == [False] * 4 + [True] * 4
    assert rows.loc["hmm", "errors"].nunique() == 1
    assert rows.loc["oracle", "errors"].tolist() == [0, rows.loc["hmm", "errors"].iloc[0]]

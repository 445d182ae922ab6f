"""Stored results read back, and results of very small test sets."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from workbench import InputError
from workbench.experiment.parameters import Parameters
from workbench.plots.errors import wer_bars
from workbench.runs.comparison import compare_runs
from workbench.runs.report import write_report
from workbench.runs.results import summarise, wer_table
from workbench.scoring.wer import Score

STORED = Path(__file__).parents[1] / "fixtures" / "run-v1"


@pytest.fixture
def edited(tmp_path):
    """A copy of the stored run, after a change to some of its JSON files."""

    def edit(change, *names):
        run = shutil.copytree(STORED, tmp_path / "edited")
        for name in names:
            content = json.loads((run / name).read_bytes())
            change(content)
            (run / name).write_text(json.dumps(content, sort_keys=True))
        return run

    return edit


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (dict.clear, "lacks hmm on the dev set"),
        (lambda counts: counts.pop("test"), "lacks hmm on the test set"),
        (lambda counts: counts["test"].pop("rvm"), "lacks rvm on the test set"),
        (lambda counts: counts["dev"].update(hybrid=[[]] * 4), "differ for hybrid on dev"),
    ],
)
def test_a_run_with_missing_counts_is_named(edited, change, message):
    with pytest.raises(InputError, match=f"edited has damaged results .*{message}"):
        compare_runs([STORED, edited(change, "counts.json")])


def test_a_run_without_a_dev_set_is_named_and_compared_on_test(edited):
    run = edited(lambda content: content.update(dev={}), "counts.json", "results.json")
    lines = compare_runs([STORED, run]).splitlines()
    assert "No dev set in run 2." in lines
    assert [line.split()[-5] for line in lines if ", run 2" in line] == ["+0.0"] * 4


def test_one_utterance_is_reported_without_an_interval_or_a_verdict(tmp_path):
    score = Score(("a",), (None,), np.array([4]), np.array([[1, 0, 0]]))
    test = summarise(dict.fromkeys(("hmm", "svm", "hybrid", "oracle"), score))
    results = {"test": test, "dev": {}, "notes": [], "seconds": {}, "versions": {}}
    write_report(tmp_path, "one", results, dict(Parameters()))
    for text in (wer_table("test", test), (tmp_path / "report.html").read_text("utf-8")):
        assert "no interval" in text and "by utterance" in text and "Too few utterances" in text
    assert wer_bars({"hmm": score}).texts[0].get_text().strip() == "25.0 (no interval)"

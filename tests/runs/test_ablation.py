import numpy as np
import pandas as pd
import pytest
from scipy.stats import permutation_test

from workbench import Experiment
from workbench.experiment.ablation import Row
from workbench.runs.ablation import ABLATION_FILES, Ablation
from workbench.runs.comparison import compare_runs
from workbench.runs.point_counts import write_point
from workbench.scoring.wer import Score

SPEAKERS = tuple("abcdefg")
BEFORE = [[3, 2, 4, 1, 5, 2, 2], [2, 2, 5, 1, 4, 3, 2]]
AFTER = [[1, 3, 2, 1, 2, 1, 1], [2, 1, 1, 2, 3, 1, 1]]
"""Each speaker's errors at two seeds."""


def scores(errors_by_seed):
    counts = [np.outer(errors, [1, 0, 0]) for errors in errors_by_seed]
    return [Score(SPEAKERS, SPEAKERS, np.full(7, 10), each) for each in counts]


@pytest.fixture
def p_value():
    changes = np.sum(AFTER, axis=0) - np.sum(BEFORE, axis=0)
    return permutation_test((changes,), np.sum, permutation_type="samples").pvalue


def test_seeds_are_pooled_within_each_speaker(p_value):
    rows = [Row("a", None, scores(BEFORE)), Row("b", "a", scores(AFTER))]
    table = Ablation(rows, "test", []).table().iloc[1]
    assert (table["sample_size"], table["seeds"]) == (7, 2)
    assert [table["wer"], table["p_value"]] == pytest.approx([2200 / 140, p_value], abs=1e-6)


def test_any_two_points_of_a_sweep_are_compared_over_their_seeds(cli, tmp_path, p_value):
    for number, score in enumerate(scores(BEFORE + AFTER), start=1):
        settings, repeats = (
            {"gamma": number > 2, "seed": number % 2},
            [1, 2] if number < 3 else [3, 4],
        )
        systems = dict.fromkeys(["hmm", "svm", "hybrid", "oracle"], score)
        write_point(tmp_path, number, settings, {"test": systems}, repeats)
    lines = compare_runs([tmp_path.with_name(f"{tmp_path.name}:{n}") for n in (2, 3)]).splitlines()
    [cells] = [line.split() for line in lines if line.startswith("hybrid, run 2")]
    assert "22/140" in cells and cells[-1] == f"{p_value:.3g}"
    assert "no counts for point 9" in cli("compare", ".:1", ".:9", code=2).err


def test_each_row_is_the_experiment_that_it_names(cli, params, quick, tmp_path):
    (tmp_path / "own.py").write_text(
        "class Flat:\n    name = 'a_$b$'\n"
        "    def score(self, speech, candidates):\n        return [0] * len(candidates)\n"
    )
    cli("ablate", params, "--seeds", 1, "--set", "scorers=own.py:Flat", "--out", "out")
    assert all((tmp_path / "out" / name).stat().st_size for name in ABLATION_FILES)
    errors = pd.read_csv(tmp_path / "out/ablation.csv").set_index("system")["errors"]
    experiment = Experiment(**quick)
    assert len(errors) == 8 and len(pd.read_csv(tmp_path / "out/pairs.csv")) == 28
    assert errors["first pass"] == experiment.score("hmm").errors
    assert errors["without a_$b$"] == experiment.score("hybrid").errors
    assert errors["with classifier"] == experiment.replace(duration_weight=0).score("hybrid").errors
    assert errors["with duration"] == experiment.replace(classifier_weight=0).score("hybrid").errors

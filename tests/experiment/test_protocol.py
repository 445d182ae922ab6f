"""Test transcripts reach the scorer and nothing else, and each kind of model earns its place."""

import pytest

from workbench import Experiment, InputError
from workbench.experiment.exports import export
from workbench.formats.ctm import read_ctm


def test_replacing_the_test_transcripts_changes_only_the_oracle(
    small_rows, write_manifest, tmp_path, monkeypatch
):
    def hypotheses(name, rows):
        monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path / name))
        corpus = write_manifest(tmp_path / f"{name}.csv", rows)["corpus"]  # spelt by cmudict
        experiment = Experiment(
            corpus=corpus, first_pass="adapted", mlp_weight="auto", mlp_width=16
        )
        return {system: experiment.hypotheses(system) for system in experiment.systems}

    replaced = [row | {"text": "B ZEBRA"} if row["split"] == "test" else row for row in small_rows]
    true, false = hypotheses("true", small_rows), hypotheses("false", replaced)
    assert [system for system in true if true[system] != false[system]] == ["oracle"]


def test_dev_figures_come_from_models_that_never_saw_dev(small):
    refitted = Experiment(**small, refit=True)
    plain = refitted.replace(refit=False)
    assert refitted.hypotheses("hybrid", "dev") == plain.hypotheses("hybrid", "dev")
    assert len(refitted.second_pass.examples(refit=True).table()) > len(plain.segments())


def test_folds_score_every_training_speaker_once_and_leave_the_test_set_alone(small, small_rows):
    experiment = Experiment(**small, folds=2, refit=False)
    expected = [row["id"] for row in small_rows if row["split"] != "test"]
    assert sorted(experiment.score("hmm").ids) == sorted(expected)
    for fold in experiment.folds():
        sets = [{u.speaker for u in fold.utterances(split)} for split in ("train", "dev", "test")]
        assert sum(map(len, sets)) == len(set().union(*sets))


@pytest.mark.parametrize("first_pass", ["monophone", "triphone"])
def test_sizes_that_are_set_are_met(small, first_pass):
    experiment = Experiment(**small, first_pass=first_pass, gaussians=400, tied_states=150)
    model = experiment.first_pass.trained().acoustics.model
    assert len(model.scorer) == 400
    assert len(model.tying) == (150 if first_pass == "triphone" else 3 * len(experiment.phones))


def test_on_real_speech_adaptation_and_rescoring_each_remove_errors(an4):
    plain = Experiment(corpus="an4", refit=False)
    adapted = plain.replace(first_pass="adapted")
    errors = [
        e.score(s, "dev").errors for e, s in [(plain, "hmm"), (adapted, "hmm"), (adapted, "hybrid")]
    ]
    assert errors[0] > errors[1] > errors[2]
    assert errors[0] < 0.12 * plain.score("hmm", "dev").total_words


@pytest.mark.parametrize("step", ["segments", "distances", "posteriors"])
def test_nothing_is_fitted_or_aligned_on_the_test_set(small, step):
    with pytest.raises(InputError, match="Test transcripts are for scoring"):
        getattr(Experiment(**small), step)("test")


def test_each_fold_exports_its_own_phone_names(small_rows, write_manifest, tmp_path):
    # Only one fold's test speaker says MEASURE, so that fold's lexicon lacks ZH and ER.
    rows = [row | {"split": ""} for row in small_rows[::2]]
    rows[0]["text"] += " MEASURE"
    corpus = write_manifest(tmp_path / "m.csv", rows)["corpus"]
    experiment = Experiment(corpus=corpus, folds=2, refit=False, gaussians=100)
    assert len({fold.phones for fold in experiment.folds()}) == 2
    export(experiment, "ctm", tmp_path, system="hmm")
    exported = read_ctm(tmp_path / "phones.ctm")
    for fold in experiment.folds():
        for u, decision in zip(fold.utterances("test"), fold.decisions("hmm"), strict=True):
            names = [fold.phones[phone] for phone in decision.best.phones]
            assert [phone.label for phone in exported[u.id]] == names

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import soundfile
import soxr
from sklearn.linear_model import LogisticRegression

from workbench import Experiment, InputError, Recogniser
from workbench.experiment import batches


@pytest.fixture(scope="module")
def experiment(small):
    return Experiment(**small, refit=False)


@pytest.fixture(scope="module")
def recogniser(experiment):
    return Recogniser.of(experiment)


def reopened(experiment, folder):
    Recogniser.of(experiment).save(folder / "run" / "model")
    return Recogniser.load(shutil.move(folder / "run", folder / "moved"))


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"first_pass": "adapted", "consensus": True, "lm_order": 3},
        {"first_pass": "mlp", "mlp_weight": "auto", "rescoring": "lattice", "consensus": True},
        {"tandem": True, "segmentation": "first_pass", "scaling": "minmax"},
        {"folds": 3, "refit": True, "classifier": "rvm", "ratio_class": "1:1"},
    ],
    ids=str,
)
def test_a_moved_run_repeats_its_own_hypotheses(experiment, settings, tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "_BATCH_SECONDS", 1)
    experiment = experiment.replace(**settings, mlp_width=32, mlp_rounds=1, mlp_epochs=1).folds()[0]
    heard = reopened(experiment, tmp_path).transcribe(experiment.utterances("test"))
    for system, passed in (("hmm", "first_pass"), ("hybrid", "hybrid")):
        for own, expected in zip(heard, experiment.decisions(system, "test"), strict=True):
            found = getattr(own, passed)
            assert found.words == expected.words
            assert np.array_equal(found.best.segments, expected.best.segments)
            assert found.confidences == pytest.approx(expected.confidences, abs=1e-3)


def test_a_plugged_in_classifier_is_not_saved_and_not_silently_missed(experiment, tmp_path):
    experiment = experiment.replace(classifier=LogisticRegression(tol=1), ratio_class="1:1")
    utterances, opened = experiment.utterances("test"), reopened(experiment, tmp_path)
    with pytest.raises(InputError, match="--system hmm"):
        opened.transcribe(utterances)
    for system, heard in (
        ("hmm", opened.transcribe(utterances, rescore=False)),
        ("hybrid", Recogniser.of(experiment).transcribe(utterances)),
    ):
        assert {own.utterance.id: own.words for own in heard} == experiment.hypotheses(system)


def test_bad_files_are_named_and_the_rest_can_go_on(experiment, recogniser, tmp_path):
    good, bad, gone = (tmp_path / f"{name}.wav" for name in ("good", "bad", "gone"))
    soundfile.write(
        good, experiment.data.speech("train").samples(experiment.utterances("test")[0]), 16000
    )
    bad.write_text("no audio")
    np.save(wide := tmp_path / "wide.npy", np.ones((50, 20)))
    with pytest.raises(InputError, match=r"(?s)bad\.wav.*gone\.wav.*wide\.npy holds 20"):
        recogniser.transcribe([bad, good, gone, wide])
    problems = []
    heard = recogniser.transcribe([bad, good, gone], on_problem=problems.extend)
    assert [own.utterance.audio for own in heard] == [good]
    assert len(problems) == 2


def test_samples_are_heard_as_their_file_is(experiment, recogniser):
    utterance = replace(experiment.utterances("test")[0], speaker=None)
    samples = experiment.data.speech("test").samples(utterance)
    stereo = np.tile(soxr.resample(samples, 16000, 44100), (2, 1))
    [expected] = recogniser.transcribe(utterance)
    for given in ((samples, 16000), ((samples * 2**15).astype("i2"), 16000), (stereo, 44100)):
        assert recogniser.transcribe(*given)[0].words == expected.words != ()
    for given, cause in (((samples,), "rate"), ((samples * np.nan, 16000), "The array: .*NaN")):
        with pytest.raises(InputError, match=cause):
            recogniser.transcribe(*given)


def test_transcribing_leaves_nothing_in_the_cache(experiment, recogniser, tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path))
    assert recogniser.transcribe(experiment.utterances("train")[0])[0].words
    assert not list(tmp_path.iterdir())


def test_alignments_are_the_experiments_own(experiment, recogniser):
    aligned = recogniser.align(experiment.utterances("dev"))
    for (_, found), expected in zip(
        aligned, experiment.first_pass.aligned("dev")[1].utterances, strict=True
    ):
        assert np.array_equal(found.segments, expected.segments)


def test_new_words_are_spelt_in_the_models_phones(experiment, recogniser, tmp_path):
    utterance = replace(experiment.utterances("dev")[0], words=("SEA", "ZORK", "MEASURE"))
    with pytest.raises(InputError, match=r"(?s)ZORK is not in.*MEASURE is not in"):
        recogniser.align(utterance)  # cmudict spells MEASURE with ZH, which the model lacks
    (lexicon := tmp_path / "more.txt").write_text("zork Z OW1 K\nmeasure M EH Z\n")
    [(_, found)] = recogniser.align(utterance, lexicon=lexicon)
    said = [label for label, _, _ in found.phone_intervals(recogniser.phones) if label != "SIL"]
    assert " ".join(said) == "S IY Z OW K M EH Z"


def test_a_damaged_model_is_refused(recogniser, tmp_path):
    recogniser.save(tmp_path)
    whole = (tmp_path / "model.npz").read_bytes()
    (tmp_path / "model.npz").write_bytes(whole[:-100])
    with pytest.raises(InputError, match="damaged"):
        Recogniser.load(tmp_path)
    (tmp_path / "model.json").write_text(json.dumps([]))
    with pytest.raises(InputError, match="damaged"):
        Recogniser.load(tmp_path)
    with pytest.raises(InputError, match="workbench run"):
        Recogniser.load(tmp_path / "nowhere")


def test_a_model_that_would_overrun_its_arrays_is_refused(recogniser, tmp_path):
    first_pass = recogniser.first_pass
    model = first_pass.acoustics.model
    edits = [
        replace(model, tying=replace(model.tying, table=model.tying.table + 1)),
        replace(model, transitions=model.transitions[:5]),
        replace(model, transitions=model.transitions * np.nan),
        replace(model, scorer=replace(model.scorer, offsets=model.scorer.offsets * 2)),
    ]
    acoustics = [replace(first_pass.acoustics, model=edit) for edit in edits]
    edited = [replace(recogniser, first_pass=replace(first_pass, acoustics=a)) for a in acoustics]
    for own in (*edited, replace(recogniser, rule=replace(recogniser.rule, n_best=10**6))):
        own.save(tmp_path)
        with pytest.raises(InputError, match="inconsistent"):
            Recogniser.load(tmp_path)

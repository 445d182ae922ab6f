"""Letters for a lexicon, part of a corpus, and features of another frame period."""

from dataclasses import replace

import numpy as np
import pytest

from workbench import Experiment, Recogniser


def test_letters_recognise_and_align_a_new_word(small, tmp_path):
    experiment = Experiment(**small | {"lexicon": "letters", "refit": False})
    assert experiment.lexicon().pronunciations["one"] == (("o", "n", "e"),)
    assert experiment.score("hmm", "dev").wer < 60
    said = replace(experiment.utterances("dev")[0], words=("Note",))
    [(_, alignment)] = experiment.recogniser("hmm", "dev").align(said)
    assert [experiment.phones[phone] for phone in alignment.phones if phone] == list("note")


def test_the_training_set_is_cut(small):
    experiment = Experiment(**small, train_speakers=3, train_hours=0.005)
    train = experiment.utterances("train")
    assert len({u.speaker for u in train}) <= 3
    assert 14 < sum(u.end - u.start for u in train) <= 18
    assert experiment.utterances("test") == Experiment(**small).utterances("test")


def test_a_saved_run_keeps_the_frame_period(small, tmp_path, write_manifest):
    audio, rows = Experiment(**small), []
    for split in ("train", "dev", "test"):
        for u, values in zip(
            audio.utterances(split), audio.data.speech(split).frames("mfcc"), strict=True
        ):
            np.save(path := tmp_path / f"{u.id}.npy", values[::2])
            rows.append(
                {"audio": path, "text": " ".join(u.words), "speaker": u.speaker, "split": split}
            )
    experiment = Experiment(**write_manifest(tmp_path / "m.csv", rows), frame_period=0.02)
    experiment.recogniser("hmm", "dev").save(tmp_path / "model")
    [heard] = Recogniser.load(tmp_path).transcribe(path, rescore=False)
    assert heard.hybrid.best.ends[-1] / 100 == pytest.approx(u.end - u.start, abs=0.04)

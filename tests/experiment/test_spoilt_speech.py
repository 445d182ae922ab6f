"""Pauses, narrow bands, wrong transcripts and long recordings, from audio to words."""

import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

from workbench import Experiment, InputError, Recogniser
from workbench.formats.audio import read_audio
from workbench.frontend.bandwidth import bandwidth
from workbench.records.corpus import Utterance
from workbench.scoring.wer import score

RATE = 16000
CONDITIONS = runpy.run_path(Path(__file__).parents[2] / "benchmarks/conditions.py")["CONDITIONS"]


@pytest.fixture(scope="module", params=["monophone", "adapted"])
def experiment(small, request):
    return Experiment(**small, first_pass=request.param, refit=False)


@pytest.fixture(scope="module")
def recogniser(experiment):
    return Recogniser.of(experiment)


def samples_of(row):
    return read_audio(row["audio"], RATE, float(row["start"]), float(row["end"]))


def rewritten(row, samples, folder, rate=RATE):
    soundfile.write(folder / f"{row['id']}.wav", samples, rate)
    return row | {"audio": str(folder / f"{row['id']}.wav"), "start": "", "end": ""}


def utterance_of(row):
    return Utterance(row["id"], Path(row["audio"]), tuple(row["text"].split()), row["speaker"])


@pytest.mark.parametrize("condition", ["zeros", "dither", "room_noise"])
def test_pauses_change_next_to_nothing(experiment, recogniser, small_rows, condition, tmp_path):
    rows = [row for row in small_rows if row["split"] == "test"]
    spoilt = [rewritten(r, CONDITIONS[condition](samples_of(r), RATE), tmp_path) for r in rows]
    utterances = list(map(utterance_of, spoilt))
    heard = {each.utterance.id: each.words for each in recogniser.transcribe(utterances)}
    assert score(utterances, heard).errors <= experiment.score("hybrid").errors + 3


@pytest.mark.parametrize("level", [0, 1e-4, 0.1])
def test_silence_and_noise_have_no_words(recogniser, level, tmp_path):
    soundfile.write(tmp_path / "a.wav", np.random.default_rng(0).normal(0, level, 4 * RATE), RATE)
    [heard] = recogniser.with_consensus().transcribe(tmp_path / "a.wav")
    assert heard.first_pass.words == heard.words == ()


def test_pauses_in_training_do_no_harm(experiment, small_rows, write_manifest, tmp_path):
    spoil = [CONDITIONS["zeros"], CONDITIONS["room_noise"]]
    rows = [
        rewritten(row, spoil[n % 2](samples_of(row), RATE), tmp_path)
        if row["split"] == "train"
        else row
        for n, row in enumerate(small_rows)
    ]
    padded = experiment.replace(**write_manifest(tmp_path / "padded.csv", rows))
    assert padded.score("hybrid").wer <= experiment.score("hybrid").wer + 5


def test_narrow_band_audio_is_refused_with_a_remedy_that_works(
    small, small_rows, write_manifest, tmp_path
):
    def narrowed(row, rate):
        samples = soxr.resample(soxr.resample(samples_of(row), RATE, 8000), 8000, rate)
        return rewritten(row, samples, tmp_path, rate)

    wide = Experiment(**small, refit=False)
    for rate in (8000, 44100):
        with pytest.raises(InputError, match="Train with sample_rate=8000"):
            Recogniser.of(wide).transcribe(narrowed(small_rows[0], rate)["audio"])
    rows = [narrowed(row, RATE) if row["split"] == "test" else row for row in small_rows]
    mixed = wide.replace(**write_manifest(tmp_path / "mixed.csv", rows))
    with pytest.raises(InputError, match=r"narrow-band.*sample_rate=8000"):
        mixed.score("hmm")
    assert mixed.replace(sample_rate=8000).score("hmm").wer < 30

    rows = [narrowed(row, RATE) for row in small_rows]
    upsampled = wide.replace(**write_manifest(tmp_path / "upsampled.csv", rows))
    assert upsampled.data.sample_rate == 8000
    assert upsampled.replace(sample_rate=RATE).score("hmm").wer < 30


def test_a_noise_gate_is_not_taken_for_a_narrow_band(an4):
    for path in (an4 / "wav/an4_clstk").glob("*/*.wav"):
        assert bandwidth(CONDITIONS["gate"](read_audio(path, RATE), RATE), RATE) > 6000, path


def test_training_names_swapped_transcripts_and_leaves_them_out(
    experiment, small_rows, write_manifest, tmp_path
):
    rows = [dict(row) for row in small_rows]
    swapped = [row for row in rows if row["split"] != "test"][::10]
    for row, text in zip(swapped, np.roll([row["text"] for row in swapped], 1), strict=True):
        row["text"] = str(text)
    spoilt = experiment.replace(**write_manifest(tmp_path / "swapped.csv", rows))
    [note] = [note for note in spoilt.notes() if "do not fit" in note]
    named, wrong = {row["id"] for row in rows if row["id"] in note}, {row["id"] for row in swapped}
    assert len(wrong - named) <= 1 and len(named - wrong) <= 1
    pairs = zip(
        spoilt.utterances("train"), spoilt.first_pass.aligned("train")[1].utterances, strict=True
    )
    assert all(alignment is None for u, alignment in pairs if u.id in named)


@pytest.mark.parametrize("missing", [1, 8])
def test_missing_sentences_are_named_and_move_no_others(recogniser, small_rows, missing, tmp_path):
    rows = [row for row in small_rows if row["speaker"] == small_rows[0]["speaker"]] * 3
    clips = [samples_of(row) for row in rows]
    edges = np.cumsum([0, *map(len, clips)]) / RATE
    soundfile.write(tmp_path / "long.wav", np.concatenate(clips), RATE)
    kept = [n for n in range(len(rows)) if not 10 <= n < 10 + missing]
    said = [(word, n) for n in kept for word in rows[n]["text"].split()]
    long = Utterance("long", tmp_path / "long.wav", tuple(word for word, _ in said))
    [(_, alignment)] = recogniser.align(long)
    middles = [(start + end) / 2 for _, start, end in alignment.word_intervals()]
    assert sum(not edges[n] < t < edges[n + 1] for (_, n), t in zip(said, middles, strict=True)) < 2
    named = sum(end - start for _, start, end in alignment.misfits if edges[9] < start < edges[19])
    assert named > (edges[10 + missing] - edges[10]) / 2

    wrong = replace(long, words=(*long.words[:20], *["SEVEN"] * 4, *long.words[24:]))
    fits = recogniser.align(wrong)[0][1].word_fits
    assert np.mean(fits[20:24]) < 0.6 < 0.8 < np.mean(fits[:20])


def test_recordings_of_minutes_train_as_well_as_their_clips(
    small, small_rows, write_manifest, tmp_path
):
    trained = [row | {"speaker": "all"} for row in small_rows if row["split"] == "train"]
    held_out = [row for row in small_rows if row["split"] != "train"]
    joined = trained[0] | {"text": " ".join(row["text"] for row in trained)}
    joined = rewritten(joined, np.concatenate([samples_of(row) for row in trained]), tmp_path)
    clips, long = (
        Experiment(**write_manifest(tmp_path / name, rows + held_out), refit=False)
        for name, rows in (("clips.csv", trained), ("long.csv", [joined]))
    )
    assert long.score("hmm").errors <= 1.15 * clips.score("hmm").errors + 5

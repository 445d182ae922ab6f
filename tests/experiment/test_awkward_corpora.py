"""Corpora that are odd in one way or another, from the manifest to the word error rate."""

import csv
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import soundfile
import soxr

from workbench import Experiment, InputError, Recogniser
from workbench.corpora.named import DEMO_FOLDER
from workbench.experiment import data, recordings
from workbench.formats.audio import read_audio
from workbench.frontend.mfcc import mfcc
from workbench.records.corpus import Utterance
from workbench.scoring.edits import count_errors

RATE = 16000
QUICK = {"refit": False, "mlp_width": 32, "mlp_rounds": 1, "mlp_epochs": 1, "n_best": 10}
FIRST_PASSES = [
    {"first_pass": "monophone", "segmentation": "first_pass", "ratio_class": "1:1"},
    {"first_pass": "triphone", "classifier": "rvm", "ratio_class": "1:1", "scaling": "minmax"},
    {"first_pass": "adapted", "consensus": True, "lm_order": 3},
    {"first_pass": "mlp", "rescoring": "lattice", "consensus": True, "mlp_weight": "auto"},
]
DEMO_LEXICON = (DEMO_FOLDER / "lexicon.txt").read_text()

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def samples_of(row):
    return read_audio(DEMO_FOLDER / row["audio"], RATE, float(row["start"]), float(row["end"]))


def whole(row, audio, **changes):
    return row | {"audio": str(audio), "start": "", "end": ""} | changes


@pytest.fixture(scope="module")
def rows(small_rows):
    return [row for row in small_rows if int(row["id"][-2:]) <= 10]


@pytest.fixture(scope="module")
def odd(rows, write_manifest, tmp_path_factory):
    """Every set has silence, wordless clips and clips too short for their words."""
    folder = tmp_path_factory.mktemp("odd")
    speech = samples_of(rows[0])
    clips = {
        "zeros": (np.zeros(RATE), ""),
        "zeros-with-words": (np.zeros(RATE), "A B"),
        "untranscribed": (speech, ""),
        "two-frames": (speech[8000:8600], "SEVEN"),
        "five-frames": (speech[8000:9100], "SEVEN W"),
        "no-frames": (speech[:100], "ONE"),
        "no-samples": (speech[:0], "TWO"),
    }
    extra = []
    for split in ("train", "dev", "test"):
        model = next(row for row in rows if row["split"] == split)
        for name, (samples, text) in clips.items():
            soundfile.write(folder / f"{name}.wav", samples, RATE)
            for speaker in (model["speaker"], f"{split}-{name}"):  # among others, and alone
                id = f"{speaker}-{name}"
                extra.append(
                    whole(model, folder / f"{name}.wav", id=id, text=text, speaker=speaker)
                )
    trained = [row for row in rows if row["split"] == "train"]
    extra += [
        row | {"id": f"rare{n}", "text": f"BUZZ {row['text']}"} for n, row in enumerate(trained[:2])
    ]
    (folder / "words.dic").write_text(DEMO_LEXICON + "BUZZ B AH ZZ\nMEASURE M EH ZH ER\n")
    settings = write_manifest(folder / "odd.csv", rows + extra) | {"lexicon": folder / "words.dic"}
    return Experiment(**settings, **QUICK)


@pytest.mark.parametrize("settings", FIRST_PASSES, ids=lambda s: s["first_pass"])
def test_silent_empty_and_tiny_clips_and_rare_phones(odd, settings, tmp_path):
    experiment = odd.replace(**settings)
    tested = experiment.utterances("test")
    for system in experiment.systems:
        result = experiment.score(system)
        assert result.total_words == sum(len(utterance.words) for utterance in tested)
        assert result.errors < 0.7 * result.total_words
    notes = " ".join(experiment.notes())
    assert "no alignment of 8 train utterances" in notes
    assert "no alignment of 8 dev utterances" in notes
    assert "ZH (0)" in notes and "ZZ (2)" in notes
    Recogniser.of(experiment).save(tmp_path)
    recogniser = Recogniser.load(tmp_path)  # which refuses a model that is not finite
    lone = [replace(u, speaker=None) for u in tested if "no-" in u.id or "two-" in u.id]
    assert {heard.words for u in lone for heard in recogniser.transcribe(u)} == {()}
    assert {found for u in lone for _, found in recogniser.align(u)} == {None}


@pytest.mark.parametrize("settings", FIRST_PASSES, ids=lambda s: s["first_pass"])
def test_three_utterances_of_one_speaker(rows, write_manifest, settings, tmp_path):
    few = [row | {"split": ""} for row in rows[:3]]
    experiment = Experiment(**write_manifest(tmp_path / "few.csv", few), **QUICK, **settings)
    assert experiment.score("hybrid").total_words == len(experiment.utterances("test")[0].words)
    assert "split off by utterance" in " ".join(experiment.notes())
    with pytest.raises(InputError, match="needs at least 3"):
        Experiment(**write_manifest(tmp_path / "two.csv", few[:2])).score("hybrid")


def test_mixed_rates_and_formats_in_another_phone_set(rows, write_manifest, tmp_path):
    kinds = [(8000, "wav", "PCM_16"), (44100, "flac", "PCM_24"), (48000, "wav", "FLOAT")]
    mixed = []
    for n, row in enumerate(rows):
        rate, suffix, subtype = kinds[n % 3]
        samples = soxr.resample(samples_of(row), RATE, rate)
        path = tmp_path / f"{n} é.{suffix}"
        soundfile.write(path, np.tile(samples[:, None], 1 + n % 2), rate, subtype)
        mixed.append(whole(row, path, text=" ".join(f"é{word}" for word in row["text"].split())))
    sounds = {"IY": "iː", "EH": "ɛ", "S": "s", "Z": "S", "EY": "e1", "AY": "e2", "T": "t-h"}
    entries = [line.split() for line in DEMO_LEXICON.splitlines()]
    lines = [
        " ".join([f"é{w}", *(sounds.get(p, p.lower()) for p in phones)]) for w, *phones in entries
    ]
    (tmp_path / "words.dic").write_text("\n".join(lines), encoding="utf-8")
    settings = write_manifest(tmp_path / "m.csv", mixed) | {"lexicon": tmp_path / "words.dic"}
    experiment = Experiment(**settings, **QUICK)
    assert experiment.data.sample_rate == 8000
    assert set(sounds.values()) < set(experiment.phones)
    result = experiment.score("hybrid")
    assert result.errors < 0.4 * result.total_words


def test_precomputed_features_do_about_as_well_as_their_audio(rows, write_manifest, tmp_path):
    heard = Experiment(**write_manifest(tmp_path / "audio.csv", rows), **QUICK)
    for row in rows:
        samples = read_audio(
            row["audio"], heard.data.sample_rate, float(row["start"]), float(row["end"])
        )
        np.save(tmp_path / row["id"], mfcc(samples, heard.data.sample_rate))
    listed = [whole(row, f"{row['id']}.npy") for row in rows]
    given = heard.replace(**write_manifest(tmp_path / "features.csv", listed))
    for split in ("train", "test"):
        assert np.array_equal(
            given.data.speech(split).frames("mfcc").values,
            heard.data.speech(split).frames("mfcc").values,
        )
    assert given.score("hybrid").wer < 25
    # Nothing says that such features are our MFCCs, so the model cannot be trusted with audio.
    with pytest.raises(InputError, match="trained on 13-dimensional features"):
        Recogniser.of(given).transcribe(heard.utterances("test")[0])
    assert Recogniser.of(given).transcribe(given.utterances("test")[0])[0].words


def test_words_outside_the_language_model_are_trained_on_but_never_said(small, tmp_path):
    digits = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
    grams = "".join(f"-1.1 {word}\n" for word in [*digits, "</s>", "<s>", "unspelt"])
    (tmp_path / "x.lm").write_text(f"\\data\\\nngram 1=13\n\\1-grams:\n{grams}\\end\\\n")
    experiment = Experiment(**small, **QUICK, language_model=tmp_path / "x.lm")
    said = {word.lower() for words in experiment.hypotheses("hybrid").values() for word in words}
    assert len(said) > 5 and said <= set(digits)
    assert None not in experiment.first_pass.aligned("train")[1].utterances


def test_an4s_own_language_model(an4, tmp_path, write_manifest):
    everyone = Experiment(corpus="an4").utterances("train")
    listed = [{"audio": u.audio, "text": " ".join(u.words), "speaker": u.speaker} for u in everyone]
    write_manifest(tmp_path / "some.csv", listed[::6])
    files = {"lexicon": an4 / "etc/an4.dic", "language_model": an4 / "etc/an4.lm"}
    result = Experiment(corpus=tmp_path / "some.csv", **files, **QUICK).score("hybrid")
    assert result.errors < 0.5 * result.total_words


def test_five_minutes_are_aligned_and_transcribed_in_bounded_memory(small, tmp_path):
    with (DEMO_FOLDER / "manifest.csv").open() as file:
        rows = list(csv.DictReader(file))
    pieces, words, starts = [], (), []
    while (seconds := sum(map(len, pieces)) / RATE) < 300:
        row = rows[len(pieces)]
        starts.append((len(words), seconds, seconds + float(row["end"]) - float(row["start"])))
        pieces.append(samples_of(row))
        words += tuple(row["text"].split())
    soundfile.write(tmp_path / "long.wav", np.concatenate(pieces), RATE)
    recogniser = Recogniser.of(Experiment(**small, refit=False))
    utterance = Utterance("long", tmp_path / "long.wav", words)
    tracemalloc.start()
    [(_, aligned)], [heard] = recogniser.align(utterance), recogniser.transcribe(utterance)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1e9
    times = aligned.word_intervals()
    assert np.mean([start <= times[word].start < end for word, start, end in starts]) > 0.95
    assert count_errors(words, [heard.words], {}).sum() < 0.4 * len(words)


def test_a_vocabulary_past_the_limit_is_refused_but_a_dictionary_is_not(
    small, monkeypatch, tmp_path
):
    words = [f"W{number}" for number in range(data.MAX_VOCABULARY)]
    (tmp_path / "large.dic").write_text(DEMO_LEXICON + "".join(f"{word} W\n" for word in words))
    experiment = Experiment(**small | {"lexicon": tmp_path / "large.dic"})
    assert experiment.lexicon() == Experiment(**small).lexicon()
    assert "only those of the training text" in " ".join(experiment.data.corpus.notes)
    grams = "".join(f"-5 {word}\n" for word in [*words, "</s>"])
    (tmp_path / "x.lm").write_text(f"\\data\\\nngram 1=20001\n\\1-grams:\n{grams}\\end\\\n")
    monkeypatch.setattr(recordings, "mfcc", None)
    with pytest.raises(InputError, match="limits are 20,000"):
        experiment.replace(language_model=tmp_path / "x.lm").score("hybrid")

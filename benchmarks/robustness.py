"""What pauses, channels, wrong transcripts and long recordings cost, on held-out folds.

    python benchmarks/robustness.py COMMAND PARAMS [--set NAME=VALUE]...

The commands are pauses, channels, padded-training, swapped and long.
The test set is never opened.
"""

import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
import typer
from conditions import CHANNELS, CONDITIONS
from tables import print_header, print_row

from workbench import Experiment, Recogniser
from workbench.commands.run import Assignments
from workbench.experiment.settings_file import parse_assignments, read_settings
from workbench.formats.audio import read_audio
from workbench.records.corpus import Utterance
from workbench.scoring.wer import score

app = typer.Typer()
scratch = tempfile.TemporaryDirectory()
RATE, LONG_SECONDS = 16_000, 180


def folds_of(params: Path, assignments: list[str] | None) -> list[Experiment]:
    settings = {"folds": 5, "refit": False} | read_settings(params)
    return Experiment(**settings | parse_assignments(assignments or [])).folds()


def samples_of(utterance: Utterance) -> np.ndarray:
    return read_audio(utterance.audio, RATE, utterance.start, utterance.end)


def rewritten(utterance: Utterance, samples: np.ndarray) -> Utterance:
    path = Path(tempfile.mkdtemp(dir=scratch.name), f"{utterance.id}.wav")
    soundfile.write(path, samples, RATE)
    return replace(utterance, audio=path, start=0.0, end=None)


def spoilt(utterances: Sequence[Utterance], condition: str) -> list[Utterance]:
    spoil = (CONDITIONS | CHANNELS)[condition]
    return [rewritten(u, spoil(samples_of(u), RATE)) for u in utterances]


def retrained(fold: Experiment, **changed: Sequence[Utterance]) -> Experiment:
    """The fold as a corpus of its own, with some of its sets replaced."""
    rows = [
        (u.id, u.audio, " ".join(u.words), u.speaker, split, u.start, u.end)
        for split in ("train", "dev", "test")
        for u in changed.get(split, fold.utterances(split))
    ]
    path = Path(tempfile.mkdtemp(dir=scratch.name), "manifest.csv")
    columns = ["id", "audio", "text", "speaker", "split", "start", "end"]
    pd.DataFrame(rows, columns=columns).to_csv(path, index=False)
    return fold.replace(corpus=path, folds=0, lexicon=fold.data.corpus.lexicon)


@app.command()
def pauses(params: Path, assignments: Assignments = None) -> None:
    """Errors when the held-out speech is padded or gated."""
    report_spoilt(folds_of(params, assignments), list(CONDITIONS))


@app.command()
def channels(params: Path, assignments: Assignments = None) -> None:
    """Errors when it comes by telephone, in noise or in a room."""
    report_spoilt(folds_of(params, assignments), ["clean", *CHANNELS])


def report_spoilt(folds: Sequence[Experiment], conditions: Sequence[str]) -> None:
    first, hybrid = Counter(), Counter()
    for fold in folds:
        recogniser, tested = Recogniser.of(fold), fold.utterances("test")
        recogniser = replace(recogniser, mean_cepstra=None)  # so that no band is refused
        for condition in conditions:
            heard = recogniser.transcribe(spoilt(tested, condition))
            for errors, decided in ((first, "first_pass"), (hybrid, "hybrid")):
                words = {each.utterance.id: getattr(each, decided).words for each in heard}
                errors[condition] += score(tested, words, recogniser.rule.same).errors
    print_header("Condition", "First pass", "Hybrid")
    for condition in conditions:
        print_row(condition, first[condition], hybrid[condition])


@app.command()
def padded_training(params: Path, assignments: Assignments = None) -> None:
    """The first fold's errors on clean speech when its training speech is spoilt."""
    fold = folds_of(params, assignments)[0]
    print_header("Training speech", "First pass", "Hybrid")
    for condition in ("clean", "zeros", "room_noise", "gate"):
        trained = retrained(fold, train=spoilt(fold.utterances("train"), condition))
        print_row(condition, trained.score("hmm").errors, trained.score("hybrid").errors)


@app.command()
def swapped(params: Path, assignments: Assignments = None) -> None:
    """How many utterances are named when a tenth of the transcripts change places."""
    random, counts = np.random.default_rng(0), Counter()

    def shuffled(utterances: Sequence[Utterance]) -> list[Utterance]:
        chosen = random.permutation(len(utterances))[: len(utterances) // 10]
        source = dict(zip(chosen, np.roll(chosen, 1), strict=True))
        return [
            replace(u, words=utterances[source.get(n, n)].words) for n, u in enumerate(utterances)
        ]

    for fold in folds_of(params, assignments):
        sets = {split: shuffled(fold.utterances(split)) for split in ("train", "dev", "test")}
        trained = retrained(fold, **sets)
        aligned = Recogniser.of(trained).align(sets["test"], on_problem=lambda _: None)
        fits = {u.id: bool(alignment and alignment.fits) for u, alignment in aligned}
        for split in ("train", "dev"):
            pairs = zip(
                trained.utterances(split),
                trained.first_pass.aligned(split)[1].utterances,
                strict=True,
            )
            fits |= {u.id: alignment is not None for u, alignment in pairs}
        for split, utterances in sets.items():
            for given, true in zip(utterances, fold.utterances(split), strict=True):
                if given.id in fits:
                    counts[split, given.words != true.words, fits[given.id]] += 1
    print_header("Set", "Swapped and named", "Others named")
    for split in ("train", "dev", "test"):
        named = [(counts[split, wrong, False], counts[split, wrong, True]) for wrong in (1, 0)]
        print_row(split, *(f"{yes} of {yes + no}" for yes, no in named))


@app.command()
def long(params: Path, assignments: Assignments = None) -> None:
    """Errors after training on the same speech as clips and as recordings of three minutes."""
    errors = np.zeros((2, 2), int)
    for fold in folds_of(params, assignments):
        clips = sorted(fold.utterances("train"), key=lambda u: u.speaker)
        samples = list(map(samples_of, clips))
        files = np.cumsum(list(map(len, samples))) // (LONG_SECONDS * RATE)
        joined = []
        for file in np.unique(files):
            members = np.flatnonzero(files == file)
            words = tuple(word for n in members for word in clips[n].words)
            whole = Utterance(f"long{file}", Path(), words, f"long{file}")
            joined.append(rewritten(whole, np.concatenate([samples[n] for n in members])))
        for row, trained in zip(errors, (fold, retrained(fold, train=joined)), strict=True):
            row += trained.score("hmm").errors, trained.score("hybrid").errors
    print_header("Trained on", "First pass", "Hybrid")
    for name, row in zip(("clips", "three-minute recordings"), errors, strict=True):
        print_row(name, *row)


if __name__ == "__main__":
    app()

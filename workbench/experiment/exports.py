"""Results in other tools' formats."""

import filecmp
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from workbench.corpora.problems import measure
from workbench.errors import InputError
from workbench.formats.ctm import write_ctm
from workbench.formats.slf import write_slf
from workbench.formats.textgrid import write_textgrid
from workbench.formats.transcripts import write_trn
from workbench.hmm.fit import Alignment
from workbench.records.corpus import Utterance
from workbench.records.hypothesis import FRAME_SECONDS, Interval
from workbench.segmental.decision import Decision

if TYPE_CHECKING:
    from workbench.experiment.experiment import Experiment

Heard = Sequence[tuple[Utterance, Decision]]


def export(
    experiment: "Experiment", kind: str, folder: Path, system: str = "hybrid", split: str = "test"
) -> None:
    """Write ``ctm``, ``textgrid``, ``trn``, ``slf`` or ``libsvm`` files into a folder.

    For the training set, a system's output is the forced alignment.
    """
    folds = experiment.folds() if split == "test" else [experiment]
    if kind == "libsvm":
        _write_segments(experiment, folder)
    elif kind == "slf":
        if split == "train" or not experiment.has_lattices(split):
            raise InputError(f"This run has no lattices for its {split} set.")
        for fold in folds:
            for u, own in zip(fold.recordings(split), fold.decoded(split).lattices, strict=True):
                write_slf(folder / f"{u.id}.slf", own, fold.phones, u.id)
    elif kind == "trn":
        write_reference(folder / "reference.trn", experiment, split)
        write_trn(folder / f"{system}.trn", experiment.hypotheses(system, split))
    else:
        heard = [pair for fold in folds for pair in _heard(fold, system, split)]
        write_times(heard, experiment.phones, kind, folder)


def write_reference(path: Path, experiment: "Experiment", split: str = "test") -> None:
    """Write a trn file against which ``workbench score`` counts as the experiment does."""
    vocabulary = {word for fold in experiment.folds() for word in fold.lexicon().words}
    if experiment.imports_lists:
        vocabulary.update(*(fold.list_words(split) for fold in experiment.folds()))
    said = {utterance.id: utterance.words for utterance in experiment.references(split)}
    write_trn(path, said, vocabulary, experiment.same_words)


def write_times(heard: Heard, phones: tuple[str, ...], kind: str, folder: Path) -> None:
    """Write ``words.ctm`` and ``phones.ctm``, or a ``textgrid`` for each utterance."""
    if kind == "ctm":
        write_ctm(folder / "words.ctm", {u.id: word_rows(own) for u, own in heard})
        write_ctm(folder / "phones.ctm", {u.id: d.best.phone_intervals(phones) for u, d in heard})
        return
    for utterance, own in heard:
        tiers = {"words": word_times(own), "phones": own.best.phone_intervals(phones)}
        if isinstance(own.best, Alignment):
            fits = zip(tiers["words"], own.best.word_fits, strict=True)
            tiers["fit"] = [word._replace(label=f"{fit:.2f}") for word, fit in fits]
        seconds = max(measure(utterance).seconds, FRAME_SECONDS)
        write_textgrid(folder / f"{utterance.id}.TextGrid", tiers, seconds, utterance.start)


def word_times(decision: Decision) -> list[Interval]:
    """The best path's times. Words that consensus put in share the time of those they displace."""
    known, last = decision.best.word_intervals(), decision.best.ends.max(initial=0) * FRAME_SECONDS
    matcher = SequenceMatcher(None, [word.label for word in known], decision.words, autojunk=False)
    timed: list[Interval] = []
    for _, a, b, c, d in matcher.get_opcodes():
        words, spans = decision.words[c:d], [word[1:] for word in known[a:b]]
        if words and len(words) != len(spans):
            gap = (timed[-1].end if timed else 0.0, known[b].start if known[b:] else last)
            start, end = (spans[0][0], spans[-1][1]) if spans else gap
            if end <= start and timed:
                words, start = (timed[-1].label, *words), timed.pop().start
            spans = list(pairwise(np.linspace(start, end, len(words) + 1).round(3).tolist()))
        timed += [Interval(word, *span) for word, span in zip(words, spans, strict=False)]
    return timed


def word_rows(decision: Decision) -> list[tuple]:
    """Each word's label, start and end, then its confidence if it has one."""
    confidences = decision.confidences or ()
    return [(*word, *confidences[i : i + 1]) for i, word in enumerate(word_times(decision))]


@contextmanager
def adding_to(folder: Path, overwrite: bool) -> Iterator[Path]:
    """A scratch folder whose files then move into this one, unless any would replace another."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"--out {folder} is a file. Name a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".draft-") as scratch:
        yield Path(scratch)
        places = {draft: folder / draft.name for draft in sorted(Path(scratch).iterdir())}
        taken = [p for d, p in places.items() if p.exists() and not filecmp.cmp(d, p, False)]
        if taken and not overwrite:
            raise InputError(
                f"{len(taken)} file(s) would be replaced, such as {taken[0]}, so nothing was"
                " written. Choose another --out, or add --overwrite."
            )
        for draft, place in places.items():
            draft.replace(place)


def _heard(experiment: "Experiment", system: str, split: str) -> Heard:
    utterances = experiment.recordings(split)
    if split != "train":
        return list(zip(utterances, experiment.decisions(system, split), strict=True))
    aligned = zip(utterances, experiment.alignments(split), strict=True)
    return [(utterance, Decision(own.words, own)) for utterance, own in aligned if own]


def _write_segments(experiment: "Experiment", folder: Path) -> None:
    from sklearn.datasets import dump_svmlight_file

    for part in ("train", "dev"):
        segments, path = experiment.segments(part), str(folder / f"{part}.libsvm")
        dump_svmlight_file(segments.rows, segments.phones, path, zero_based=False)
    names = "".join(f"{number} {name}\n" for number, name in enumerate(experiment.phones))
    (folder / "phones.txt").write_bytes(names.encode())

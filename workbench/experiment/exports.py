"""Results in other tools' formats."""

import filecmp
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path

import numpy as np
lazy import pandas as pd
lazy from sklearn.datasets import dump_svmlight_file

from workbench.corpora.problems import duration
from workbench.errors import InputError
from workbench.formats.ctm import write_ctm
from workbench.formats.slf import write_slf
from workbench.formats.tables import write_table
from workbench.formats.textgrid import write_textgrid
from workbench.formats.transcripts import write_trn
from workbench.hmm.fit import Alignment
from workbench.records.corpus import Utterance
from workbench.records.hypothesis import FRAME_SECONDS, Interval
from workbench.segmental.decision import Decision
lazy from workbench.experiment.experiment import Experiment

Heard = Sequence[tuple[Utterance, Decision]]


def export(
    experiment: Experiment, kind: str, folder: Path, system: str = "hybrid", split: str = "test"
) -> None:
    """Write ``ctm``, ``textgrid``, ``trn``, ``slf``, ``nbest`` or ``libsvm`` files into a folder.

    For the training set, a system's output is the forced alignment.
    """
    folds = experiment.folds() if split == "test" else [experiment]
    if kind == "libsvm":
        _write_segments(experiment, folder)
    elif kind == "slf":
        for fold in folds:
            found = fold.first_pass.alternatives(split) if split != "train" else None
            if not found or not found.lattices:
                raise InputError(f"This run has no lattices for its {split} set.")
            for u, lattice in zip(fold.utterances(split), found.lattices, strict=True):
                write_slf(folder / f"{u.id}.slf", lattice, fold.phones, u.id)
    elif kind == "nbest":
        _write_lists(folds, split, folder)
    elif kind == "trn":
        write_reference(folder / "reference.trn", experiment, split)
        write_trn(folder / f"{system}.trn", experiment.hypotheses(system, split))
    else:
        phones = tuple(dict.fromkeys(name for fold in folds for name in fold.phones))
        heard = [pair for fold in folds for pair in _heard(fold, system, split, phones)]
        write_times(heard, phones, kind, folder)


def write_reference(path: Path, experiment: Experiment, split: str = "test") -> None:
    """Write a trn file against which ``workbench score`` counts as the experiment does."""
    vocabulary = {word for fold in experiment.folds() for word in fold.lexicon().words}
    first_pass = experiment.first_pass
    if first_pass.is_imported and split in first_pass.splits:
        given = first_pass.alternatives(split)
        vocabulary.update(*(lattice.words for lattice in given.lattices or ()))
        vocabulary.update(*(entry.words for entries in given.lists or () for entry in entries))
    said = {u.id: u.words for fold in experiment.folds() for u in fold.utterances(split)}
    write_trn(path, said, vocabulary, first_pass.same_words)


def write_times(heard: Heard, phones: tuple[str, ...], kind: str, folder: Path) -> None:
    """Write ``words.ctm`` and ``phones.ctm``, or a ``textgrid`` for each utterance."""
    if kind == "ctm":
        write_ctm(folder / "words.ctm", {u.id: word_rows(decision) for u, decision in heard})
        write_ctm(folder / "phones.ctm", {u.id: d.best.phone_intervals(phones) for u, d in heard})
        return
    for utterance, decision in heard:
        tiers = {"words": word_times(decision), "phones": decision.best.phone_intervals(phones)}
        if isinstance(decision.best, Alignment):
            fits = zip(tiers["words"], decision.best.word_fits, strict=True)
            tiers["fit"] = [word._replace(label=f"{fit:.2f}") for word, fit in fits]
        seconds = max(duration(utterance), FRAME_SECONDS)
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


def _heard(experiment: Experiment, system: str, split: str, phones: tuple[str, ...]) -> Heard:
    """With phones numbered as in ``phones``, since each fold has a phone set of its decision."""
    if split == "train":
        paths = experiment.first_pass.aligned(split)[1].utterances
        decisions = [Decision(path.words, path) if path else None for path in paths]
    else:
        decisions = list(experiment.decisions(system, split))
    numbers, heard = np.array([phones.index(name) for name in experiment.phones]), []
    for utterance, decision in zip(experiment.utterances(split), decisions, strict=True):
        if decision:
            segments = np.column_stack(
                [numbers[decision.best.phones], decision.best.segments[:, 1:]]
            )
            heard.append(
                (utterance, replace(decision, best=replace(decision.best, segments=segments)))
            )
    return heard


def _write_lists(folds: Sequence[Experiment], split: str, folder: Path) -> None:
    if split == "train":
        raise InputError("The training set has no N-best lists. Use --split dev or test.")
    if folds[0].parameters.add_reference:
        raise InputError(
            "Lists are exported as the first pass made them. Run without add_reference."
        )
    tables, weights = [], []
    for number, fold in enumerate(folds, start=1):
        lists, scores = fold.first_pass.n_best(split).lists(), fold.second_pass.list_scores(split)
        rows = [
            (number, u.id, u.speaker, rank, " ".join(hypothesis.words))
            for u, entries in zip(fold.utterances(split), lists, strict=True)
            for rank, hypothesis in enumerate(entries, start=1)
        ]
        hybrid = fold.combination("hybrid")
        columns = {"errors": fold.first_pass.list_errors(split), "language": scores.language}
        columns |= {_score_name(name): scores.column(name, hybrid) for name in scores.columns}
        # With tune_on_test, each speaker has weights of their own.
        for system in () if fold.parameters.tune_on_test else ("hmm", "hybrid"):
            combination = fold.combination(system)
            columns[f"{system}_total"] = scores.totals(combination)
            used = (pair for pair in combination.weights.items() if pair[0] in scores.columns)
            weights += [(number, system, _score_name(name), weight) for name, weight in used]
        names = ["fold", "utterance", "speaker", "rank", "words"]
        tables.append(pd.DataFrame(rows, columns=names).assign(**columns))
    write_table(folder / "nbest.csv", pd.concat(tables).round(6))
    write_table(
        folder / "weights.csv", pd.DataFrame(weights, columns=["fold", "system", "score", "weight"])
    )


def _score_name(weight: str) -> str:
    names = {"acoustic_scale": "acoustic", "word_penalty": "word_count"}
    return names.get(weight, f"{weight.removesuffix('_weight')}_score")


def _write_segments(experiment: Experiment, folder: Path) -> None:
    for part in ("train", "dev"):
        segments, path = experiment.segments(part), str(folder / f"{part}.libsvm")
        dump_svmlight_file(segments.rows, segments.phones, path, zero_based=False)
    names = "".join(f"{number} {name}\n" for number, name in enumerate(experiment.phones))
    (folder / "phones.txt").write_bytes(names.encode())


def dev_segments(experiment: Experiment) -> pd.DataFrame:
    """Each aligned dev segment, as its own phone's classifier sees it and then as all do."""
    segments, utterances = experiment.segments("dev"), experiment.utterances("dev")
    distances, posteriors = experiment.distances("dev"), experiment.posteriors("dev")
    names, truth = np.array(experiment.phones), (np.arange(len(segments)), segments.phones)
    columns = {
        "utterance": [utterances[i].id for i in segments.utterances],
        "speaker": [utterances[i].speaker for i in segments.utterances],
        "start": segments.starts * FRAME_SECONDS,
        "end": segments.ends * FRAME_SECONDS,
        "phone": names[segments.phones],
        "distance": distances[truth],
        "posterior": posteriors[truth],
        "predicted": names[posteriors.argmax(axis=1)],
        **{f"distance_{name}": column for name, column in zip(names, distances.T, strict=True)},
        **{f"posterior_{name}": column for name, column in zip(names, posteriors.T, strict=True)},
    }
    return pd.DataFrame(columns).round(6)

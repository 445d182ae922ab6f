"""Phone classification, and which phones are taken for which."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
lazy import pandas as pd

from workbench.corpora.pronunciations import PHONES, pronounce
from workbench.errors import InputError
from workbench.experiment.experiment import Experiment
from workbench.experiment.given_phones import given_phones
from workbench.formats.tables import write_table
from workbench.scoring.confusions import Pair
from workbench.scoring.edits import align_words
from workbench.scoring.wer import Score
from workbench.segmental.pool import log_posteriors

GAP = "(none)"


@dataclass(frozen=True, eq=False)
class Classification:
    """Each segment's true phone and its classifiers' choice, both as they are scored."""

    pairs: list[Pair]
    score: Score
    """With segments for words, so that its ``wer`` is the share that is wrong."""

    def summary(self) -> dict[str, Any]:
        score = self.score
        return {
            "accuracy": 100 - score.wer,
            "interval": score.interval and [max(0.0, 100 - end) for end in score.interval[::-1]],
            "correct": score.total_words - score.errors,
            "segments": score.total_words,
        }


def classify(experiment: Experiment, split: str = "test") -> Classification:
    """Name each segment of a held-out set by its largest posterior, over all folds.

    Test segments are the given ones. With no given times, dev's come from forced alignment.
    """
    pairs, rows = list[Pair](), []
    for fold in experiment.folds():
        owners, truths, choices = _classified(fold, split)
        found = [_as_scored(pair, fold) for pair in zip(truths, choices, strict=True)]
        utterances, wrong = fold.utterances(split), [said != heard for said, heard in found]
        counts = (np.bincount(owners, weights, len(utterances)) for weights in (None, wrong))
        rows += [(u.id, u.speaker, *each) for u, *each in zip(utterances, *counts, strict=True)]
        pairs += found
    ids, speakers, segments, errors = zip(*rows, strict=True)
    substitutions = np.outer(errors, [1, 0, 0]).astype(np.int64)
    return Classification(pairs, Score(ids, speakers, np.array(segments), substitutions))


def recognised_pairs(
    experiment: Experiment, system: str = "hybrid", split: str = "test"
) -> list[Pair]:
    """What was said beside what was recognised, as the error rate pairs them."""
    return [
        _as_scored(pair, fold)
        for fold in experiment.folds()
        for u, decision in zip(fold.utterances(split), fold.decisions(system, split), strict=True)
        for pair in align_words(u.words, decision.words, fold.first_pass.same_words)
    ]


def confusion_matrix(pairs: Iterable[Pair]) -> pd.DataFrame:
    """Counts, with a row for each true phone. ``GAP`` stands opposite a deletion or insertion."""
    table = pd.DataFrame(list(pairs), columns=["true phone", "chosen"]).fillna(GAP)
    names = sorted(set(table.to_numpy().ravel()), key=lambda name: (name == GAP, name))
    counts = pd.crosstab(table["true phone"], table["chosen"])
    return counts.reindex(names, columns=names, fill_value=0)


def write_confusions(folder: Path, experiment: Experiment) -> None:
    tasks = {"recognition": recognised_pairs(experiment)}
    if experiment.data.phone_times("test"):
        tasks["classification"] = classify(experiment).pairs
    folder.mkdir()
    for task, pairs in tasks.items():
        write_table(folder / f"{task}.csv", confusion_matrix(pairs).reset_index())


def _classified(fold: Experiment, split: str) -> tuple[np.ndarray, list[str], list[str]]:
    """Each segment's utterance, true phone and chosen phone."""
    first_pass, names = fold.first_pass, fold.phones
    if split == "dev":
        speech, aligned = first_pass.aligned(split)
    elif times := fold.data.phone_times(split):
        # The test set may have phones that training lacks.
        lexicon = pronounce({word for u in fold.utterances(split) for word in u.words}, PHONES)
        speech, names = first_pass.alternatives(split).speech, lexicon.phones
        aligned = given_phones(speech, times, lexicon)
    else:
        raise InputError("Classifying the test set needs units=phones, and labels with times.")
    refit = first_pass.refits(split)
    segments = fold.second_pass.examples(refit=refit).describing(speech, aligned)
    distances = segments.distances(fold.second_pass.classifiers(refit=refit))
    chosen, table = log_posteriors(distances, fold.sigmoids()).argmax(axis=1), segments.table()
    return table.utterances, [names[n] for n in table.phones], [fold.phones[n] for n in chosen]


def _as_scored(pair: Pair, experiment: Experiment) -> Pair:
    said, heard = (phone and experiment.data.scored_as.get(phone, phone) for phone in pair)
    return said, heard

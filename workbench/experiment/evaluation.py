"""Counting a system's errors on a held-out set."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.experiment.stages import stage
from workbench.records.corpus import Words
from workbench.records.speech import HeldOutSet
from workbench.scoring.wer import Score, score


@stage("counting errors")
def score_words(held_out: HeldOutSet, heard: Sequence[Words], same: dict[str, str]) -> Score:
    utterances = held_out.speech.utterances
    said = [replace(u, words=w) for u, w in zip(utterances, held_out.references, strict=True)]
    return score(said, {u.id: words for u, words in zip(utterances, heard, strict=True)}, same)


def pooled(scores: Sequence[Score]) -> Score:
    """Several folds' errors as one set's."""
    return Score(
        sum((fold.ids for fold in scores), ()),
        sum((fold.speakers for fold in scores), ()),
        np.concatenate([fold.words for fold in scores]),
        np.concatenate([fold.counts for fold in scores]),
    )

"""The second pass: a list of scorers and their weights, and the stages that fit and apply them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.experiment.first_pass import Alternatives, NBest
from workbench.experiment.plug_ins import PlugIn
from workbench.experiment.stages import stage
from workbench.hmm.alignment import Aligned
from workbench.records.corpus import Words
from workbench.records.lattice import Lattice
from workbench.records.speech import Speech, TrainingSet
from workbench.search.decoder import Weights
from workbench.segmental.candidates import Candidates, Lists
from workbench.segmental.combination import Column, Combination, Prior, Scores, fit_combination
from workbench.segmental.decision import Decision, Rule
from workbench.segmental.durations import Durations
from workbench.segmental.frame_scores import FrameScores
from workbench.segmental.lattice_errors import LatticeErrors
from workbench.segmental.scorer import OwnScorer, Scorer, priors_of
from workbench.segmental.word_classes import WordClasses

SCORERS: tuple[Any, ...] = (FrameScores, Durations, WordClasses)
"""The kinds beside the classifiers. Each is a ``Scorer`` with ``Settings`` and ``fit``.

One that is slow to fit has ``refit`` too.
"""


@dataclass(frozen=True, eq=False)
class SecondPass:
    """Rescores a first pass's N-best lists, or with ``whole_lattices`` its lattices."""

    scorers: tuple[Scorer, ...]
    combination: Combination
    whole_lattices: bool

    @stage("rescoring")
    def decide(self, alternatives: Alternatives, rule: Rule, weights: Weights) -> list[Decision]:
        """``weights`` are the first pass's, by which lists are drawn and lattices thinned."""
        if self.whole_lattices:
            lattices, scores = score_lattices(self.scorers, alternatives, weights)
            return rule.on_lattices(lattices, scores.by_utterance(self.combination))
        n_best = alternatives.n_best(weights, rule.n_best, rule.same)
        scores = score_lists(self.scorers, n_best)
        return rule.on_lists(n_best.lists(), scores.by_utterance(self.combination))


@stage("training the scorers")
def fit_scorer(kind: Any, training: TrainingSet, aligned: Aligned, settings: tuple) -> Scorer:
    """``kind`` is one of the ``SCORERS`` or a user's. The speech has the first pass's stream."""
    if isinstance(kind, PlugIn):
        return OwnScorer.fit(kind.name, kind.value, training.speech, aligned.utterances)
    return kind.fit(training, aligned, settings)


@stage("training the scorers")
def refit_scorer(earlier: Any, training: TrainingSet, aligned: Aligned, settings: tuple) -> Scorer:
    return earlier.refit(training, aligned, settings)


@stage("rescoring")
def score_lists(scorers: Sequence[Scorer], n_best: NBest) -> Scores:
    """Every score of every hypothesis."""
    return _scored(scorers, n_best.source.speech, _list_candidates(n_best.lists()))


@stage("rescoring", stored=False)
def score_lattices(
    scorers: Sequence[Scorer], alternatives: Alternatives, weights: Weights
) -> tuple[Sequence[Lattice], Scores]:
    """The lattices, thinned, and every score of their arcs."""
    lattices = alternatives.thinned(weights)
    return lattices, _scored(scorers, alternatives.speech, _lattice_candidates(lattices, weights))


@stage("tuning the weights")
def tune_second_pass(
    scores: Scores,
    errors: np.ndarray,
    priors: dict[str, Prior],
    first_pass: Weights,
    fixed: dict[str, float],
) -> Combination:
    return fit_combination(scores, errors, priors, first_pass, fixed)


@stage("tuning the weights")
def tune_on_lattices(
    scorers: Sequence[Scorer],
    dev: Alternatives,
    references: Sequence[Words],
    same: dict[str, str],
    first_pass: Weights,
    fixed: dict[str, float],
) -> Combination:
    """Weights that suit a list let a lattice's far stranger paths win, so these are its own."""
    lattices, scores = score_lattices(scorers, dev, first_pass)
    errors = LatticeErrors(lattices, references, same)
    return fit_combination(scores, errors, priors_of(scorers, first_pass), first_pass, fixed)


def _scored(scorers: Sequence[Scorer], speech: Speech, candidates: Candidates) -> Scores:
    columns = {f"{each.name}_weight": _column(each, speech, candidates) for each in scorers}
    return candidates.first_pass.with_columns(columns)


@stage("rescoring")
def _column(scorer: Scorer, speech: Speech, candidates: Candidates) -> Column:
    return scorer.score(speech, candidates)


@stage("rescoring", stored=False)
def _list_candidates(lists: Lists) -> Candidates:
    return Candidates.of_lists(lists)


@stage("rescoring", stored=False)
def _lattice_candidates(lattices: Sequence[Lattice], weights: Weights) -> Candidates:
    return Candidates.of_lattices(lattices, weights)

"""What a second-pass scorer is, and how a user's own is made into one."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from workbench.errors import InputError
from workbench.records.hypothesis import Hypothesis
from workbench.records.speech import Speech
from workbench.search.decoder import Weights
from workbench.segmental.candidates import Candidates
from workbench.segmental.combination import Column, Prior


class Scorer(Protocol):
    """A fitted model that judges hypotheses. Its weight is called ``NAME_weight``."""

    @property
    def name(self) -> str: ...

    def prior(self, acoustic_scale: float) -> Prior:
        """Where its weight starts, beside a first pass with this scale."""

    def score(self, speech: Speech, candidates: Candidates) -> Column:
        """A number for each candidate, shape (candidates,). Higher is better."""


def priors_of(scorers: Sequence[Scorer], first_pass: Weights) -> dict[str, Prior]:
    """By the names of the scorers' weights."""
    return {f"{scorer.name}_weight": scorer.prior(first_pass.acoustic_scale) for scorer in scorers}


@dataclass(frozen=True, eq=False)
class OwnScorer:
    """A user's object with ``score``, and perhaps ``fit``, a ``name`` and a starting ``weight``."""

    name: str
    weight: float
    fitted: Any

    @classmethod
    def fit(
        cls, name: str, given: Any, speech: Speech, alignments: Sequence[Hypothesis | None]
    ) -> OwnScorer:
        """Fit a copy, or an instance if a class was given."""
        scorer = given() if isinstance(given, type) else copy.deepcopy(given)
        if not hasattr(scorer, "score"):
            raise InputError(f"scorers: {name} needs a method score(speech, candidates).")
        if hasattr(scorer, "fit"):
            scorer.fit(speech, alignments)
        return cls(str(getattr(scorer, "name", name)), float(getattr(scorer, "weight", 0)), scorer)

    def prior(self, acoustic_scale: float) -> Prior:
        return Prior(self.weight, None)

    def score(self, speech: Speech, candidates: Candidates) -> np.ndarray:
        scores = np.array(self.fitted.score(speech, candidates), np.float64)
        if scores.shape != (len(candidates),) or not np.isfinite(scores).all():
            raise InputError(
                f"scorers: {self.name} must give {len(candidates):,} finite numbers, one for each"
                f" candidate, and gave shape {scores.shape}. candidates.total adds up by phone."
            )
        return scores

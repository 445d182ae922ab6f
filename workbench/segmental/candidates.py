"""What scorers judge: the hypotheses of N-best lists, or the arcs of lattices."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.errors import InputError
from workbench.records.hypothesis import Hypothesis
from workbench.records.lattice import NULL, Lattice
from workbench.search.decoder import Weights
from workbench.search.paths import best_path, hypothesis_of
from workbench.segmental.combination import Scores
from workbench.segmental.places import PlacedPhones

Lists = Sequence[Sequence[Hypothesis]]


@dataclass(frozen=True, eq=False)
class Candidates:
    """A set's hypotheses or arcs, end to end. A scorer gives each a number.

    Attributes
    ----------
    phones : PlacedPhones
        Every timed phone of every candidate, as arrays of shape (phones,).
    best : PlacedPhones
        The same for the first pass's best path through each utterance.
    first_pass : Scores
        Each candidate's acoustic and language scores and its number of words.
    """

    phones: PlacedPhones
    best: PlacedPhones
    first_pass: Scores
    _owners: np.ndarray
    _lists: Lists | None

    @classmethod
    def of_lists(cls, lists: Lists) -> Candidates:
        sizes = [len(hypothesis.segments) for entries in lists for hypothesis in entries]
        best = PlacedPhones.of_lists([entries[:1] for entries in lists])
        owners = np.arange(len(sizes)).repeat(sizes)
        return cls(PlacedPhones.of_lists(lists), best, Scores.of_lists(lists), owners, lists)

    @classmethod
    def of_lattices(cls, lattices: Sequence[Lattice], weights: Weights) -> Candidates:
        paths = [[hypothesis_of(each, best_path(each, weights.of_arcs(each)))] for each in lattices]
        timed = np.flatnonzero(np.concatenate([lattice.phone for lattice in lattices]) != NULL)
        phones, best = PlacedPhones.of_lattices(lattices), PlacedPhones.of_lists(paths)
        return cls(phones, best, Scores.of_lattices(lattices), timed, None)

    def __len__(self) -> int:
        return len(self.first_pass.language)

    @property
    def lists(self) -> Lists:
        """Each utterance's hypotheses, for a scorer that needs whole word strings."""
        if self._lists is None:
            raise InputError("A scorer of whole hypotheses needs rescoring=list.")
        return self._lists

    def total(self, by_phone: np.ndarray) -> np.ndarray:
        """Add up a score for each of ``phones`` into one for each candidate."""
        return np.bincount(self._owners, by_phone, len(self))

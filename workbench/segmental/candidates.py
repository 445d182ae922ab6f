"""What scorers judge: the hypotheses of N-best lists, or the arcs of lattices."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.arrays import offsets_of
from workbench.errors import InputError
from workbench.records.hypothesis import Hypothesis
from workbench.records.lattice import NULL, Lattice
from workbench.search.decoder import Weights
from workbench.search.paths import best_path, hypothesis_of, prune
from workbench.segmental.combination import Scores
from workbench.segmental.places import PlacedPhones

Lists = Sequence[Sequence[Hypothesis]]

_RESCORED_ARCS_PER_FRAME = 4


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
    def of_lists(cls, lists: Lists) -> "Candidates":
        sizes = [len(hypothesis.segments) for entries in lists for hypothesis in entries]
        best = PlacedPhones.of_lists([entries[:1] for entries in lists])
        owners = np.arange(len(sizes)).repeat(sizes)
        return cls(PlacedPhones.of_lists(lists), best, Scores.of_lists(lists), owners, lists)

    @classmethod
    def of_lattices(
        cls, lattices: Sequence[Lattice], weights: Weights
    ) -> tuple[list[Lattice], "Candidates"]:
        """Thin out the densest lattices. Returns them, and the arcs that are left."""
        kept, paths = [], []
        for lattice in lattices:
            most = _RESCORED_ARCS_PER_FRAME * int(lattice.times[-1])
            thinned, scores = prune(lattice, weights.of_arcs(lattice), most_arcs=most)
            kept.append(thinned)
            paths.append([hypothesis_of(thinned, best_path(thinned, scores))])
        phone, word, acoustic, language = (
            np.concatenate([getattr(lattice, field) for lattice in kept])
            for field in ("phone", "word", "acoustic", "language")
        )
        columns: dict = {"acoustic_scale": acoustic, "word_penalty": word != NULL}
        known = Scores(language, columns, offsets_of(np.array([len(lattice) for lattice in kept])))
        phones, best = PlacedPhones.of_lattices(kept), PlacedPhones.of_lists(paths)
        return kept, cls(phones, best, known, np.flatnonzero(phone != NULL), None)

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

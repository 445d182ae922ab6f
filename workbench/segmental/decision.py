"""From weighted scores to the words that a system reports."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.parallel import parallel_map
from workbench.records.corpus import Words
from workbench.records.hypothesis import Hypothesis
from workbench.records.lattice import Lattice
from workbench.search.consensus import consensus
from workbench.search.decoder import Weights
from workbench.search.paths import best_path, hypothesis_of, lattice_of, n_best
from workbench.segmental.candidates import Lists


@dataclass(frozen=True, eq=False)
class Decision:
    """What a system makes of one utterance."""

    words: Words
    best: Hypothesis
    """The best single path. Consensus decoding may report other words."""
    confidences: tuple[float, ...] | None = None
    """Each word's posterior probability, if consensus decoding gave it."""


@dataclass(frozen=True)
class Rule:
    """How lists are drawn from lattices, and how a winner is picked."""

    n_best: int
    same: dict[str, str]
    """Words that count as one."""
    consensus: bool

    def lists(self, lattices: Sequence[Lattice], weights: Weights) -> list[list[Hypothesis]]:
        n, same = self.n_best, self.same
        return parallel_map(
            lambda lattice: n_best(lattice, weights.of_arcs(lattice), n, same), lattices
        )

    def on_lists(self, lists: Lists, scores: Sequence[np.ndarray]) -> list[Decision]:
        decisions = []
        for entries, totals in zip(lists, scores, strict=True):
            lattice, arc_scores = None, totals
            if self.consensus:
                lattice, firsts = lattice_of(entries)
                arc_scores = np.bincount(firsts, totals, len(lattice))
            decisions.append(self._decide(entries[int(totals.argmax())], lattice, arc_scores))
        return decisions

    def on_lattices(
        self, lattices: Sequence[Lattice], scores: Sequence[np.ndarray]
    ) -> list[Decision]:
        return [
            self._decide(hypothesis_of(lattice, best_path(lattice, arcs)), lattice, arcs)
            for lattice, arcs in zip(lattices, scores, strict=True)
        ]

    def _decide(self, best: Hypothesis, lattice: Lattice | None, scores: np.ndarray) -> Decision:
        if lattice is None or not self.consensus:
            return Decision(best.words, best)
        agreed = consensus(lattice.merging(self.same), scores)
        return Decision(agreed.words, best, agreed.confidences)

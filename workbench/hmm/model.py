"""The acoustic model: which states a phone has in its context, and how they score frames."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from workbench.arrays import ranges
from workbench.records.frames import Activity, Frames
from workbench.records.hypothesis import Hypothesis
from workbench.records.lattice import Lattice
from workbench.records.lexicon import SILENCE
from workbench.search.decoder import STATES
from workbench.search.graph import Graph


class FrameScorer(Protocol):
    def log_likelihoods(self, values: np.ndarray, states: np.ndarray | None = None) -> np.ndarray:
        """(frames, states) for one utterance: all states, or the ones listed."""


@dataclass(frozen=True, eq=False)
class Tying:
    """The states of every phone in every context, seen in training or not."""

    table: np.ndarray
    """(left, phone, right, 3) uint16. The context axes have length 1 for monophones."""

    @classmethod
    def monophones(cls, phones: int) -> Tying:
        return cls(np.arange(STATES * phones, dtype=np.uint16).reshape(1, phones, 1, STATES))

    def __len__(self) -> int:
        return int(self.table.max()) + 1

    @property
    def uses_context(self) -> bool:
        return len(self.table) > 1

    @property
    def parents(self) -> np.ndarray:
        """The monophone state that each state is a kind of."""
        parents = np.empty(len(self), int)
        parents[self.table] = Tying.monophones(self.table.shape[1]).table
        return parents

    def states(self, left: np.ndarray, phone: np.ndarray, right: np.ndarray) -> np.ndarray:
        """(phones, 3) int32."""
        found = self.table[left, phone, right] if self.uses_context else self.table[0, phone, 0]
        return found.astype(np.int32)

    def of_arcs(self, arcs: Graph | Lattice) -> np.ndarray:
        """(arcs, 3). A null link is given silence's states."""
        return self.states(arcs.left, arcs.phone.clip(SILENCE), arcs.right)


@dataclass(frozen=True, eq=False)
class AcousticModel[Scorer: FrameScorer]:
    tying: Tying
    transitions: np.ndarray
    """(states, 2): the log probabilities of staying and of leaving."""
    scorer: Scorer


@dataclass(frozen=True, eq=False)
class Labels:
    """A set's phones in context, with their states' times. They hold under any tying."""

    contexts: np.ndarray
    """(phones, 3): left neighbour, phone, right neighbour."""
    bounds: np.ndarray
    """(phones, 4): the boundaries of the three states, as rows of the set's frames."""
    skipped: np.ndarray | None = None
    """(frames,) bool: pauses and speech with no transcript, from which nothing is learnt."""

    @classmethod
    def of(
        cls,
        frames: Frames,
        alignments: Sequence[Hypothesis | None],
        bounds: Sequence[np.ndarray | None] | None = None,
    ) -> Labels:
        """From each utterance's phones. Without ``bounds``, states share a phone equally."""
        contexts, edges = [np.empty((0, 3), np.int32)], [np.empty((0, STATES + 1), np.int64)]
        for i, alignment in enumerate(alignments):
            if alignment is not None:
                contexts.append(contexts_of(alignment.phones))
                times = None if bounds is None else bounds[i]
                if times is None:
                    times = np.linspace(alignment.starts, alignment.ends, STATES + 1).T.round()
                edges.append(times.astype(np.int64) + frames.offsets[i])
        return cls(
            np.concatenate(contexts), np.concatenate(edges), frames.activity == Activity.PAUSE
        )

    def frame_states(self, tying: Tying) -> tuple[np.ndarray, np.ndarray]:
        """The rows of the labelled frames, and the state of each."""
        rows, visits = ranges(self.bounds[:, :-1].ravel(), np.diff(self.bounds).ravel())
        if self.skipped is not None:
            kept = ~self.skipped[rows]
            rows, visits = rows[kept], visits[kept]
        return rows, tying.states(*self.contexts.T).ravel()[visits]

    def without_silence(self) -> Labels:
        spoken = self.contexts[:, 1] != SILENCE
        return Labels(self.contexts[spoken], self.bounds[spoken], self.skipped)

    def transitions(self, tying: Tying) -> np.ndarray:
        """Transition probabilities from how long the states last."""
        states = tying.states(*self.contexts.T).ravel()
        visits = np.bincount(states, minlength=len(tying))
        durations = np.bincount(self.frame_states(tying)[1], minlength=len(tying))
        leaving = ((visits + 1) / (durations + 3)).clip(0.01, 0.9)
        return np.log(np.column_stack([1 - leaving, leaving]))


def contexts_of(phones: np.ndarray) -> np.ndarray:
    """(phones, 3): each phone between its neighbours, with silence beyond the ends."""
    contexts = np.full((len(phones), 3), SILENCE, np.int32)
    contexts[1:, 0], contexts[:, 1], contexts[:-1, 2] = phones[:-1], phones, phones[1:]
    return contexts

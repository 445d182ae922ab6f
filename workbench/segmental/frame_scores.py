"""An MLP's frame scores as a second opinion on timed phones."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.hmm.mlp import Network, train_network
from workbench.hmm.model import Labels, Tying, contexts_of
from workbench.parallel import parallel_map
from workbench.records.frames import Frames
from workbench.search.states import state_bounds
from workbench.segmental.places import PLACES, PlacedPhones

_FEWEST_SEGMENTS = 30  # a phone that is rarer in some place borrows from its commonest place


@dataclass(frozen=True, eq=False)
class FrameScores:
    """A network over the three states of each phone in each place in a word."""

    states: np.ndarray
    """(places, phones, 3)."""
    transitions: np.ndarray
    network: Network

    @classmethod
    def fit(
        cls,
        frames: Frames,
        aligned: PlacedPhones,
        labels: Labels,
        phones: int,
        *,
        width: int,
        epochs: float,
        seed: int,
    ) -> "FrameScores":
        """``aligned`` and ``labels`` hold the same phones."""
        counts = np.zeros((PLACES, phones), int)
        np.add.at(counts, (aligned.place, aligned.phone), 1)
        places = np.where(counts < _FEWEST_SEGMENTS, counts.argmax(0), np.arange(PLACES)[:, None])
        kinds, classes = np.unique(places * phones + np.arange(phones), return_inverse=True)
        classes, tying = classes.reshape(places.shape), Tying.monophones(len(kinds))
        labels = replace(labels, contexts=contexts_of(classes[aligned.place, aligned.phone]))
        network = train_network(
            frames, *labels.frame_states(tying),
            classes=len(tying), width=width, epochs=epochs, seed=seed,
        )  # fmt: skip
        return cls(tying.table[0, classes, 0], labels.transitions(tying), network)

    def scores(self, frames: Frames, phones: PlacedPhones) -> np.ndarray:
        """Each phone's scaled log likelihood, with its states placed as well as they can be."""

        def of_utterance(job: tuple[np.ndarray, slice]) -> np.ndarray:
            values, own = job
            if own.start == own.stop:
                return np.empty(0)
            states = self.states[phones.place[own], phones.phone[own]]
            scores = self.network.log_likelihoods(values)
            return state_bounds(
                phones.start[own], phones.end[own], states, scores, self.transitions
            )[1]

        jobs = zip(frames, phones.by_utterance(), strict=True)
        return np.concatenate(parallel_map(of_utterance, jobs, local=True))

"""An MLP's frame scores as a second opinion on timed phones."""

from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np

from workbench.hmm.alignment import Aligned
from workbench.hmm.mlp import Network, train_network
from workbench.hmm.model import Tying, contexts_of
from workbench.parallel import parallel_map
from workbench.records.speech import FIRST_PASS, Speech, TrainingSet
from workbench.search.decoder import STATES
from workbench.search.states import state_bounds
from workbench.segmental.candidates import Candidates
from workbench.segmental.combination import Prior
from workbench.segmental.places import PLACES, PlacedPhones

_FEWEST_SEGMENTS = 30  # a phone that is rarer in some place borrows from its commonest place
_REFIT_SHARE = 0.35  # of the epochs


@dataclass(frozen=True, eq=False)
class FrameScores:
    """A network over the three states of each phone in each place in a word."""

    name: ClassVar[str] = "mlp"

    class Settings(NamedTuple):
        mlp_width: int
        mlp_epochs: float
        seed: int

    states: np.ndarray
    """(places, phones, 3)."""
    transitions: np.ndarray
    network: Network

    @classmethod
    def fit(cls, training: TrainingSet, aligned: Aligned, settings: Settings) -> FrameScores:
        placed = PlacedPhones.of_alignments(aligned.utterances)
        phones = len(training.lexicon.phones)
        counts = np.zeros((PLACES, phones), int)
        np.add.at(counts, (placed.place, placed.phone), 1)
        places = np.where(counts < _FEWEST_SEGMENTS, counts.argmax(0), np.arange(PLACES)[:, None])
        classes = np.unique(places * phones + np.arange(phones), return_inverse=True)[1]
        return cls._trained(classes.reshape(places.shape), training, aligned, settings, None)

    def refit(self, training: TrainingSet, aligned: Aligned, settings: Settings) -> FrameScores:
        """Train a little further, on a set that holds the first one."""
        brief = settings._replace(mlp_epochs=_REFIT_SHARE * settings.mlp_epochs)
        return self._trained(self.states[..., 0] // STATES, training, aligned, brief, self.network)

    @classmethod
    def _trained(
        cls,
        classes: np.ndarray,
        training: TrainingSet,
        aligned: Aligned,
        settings: Settings,
        start: Network | None,
    ) -> FrameScores:
        """``classes`` is (places, phones)."""
        placed = PlacedPhones.of_alignments(aligned.utterances)
        tying = Tying.monophones(int(classes.max()) + 1)
        labels = replace(aligned.labels, contexts=contexts_of(classes[placed.place, placed.phone]))
        network = train_network(
            training.speech.frames(FIRST_PASS),
            *labels.frame_states(tying),
            classes=len(tying),
            width=settings.mlp_width,
            epochs=settings.mlp_epochs,
            seed=settings.seed + bool(start),
            start=start,
        )
        return cls(tying.table[0, classes, 0], labels.transitions(tying), network)

    def prior(self, acoustic_scale: float) -> Prior:
        return Prior(0.8 * acoustic_scale, 0.05, acoustic_share=0.6)

    def score(self, speech: Speech, candidates: Candidates) -> np.ndarray:
        """Scaled log likelihoods, with each phone's states placed as well as they can be."""
        frames, phones = speech.frames(FIRST_PASS), candidates.phones

        def of_utterance(job: tuple[np.ndarray, slice]) -> np.ndarray:
            values, rows = job
            if rows.start == rows.stop:
                return np.empty(0)
            states = self.states[phones.place[rows], phones.phone[rows]]
            scores = self.network.log_likelihoods(values)
            return state_bounds(
                phones.start[rows], phones.end[rows], states, scores, self.transitions
            )[1]

        jobs = zip(frames, phones.by_utterance(), strict=True)
        return candidates.total(np.concatenate(parallel_map(of_utterance, jobs, local=True)))

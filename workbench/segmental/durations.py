"""How long each phone lasts, which an HMM's geometric state durations describe badly."""

from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np

from workbench.hmm.alignment import Aligned
from workbench.records.corpus import Words
from workbench.records.lexicon import SILENCE
from workbench.records.speech import Speech, TrainingSet
from workbench.segmental.candidates import Candidates
from workbench.segmental.combination import Prior
from workbench.segmental.places import PLACES, PlacedPhones

_PRIOR_SEGMENTS = 5  # what a broader class counts for beside a narrower one's own segments
_PRIOR_PHONES = 3  # the same for the usual tempo, beside an utterance's own phones
_LEAST_VARIANCE = 0.02
_FARTHEST = 4.0  # in deviations; one drawn-out phone must not sink a hypothesis


@dataclass(frozen=True, eq=False)
class Durations:
    """A log-normal for each phone in each word, after allowing for the utterance's tempo.

    Its mean and variance are sums of ever narrower corrections: for the phone, for the phone in
    its place, and for both in the word. A class that was never heard has no correction.
    """

    name: ClassVar[str] = "duration"

    class Settings(NamedTuple):
        pass

    words: Words
    phones: int
    keys: np.ndarray
    """Of the classes that were heard, sorted."""
    means: np.ndarray
    variances: np.ndarray
    """Of the log frame count, a term per class."""
    typical: float
    """The mean log density of the training phones."""

    @classmethod
    def fit(cls, training: TrainingSet, aligned: Aligned, settings: Settings) -> Durations:
        return cls.of_phones(
            PlacedPhones.of_alignments(aligned.utterances), len(training.lexicon.phones)
        )

    def prior(self, acoustic_scale: float) -> Prior:
        return Prior(0.9, 0.4)

    def score(self, speech: Speech, candidates: Candidates) -> np.ndarray:
        return candidates.total(self.log_densities(candidates.phones, candidates.best))

    @classmethod
    def of_phones(cls, aligned: PlacedPhones, phones: int) -> Durations:
        spoken, nothing = aligned.phone != SILENCE, np.zeros(1)
        model = cls(aligned.words, phones, nothing, nothing, nothing, 0.0)
        keys = np.unique(np.append(model._keys(aligned)[:, spoken], [0, np.iinfo(np.int64).max]))
        model = replace(model, keys=keys)
        levels, logs = model._classes(aligned)[:, spoken], _log_frames(aligned)

        def terms(values: np.ndarray) -> np.ndarray:
            table, left = np.zeros(len(keys)), values[spoken]
            for depth, classes in enumerate(levels):
                counts = np.bincount(classes, minlength=len(keys))
                table += np.bincount(classes, left, len(keys)) / np.maximum(
                    counts + _PRIOR_SEGMENTS * bool(depth), 1
                )
                left = left - table[classes]
            return table

        model = replace(model, means=terms(logs))
        model = replace(model, variances=terms(model._deviations(aligned, aligned) ** 2))
        return replace(
            model, typical=model.log_densities(aligned, aligned).sum() / max(1, spoken.sum())
        )

    def log_densities(self, phones: PlacedPhones, best: PlacedPhones) -> np.ndarray:
        """Log densities, measured from a typical phone's. A pause may have any length.

        ``best`` is one path through each utterance, from which its tempo is taken.
        """
        variances = self.variances[self._classes(phones)].sum(axis=0).clip(_LEAST_VARIANCE)
        squares = np.minimum(self._deviations(phones, best) ** 2 / variances, _FARTHEST**2)
        densities = -(squares + np.log(variances)) / 2 - _log_frames(phones)
        return np.where(phones.phone == SILENCE, 0, densities - self.typical)

    def _deviations(self, phones: PlacedPhones, best: PlacedPhones) -> np.ndarray:
        def excess(timed: PlacedPhones) -> np.ndarray:
            return _log_frames(timed) - self.means[self._classes(timed)].sum(axis=0)

        spoken, utterances = best.phone != SILENCE, len(best.offsets)
        total = np.bincount(best.utterance, spoken * excess(best), utterances)
        slowness = total / (np.bincount(best.utterance, spoken, utterances) + _PRIOR_PHONES)
        return excess(phones) - slowness[phones.utterance]

    def _keys(self, phones: PlacedPhones) -> np.ndarray:
        """(4, phones): a number for each class that a phone is in, broadest first."""
        numbers = {word: number for number, word in enumerate(self.words)}
        word = np.array([*(numbers.get(word, len(numbers)) for word in phones.words), len(numbers)])
        placed = phones.phone.astype(np.int64) + self.phones * phones.place
        in_word = placed + self.phones * PLACES * word[phones.word]
        return 4 * np.stack([0 * placed, phones.phone, placed, in_word]) + np.arange(4)[:, None]

    def _classes(self, phones: PlacedPhones) -> np.ndarray:
        """The same as rows of the tables. The last row, which is zero, is for classes not heard."""
        keys = self._keys(phones)
        rows = self.keys.searchsorted(keys)
        return np.where(self.keys[rows] == keys, rows, len(self.keys) - 1)


def _log_frames(phones: PlacedPhones) -> np.ndarray:
    return np.log(np.maximum(phones.end - phones.start, 1))

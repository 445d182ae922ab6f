"""The model pool: every phone's classifier and sigmoid, with the scaler, as one model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
lazy from sklearn.base import clone

from workbench.frontend.normalise import SpeakerNormaliser
from workbench.kernels.expansion import KernelExpansion
from workbench.kernels.sigmoid import fit_sigmoid
from workbench.records.frames import Frames
from workbench.records.speech import FIRST_PASS, Speech
from workbench.segmental.candidates import Candidates
from workbench.segmental.combination import Column, Prior
from workbench.segmental.features import MinMaxScaler, OwnFeatures, PartMeans
from workbench.segmental.first_pass_segments import on_first_pass_segments

LOG_POSTERIOR_FLOOR = -15.0
FEWEST_HELD_OUT = 10
"""A phone with fewer held-out segments borrows the pooled sigmoid."""
_BLOCK = 10_000


@dataclass(frozen=True, eq=False)
class OwnClassifiers:
    """A user's scikit-learn classifier, fitted once per phone, in the place of the SVMs."""

    fitted: list[Any]
    """None for a phone that lacks examples on one side."""

    @classmethod
    def fit(
        cls,
        classifier: Any,
        rows: np.ndarray,
        labels: np.ndarray,
        classes: Sequence[int],
        subsets: Mapping[int, np.ndarray] | None,
    ) -> OwnClassifiers:
        def fit_one(phone: int) -> Any:
            chosen = slice(None) if subsets is None else subsets[phone]
            in_class = labels[chosen] == phone
            if in_class.all() or not in_class.any():
                return None
            # A copy, since the table is read-only and some classifiers work in place.
            return clone(classifier).fit(np.array(rows[chosen]), in_class)

        return cls([fit_one(phone) for phone in classes])

    def distances(self, rows: np.ndarray) -> np.ndarray:
        """Each classifier's decision function, or else its log odds."""

        def of(classifier: Any) -> np.ndarray:
            if classifier is None:
                return np.full(len(rows), -1.0)
            if hasattr(classifier, "decision_function"):
                return classifier.decision_function(rows)
            outside, inside = np.log(classifier.predict_proba(rows) + 1e-4).T
            return inside - outside

        return np.column_stack([of(classifier) for classifier in self.fitted])


def fit_sigmoids(distances: np.ndarray, phones: np.ndarray) -> np.ndarray:
    """(phones, 2): A and B of each phone's sigmoid, from held-out segments' distances."""
    in_class = phones[:, None] == np.arange(distances.shape[1])
    rare = in_class.sum(axis=0) < FEWEST_HELD_OUT
    pooled = fit_sigmoid(distances.ravel(), in_class.ravel()) if rare.any() else None
    return np.array(
        [
            pooled if rare[phone] else fit_sigmoid(distances[:, phone], in_class[:, phone])
            for phone in range(len(rare))
        ]
    )


def log_posteriors(distances: np.ndarray, sigmoids: np.ndarray) -> np.ndarray:
    """``log(1 / (1 + exp(A d + B)))``, floored so that one segment cannot sink a hypothesis."""
    logs = -np.logaddexp(0, sigmoids[..., 0] * distances + sigmoids[..., 1])
    return np.maximum(logs, LOG_POSTERIOR_FLOOR)


@dataclass(frozen=True, eq=False)
class Pool:
    """Every phone's classifier and sigmoid, with the scaler and segment features, as a scorer.

    Attributes
    ----------
    sigmoids : ndarray, shape (phones, 2)
        A and B.
    first_pass_segments : bool
        Score each hypothesis on the best path's segments, and not on its own.
    stream : str
        The features that it hears: ``first_pass`` or ``encoder``.
    """

    name: ClassVar[str] = "classifier"

    scaler: MinMaxScaler | SpeakerNormaliser
    features: PartMeans | OwnFeatures
    classifiers: KernelExpansion | OwnClassifiers
    sigmoids: np.ndarray
    first_pass_segments: bool = False
    stream: str = FIRST_PASS

    def log_posteriors(self, rows: np.ndarray) -> np.ndarray:
        """From rows of shape (segments, features), shape (segments, phones)."""
        return log_posteriors(self.classifiers.distances(rows), self.sigmoids)

    def predict(self, rows: np.ndarray) -> np.ndarray:
        """The phone with the largest posterior."""
        return self.log_posteriors(rows).argmax(axis=1)

    def prior(self, acoustic_scale: float) -> Prior:
        return Prior(0.8, 0.5)

    def score(self, speech: Speech, candidates: Candidates) -> Column:
        if self.first_pass_segments:
            spans = [entries[0].segments[:, 1:3] for entries in candidates.lists]
            table, rows = self.span_posteriors(speech, spans)
            tables = np.split(table[rows], np.cumsum([len(times) for times in spans])[:-1])
            return on_first_pass_segments(candidates.lists, tables)
        phones = candidates.phones
        times = np.column_stack([phones.start, phones.end])
        table, rows = self.span_posteriors(speech, [times[part] for part in phones.by_utterance()])
        logs, lengths = table[rows, phones.phone], phones.end - phones.start
        return {(power, 0.0): candidates.total(logs * lengths**power) for power in (0, 1)}

    def span_posteriors(
        self, speech: Speech, spans: Sequence[np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Score each utterance's rows of start and end frame, each distinct one once.

        Returns log posteriors of shape (distinct spans, phones), and every span's row of them.
        """
        distinct, places, seen = [], [], 0
        for times in spans:
            codes = times[:, 0].astype(np.int64) << 32 | times[:, 1]
            _, firsts, place = np.unique(codes, return_index=True, return_inverse=True)
            distinct.append(times[firsts])
            places.append(seen + place)
            seen += len(firsts)
        if not seen:
            return np.empty((0, len(self.sigmoids))), np.empty(0, int)
        blocks = self._rows(self.scaler(speech.frames(self.stream)), distinct)
        return np.concatenate(list(map(self.log_posteriors, blocks))), np.concatenate(places)

    def _rows(self, frames: Frames, spans: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
        """The spans' vectors, in blocks. A long set's lattices have too many to hold at once."""
        block: list[np.ndarray] = []
        for values, times in zip(frames, spans, strict=True):
            for first in range(0, len(times), _BLOCK):
                if sum(map(len, block)) >= _BLOCK:
                    yield np.concatenate(block)
                    block = []
                block.append(self.features(values, *times[first : first + _BLOCK].T))
        yield np.concatenate(block)

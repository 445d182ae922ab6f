"""The model pool: every phone's classifier and sigmoid, with the scaler, as one model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.frontend.normalise import SpeakerNormaliser
from workbench.kernels.expansion import KernelExpansion
from workbench.kernels.sigmoid import fit_sigmoid
from workbench.segmental.features import MinMaxScaler, OwnFeatures, PartMeans

LOG_POSTERIOR_FLOOR = -15.0
FEWEST_HELD_OUT = 10
"""A phone with fewer held-out segments borrows the pooled sigmoid."""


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
    ) -> "OwnClassifiers":
        from sklearn.base import clone

        def fit_one(phone: int) -> Any:
            chosen = slice(None) if subsets is None else subsets[phone]
            own = labels[chosen] == phone
            return clone(classifier).fit(rows[chosen], own) if 0 < own.sum() < len(own) else None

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
    scaler: MinMaxScaler | SpeakerNormaliser
    describe: PartMeans | OwnFeatures
    classifiers: KernelExpansion | OwnClassifiers
    sigmoids: np.ndarray

    def log_posteriors(self, rows: np.ndarray) -> np.ndarray:
        """(segments, phones)."""
        return log_posteriors(self.classifiers.distances(rows), self.sigmoids)

    def predict(self, rows: np.ndarray) -> np.ndarray:
        """The phone with the largest posterior."""
        return self.log_posteriors(rows).argmax(axis=1)

"""What the SVM and the RVM share: one two-class task per class, and the estimator around them."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from workbench.errors import InputError
from workbench.kernels.expansion import KernelExpansion
from workbench.kernels.kernel import scale_gamma

Subsets = Mapping[Any, np.ndarray]


class Task(NamedTuple):
    """The rows that one class's machine trains on, and which of them belong to the class."""

    members: np.ndarray
    in_class: np.ndarray


def split_tasks(
    rows: np.ndarray, labels: np.ndarray, classes: Iterable[Any], subsets: Subsets | None
) -> list[Task]:
    """One task per class. A class that ``subsets`` does not name trains on every row."""
    labels, everything = np.asarray(labels), np.arange(len(rows))
    if labels.shape != everything.shape:
        raise InputError(f"there are {len(rows)} rows but labels of shape {labels.shape}")
    tasks = []
    for label in classes:
        members = np.asarray((subsets or {}).get(label, everything))
        if len(members) and not (
            members.dtype.kind in "iu" and members.min() >= 0 and members.max() < len(rows)
        ):
            raise InputError(f"class {label}'s subset must be row numbers, 0 to {len(rows) - 1}")
        members = members.astype(np.intp, copy=False)
        tasks.append(Task(members, labels[members] == label))
    return tasks


class OneAgainstAll(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier made of one kernel machine per class."""

    gamma: float | str

    def _train(
        self, rows: np.ndarray, labels: np.ndarray, gamma: float, subsets: Subsets | None
    ) -> KernelExpansion:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, subsets: Subsets | None = None) -> Self:
        """Train every class's machine, on the row numbers ``subsets[label]`` if they are given."""
        rows, labels = self._checked(X, y)
        self.classes_ = np.unique(labels)
        if len(self.classes_) < 2:
            raise InputError("the labels hold only one class; a classifier needs two or more")
        if unknown := set(subsets or ()) - set(self.classes_):
            raise InputError(f"subsets names classes that no row has: {sorted(unknown, key=str)}")
        gamma = scale_gamma(rows) if self.gamma == "scale" else self.gamma
        if not isinstance(gamma, Real):
            raise InputError(f"gamma must be 'scale' or a number above 0, not {gamma!r}")
        self.expansion_ = self._train(rows, labels, float(gamma), subsets)
        self.n_vectors_ = self.expansion_.n_vectors
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """Distances of shape (rows, classes); with two classes, (rows,) in favour of the second."""
        distances = self._distances(X)
        return (distances[:, 1] - distances[:, 0]) / 2 if len(self.classes_) == 2 else distances

    def predict(self, X: Any) -> np.ndarray:
        """The class whose machine gives the largest distance."""
        best = self._distances(X).argmax(axis=1)
        return self.classes_[best]

    def _distances(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.expansion_.distances(self._checked(X, reset=False))

    def _checked(self, *data: Any, reset: bool = True) -> Any:
        try:
            checked = validate_data(self, *data, reset=reset, dtype=[np.float64, np.float32])
            if reset:
                check_classification_targets(checked[1])
        except ValueError as error:
            raise InputError(str(error)) from error
        return checked

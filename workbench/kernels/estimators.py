"""The SVM and the RVM as scikit-learn classifiers.

Only this module imports scikit-learn, which is slow to load and which an experiment can do without.
"""

from dataclasses import replace
from numbers import Real
from typing import Any, Self

import numpy as np
from scipy.special import log_expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from workbench.errors import InputError
from workbench.kernels.expansion import KernelExpansion
from workbench.kernels.kernel import scale_gamma
from workbench.kernels.rvm import train_rvms
from workbench.kernels.svm import train_svms
from workbench.kernels.tasks import Subsets


class OneAgainstAll(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier made of one kernel machine per class."""

    gamma: float | str
    expansion_: KernelExpansion

    def _train(self, *table: np.ndarray, **settings: Any) -> KernelExpansion:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, subsets: Subsets | None = None) -> Self:
        """Train every class's machine.

        Parameters
        ----------
        X : array-like, shape (rows, columns)
        y : array-like, shape (rows,)
            Each row's class.
        subsets : mapping of class to ndarray of int, optional
            The row numbers that a class's machine trains on. By default, all.
        """
        rows, labels = self._checked(X, y)
        self.classes_ = np.unique(labels)
        if len(self.classes_) < 2:
            raise InputError("the labels hold only one class; a classifier needs two or more")
        if unknown := set(subsets or ()) - set(self.classes_):
            raise InputError(f"subsets names classes that no row has: {sorted(unknown, key=str)}")
        gamma = scale_gamma(rows) if self.gamma == "scale" else self.gamma
        if not isinstance(gamma, Real):
            raise InputError(f"gamma must be 'scale' or a number above 0, not {gamma!r}")
        if len(self.classes_) == 2 and not subsets:  # each machine is the other's mirror image
            one = self._train(rows, labels, self.classes_[1:], gamma=float(gamma))
            signs = np.array([-1, 1], np.float32)
            self.expansion_ = replace(one, weights=one.weights * signs, biases=one.biases * signs)
        else:
            self.expansion_ = self._train(
                rows, labels, self.classes_, gamma=float(gamma), subsets=subsets
            )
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


class SVM(OneAgainstAll):
    """One-against-all support vector machines, as a scikit-learn classifier.

    Parameters
    ----------
    gamma : float or "scale"
        In the kernel ``exp(-gamma |x - v|²)``. "scale" is one over the sum of the columns'
        variances.
    penalty : float
        The cost of a margin violation: libsvm's C.

    Examples
    --------
    >>> SVM().fit([[0], [1], [4], [5]], ["low", "low", "high", "high"]).predict([[0.5]]).tolist()
    ['low']
    """

    def __init__(self, gamma: float | str = "scale", penalty: float = 10.0) -> None:
        self.gamma = gamma
        self.penalty = penalty

    def _train(self, *table: np.ndarray, **settings: Any) -> KernelExpansion:
        return train_svms(*table, penalty=self.penalty, **settings)


class RVM(OneAgainstAll):
    """One-against-all relevance vector machines, as a scikit-learn classifier.

    Its distances are logits.

    Parameters
    ----------
    gamma : float or "scale"
        In the kernel ``exp(-gamma |x - v|²)``. "scale" is one over the sum of the columns'
        variances.

    Examples
    --------
    >>> rows, labels = [[0], [1], [2], [6], [7], [8]], ["low"] * 3 + ["high"] * 3
    >>> RVM().fit(rows, labels).predict([[0.5]]).tolist()
    ['low']
    """

    def __init__(self, gamma: float | str = "scale") -> None:
        self.gamma = gamma

    def _train(self, *table: np.ndarray, **settings: Any) -> KernelExpansion:
        return train_rvms(*table, **settings)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each machine's posterior for its own class, scaled so that a row sums to one."""
        logits = self._distances(X)
        shares = softmax(log_expit(logits), axis=1)
        # Two machines that are both sure round to the same share. The surer one keeps its lead.
        shares[np.arange(len(shares)), logits.argmax(axis=1)] += np.finfo(float).eps
        return shares.clip(max=1)

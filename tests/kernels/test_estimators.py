import subprocess
import sys
from functools import partial
from itertools import count

import numpy as np
import pytest
from joblib import parallel_config
from scipy.special import expit
from sklearn.datasets import load_iris, make_blobs
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_limits

from workbench import RVM, SVM, InputError
from workbench.kernels.expansion import KernelExpansion
from workbench.kernels.rvm import train_rvms
from workbench.kernels.svm import train_svms
from workbench.progress import listening

ROWS, LABELS = load_iris(return_X_y=True)
LARGE = make_blobs(5000, 8, centers=3, cluster_std=5, random_state=0)
both_estimators = pytest.mark.parametrize("kind", [SVM, RVM])
both_trainers = pytest.mark.parametrize(
    "train", [partial(train_svms, penalty=10), train_rvms], ids=["svm", "rvm"]
)


@parametrize_with_checks([SVM(), RVM()])
def test_scikit_learns_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # one check is skipped without it
    check(estimator)


@pytest.mark.parametrize("subsets", [None, {"b": np.arange(100)}])
def test_two_classes_give_libsvms_one_distance(subsets):
    rows, labels = ROWS[50:], np.array(["a", "b"])[LABELS[50:] - 1]
    ours, peer = SVM(0.5, 10).fit(rows, labels, subsets), SVC(gamma=0.5, C=10).fit(rows, labels)
    np.testing.assert_allclose(
        ours.decision_function(ROWS), peer.decision_function(ROWS), atol=0.01
    )
    assert ours.predict(ROWS).tolist() == peer.predict(ROWS).tolist()
    assert ours.n_vectors_.tolist() == [len(peer.support_)] * 2


def test_with_two_classes_the_rvms_distance_is_the_logit_of_its_posterior():
    rvm = RVM().fit(ROWS[50:], LABELS[50:])
    np.testing.assert_allclose(rvm.predict_proba(ROWS)[:, 1], expit(rvm.decision_function(ROWS)))


@pytest.mark.parametrize("logits", [[50, 60, -5], [-900, -800, -1000], [0, 1e-17, 0], [0, 0, 0]])
def test_posteriors_agree_with_predictions_even_when_they_saturate(logits):
    rvm = RVM().fit(ROWS, LABELS)
    rvm.expansion_ = KernelExpansion(np.empty((0, 4)), np.empty((0, 3)), np.array(logits), 1)
    posteriors = rvm.predict_proba(ROWS[:1])
    assert posteriors.argmax() == rvm.predict(ROWS[:1]) == np.argmax(logits)
    assert posteriors.sum() == pytest.approx(1)


@both_estimators
@pytest.mark.parametrize(
    ("settings", "changes", "message"),
    [
        ({"gamma": 0}, {}, "gamma"),
        ({"gamma": np.nan}, {}, "gamma"),
        ({"gamma": "wide"}, {}, "gamma"),
        ({}, {"X": ROWS * np.nan}, "NaN"),
        ({}, {"y": LABELS * 0}, "one class"),
        ({}, {"subsets": {7: [0]}}, "no row has"),
        ({}, {"subsets": {0: [150]}}, "0 to 149"),
        ({}, {"subsets": {0: LABELS == 0}}, "row numbers"),
    ],
)
def test_bad_input_is_refused_by_name(kind, settings, changes, message):
    with pytest.raises(InputError, match=message):
        kind(**settings).fit(**{"X": ROWS, "y": LABELS} | changes)


@both_trainers
def test_a_table_may_be_empty_and_so_may_the_classes(train):
    assert train(np.empty((0, 4)), [], [0, 1, 2], gamma=1).distances(ROWS).shape == (150, 3)
    assert train(ROWS, LABELS, [], gamma=1).distances(ROWS).shape == (150, 0)


@both_trainers
@pytest.mark.parametrize("count", [1000, 5000])
def test_results_do_not_depend_on_the_number_of_cores(train, count):
    def distances():
        return train(LARGE[0][:count], LARGE[1][:count], range(3), gamma=0.01).distances(LARGE[0])

    with parallel_config(backend="sequential"), threadpool_limits(1):
        alone = distances()
    np.testing.assert_array_equal(distances(), alone)


@both_trainers
def test_a_listener_can_stop_training_between_rounds(train):
    reports = count(1)

    def stop(description, done):
        if next(reports) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), listening(stop):
        train(*LARGE, [0], gamma=0.01)


def test_training_does_not_load_scikit_learn():
    code = (
        "import sys, workbench.kernels.svm, workbench.kernels.rvm; print('sklearn' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"

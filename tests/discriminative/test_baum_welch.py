import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.discriminative.baum_welch import candidates, least_d, update
from workbench.discriminative.lattices import Statistics
from workbench.hmm.mixtures import Mixtures


def sums_of(random, size=1.0):
    """Sums of (1, x, x²) over a few weighted frames for each of the tiny model's Gaussians."""
    frames = random.normal(0, 3, size=(18, 4, 2))
    powers = np.concatenate([np.ones((18, 4, 1)), frames, frames**2], axis=2)
    return (size * random.random((18, 4, 1)) * powers).sum(axis=1)


def variances_with(mixtures, net, d):
    count, d = net[:, :1] + d[:, None], d[:, None]
    means = (net[:, 1:3] + d * mixtures.means) / count
    return (net[:, 3:] + d * (mixtures.variances + mixtures.means**2)) / count - means**2


def assert_same(one, other):
    for name in ("means", "variances", "weights"):
        np.testing.assert_allclose(getattr(one, name), getattr(other, name), atol=1e-6)


def test_a_case_worked_by_hand():
    one = np.ones((1, 1))
    mixtures = Mixtures(0 * one, one, np.ones(1), np.arange(2), np.zeros(1))
    # Two frames at 1 in the numerator, one at -1 in the denominator, and D = 9.
    new = update(mixtures, np.array([[1.0, 3, 1]]), np.array([9.0]))
    assert (new.means.item(), new.variances.item()) == pytest.approx((0.3, 1 - 0.09))


@given(st.integers(0, 10_000), st.sampled_from([1e-3, 1, 1e4]))
def test_variances_and_weights_stay_positive(tiny, seed, size):
    random = np.random.default_rng(seed)
    mixtures, net = tiny.model(random).scorer, sums_of(random) - sums_of(random, size)
    new = update(mixtures, net, np.full(18, 1e-6))
    assert (new.variances > new.variance_floor).all() and (new.weights > 0).all()
    np.testing.assert_allclose(new.weights.reshape(-1, 2).sum(axis=1), 1)


def test_the_least_d_is_where_a_variance_reaches_zero(tiny):
    random = np.random.default_rng(0)
    mixtures, net = tiny.model(random).scorer, sums_of(random) - sums_of(random)
    at_root = variances_with(mixtures, net, least_d(mixtures, net))
    np.testing.assert_allclose(at_root.min(axis=1), 0, atol=1e-6)


def test_a_very_large_tau_returns_the_prior(tiny):
    random = np.random.default_rng(0)
    mixtures, prior = tiny.model(random).scorer, tiny.model(random).scorer
    net = sums_of(random) - sums_of(random)
    assert_same(update(mixtures, net, np.full(18, 5.0), prior, 1e12), prior)


def test_no_statistics_change_nothing(tiny):
    mixtures = tiny.model(np.random.default_rng(0)).scorer
    assert_same(update(mixtures, np.zeros((18, 5)), np.ones(18)), mixtures)


def test_one_pass_yields_six_candidates_with_their_own_priors(tiny):
    random = np.random.default_rng(0)
    mixtures, ml = tiny.model(random).scorer, sums_of(random, 10)
    sums = {name: np.array([sums_of(random), sums_of(random)]) for name in ("mmi", "mpe")}
    six = {
        tau: candidates(mixtures, Statistics(ml, sums, {}), "mpe", 2.0, tau) for tau in (0, 5, 1e12)
    }
    assert set(six[5]) == {"mmi", "mpe", "mmi+ml", "mpe+ml", "mmi+mpe", "mpe+mmi"}
    assert len({model.means.tobytes() for model in six[5].values()}) == 6
    for name in ("mmi+ml", "mpe+ml", "mmi+mpe", "mpe+mmi"):
        assert_same(six[0][name], six[0][name[:3]])
        assert_same(six[1e12][name], mixtures.reestimate(ml))

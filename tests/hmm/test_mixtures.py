import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.special import logsumexp, softmax
from scipy.stats import norm

from workbench.hmm.mixtures import Mixtures

seeds = st.integers(0, 10**6)


def random_mixtures(random):
    weights = np.concatenate([random.dirichlet(np.ones(size)) for size in (1, 4, 2)])
    means, variances = random.normal(size=(7, 3)), random.uniform(0.3, 2, (7, 3))
    return Mixtures(means, variances, weights, np.array([0, 1, 5, 7]), np.full(3, 0.01))


def by_gaussian(mixtures, values):
    densities = norm.logpdf(values[:, None], mixtures.means, np.sqrt(mixtures.variances))
    return densities.sum(axis=2) + np.log(mixtures.weights)


@given(seeds, st.sampled_from([0, 1, 600]))
def test_likelihoods_equal_scipys(seed, frames):
    random = np.random.default_rng(seed)
    mixtures, values = random_mixtures(random), 3 * random.standard_normal((frames, 3), np.float32)
    parts = np.split(by_gaussian(mixtures, values), [1, 5], axis=1)
    expected = np.transpose([logsumexp(part, axis=1) for part in parts])
    np.testing.assert_allclose(mixtures.log_likelihoods(values), expected, atol=1e-3)
    listed = mixtures.log_likelihoods(values, np.array([2, 0]))
    np.testing.assert_allclose(listed, expected[:, [2, 0]], atol=1e-3)


@given(seeds)
def test_statistics_equal_the_textbook_sums(seed):
    random = np.random.default_rng(seed)
    mixtures, values = random_mixtures(random), random.standard_normal((50, 3), np.float32)
    states, weights = random.integers(3, size=50), random.normal(size=(2, 50))
    in_state = np.where(mixtures.owners == states[:, None], by_gaussian(mixtures, values), -np.inf)
    powers = np.column_stack([np.ones(50), values, values**2])
    expected = np.einsum("kt,tg,tp->kgp", weights, softmax(in_state, axis=1), powers)
    sums, total = mixtures.accumulate(values, np.arange(50), states, weights)
    assert sums == approx(expected, abs=2e-3)
    assert total == approx(logsumexp(in_state, axis=1).sum(), abs=2e-3)


def test_training_raises_the_likelihood_and_finds_two_clusters():
    random = np.random.default_rng(0)
    values = np.concatenate([random.normal(-3, 1, (3000, 2)), random.normal(3, 1, (1000, 2))])
    job = values.astype(np.float32), np.arange(4000), np.zeros(4000, int)
    mixtures, totals = Mixtures.flat(values, 2).split(3, np.array([4000, 0]), random), []
    for _ in range(60):
        sums, total = mixtures.accumulate(*job)
        mixtures = mixtures.reestimate(sums)
        totals.append(total)
    assert (np.diff(totals) > -0.05).all()
    assert sorted(mixtures.means[:2, 0]) == approx([-3, 3], abs=0.1)
    assert sorted(mixtures.weights[:2]) == approx([0.25, 0.75], abs=0.01)
    assert np.isfinite(mixtures.log_likelihoods(job[0])).all()  # state 1 got no frames

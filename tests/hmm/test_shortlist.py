import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import norm

from workbench.arrays import offsets_of
from workbench.hmm.mixtures import Mixtures
from workbench.hmm.shortlist import shortlisted


def random_mixtures(random, states):
    sizes = random.integers(1, 5, states)
    weights = np.concatenate([random.dirichlet(np.ones(size)) for size in sizes])
    means, variances = random.normal(size=(sum(sizes), 3)), random.uniform(0.3, 2, (sum(sizes), 3))
    return Mixtures(means, variances, weights, offsets_of(sizes), np.full(3, 0.01))


@given(st.integers(0, 10**6), st.sampled_from([0, 1, 600]))
def test_silence_and_the_likeliest_states_are_exact_and_the_rest_one_gaussian(seed, frames):
    random = np.random.default_rng(seed)
    mixtures, values = random_mixtures(random, 20), random.standard_normal((frames, 3), np.float32)
    rough = np.empty((frames, 20))
    for state in range(20):
        own = mixtures.owners == state
        weights, means = mixtures.weights[own], mixtures.means[own]
        mean = weights @ means
        variance = weights @ (mixtures.variances[own] + (means - mean) ** 2)
        rough[:, state] = norm.logpdf(values, mean, np.sqrt(variance)).sum(axis=1)
    ranked = np.sort(rough, axis=1)
    exact = (rough >= ranked[:, -4:-3]) | (np.arange(20) < 3)
    expected = np.where(exact, mixtures.log_likelihoods(values), rough)
    clear = ranked[:, -4] - ranked[:, -5] > 1e-3
    found = shortlisted(mixtures, 4).log_likelihoods(values)
    np.testing.assert_allclose(found[clear], expected[clear], atol=1e-3)


def test_few_states_are_all_scored_exactly():
    mixtures = random_mixtures(np.random.default_rng(0), 9)
    values = np.ones((2, 3), np.float32)
    assert shortlisted(mixtures, 4).log_likelihoods(values) == approx(
        mixtures.log_likelihoods(values)
    )

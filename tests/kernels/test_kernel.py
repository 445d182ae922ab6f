import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from workbench.errors import InputError
from workbench.kernels.expansion import KernelExpansion, Machine
from workbench.kernels.kernel import Kernel
from workbench.kernels.row_cache import RowCache, largest


def slow_kernel(rows, vectors, gamma):
    return np.exp(-gamma * cdist(rows, vectors, "sqeuclidean"))


@given(
    seed=st.integers(0, 1000),
    columns=st.integers(1, 40),
    gamma=st.sampled_from([1e-6, 0.01, 1, 100, 1e5]),
    offset=st.sampled_from([0, 50, 1e6]),
)
def test_the_kernel_is_its_definition_wherever_the_rows_lie(seed, columns, gamma, offset):
    rows = np.random.default_rng(seed).normal(size=(30, columns)) + offset
    found = Kernel(rows[:20], gamma)(rows)
    np.testing.assert_allclose(found, slow_kernel(rows, rows[:20], gamma), atol=2e-4)


def test_the_exponential_has_full_single_precision():
    rows = np.linspace(0, 5, 5000)[:, None]
    exponents = np.float32(-(rows**2)).astype(float)
    np.testing.assert_allclose(Kernel(np.zeros((1, 1)), 1)(rows), np.exp(exponents), rtol=1e-6)


@pytest.mark.parametrize(("count", "vectors"), [(0, 5), (1, 0), (513, 1025), (1100, 3)])
def test_distances_are_the_weighted_sums_across_block_edges(count, vectors):
    random = np.random.default_rng(0)
    rows, kept = random.normal(size=(count, 6)), random.normal(size=(vectors, 6))
    weights = random.normal(size=(vectors, 4)) * (random.random((vectors, 4)) < 0.3)
    expansion = KernelExpansion(kept, weights, np.arange(4.0), 0.2)
    expected = slow_kernel(rows, kept, 0.2) @ weights + np.arange(4)
    np.testing.assert_allclose(expansion.distances(rows), expected, atol=1e-5)


def test_machines_share_their_vectors():
    rows = np.arange(10.0).reshape(5, 2)
    machines = [Machine([3, 1], [2, -2], 0.5), Machine([3], [7], -1)]
    expansion = KernelExpansion.of(machines, rows, 1)
    assert expansion.vectors.tolist() == [[2, 3], [6, 7]]
    assert expansion.weights.tolist() == [[-2, 0], [2, 7]]
    assert expansion.n_vectors.tolist() == [2, 1]


@pytest.mark.parametrize(
    ("rows", "message"), [([[1, 2, 3]], "2 numbers"), ([[1, np.nan]], "finite")]
)
def test_rows_that_cannot_be_scored_are_refused(rows, message):
    with pytest.raises(InputError, match=message):
        KernelExpansion(np.ones((1, 2)), np.ones((1, 1)), np.zeros(1), 1).distances(rows)


def test_a_full_cache_forgets_old_rows_and_keeps_the_rest_right(monkeypatch):
    monkeypatch.setattr("workbench.kernels.row_cache.CACHE_ENTRIES", 100 * 25)
    random = np.random.default_rng(0)
    rows = random.normal(size=(100, 3))
    cache, gram = RowCache(rows, 0.5), slow_kernel(rows, rows, 0.5)
    assert cache.values.size == 100 * 25
    for urgency in random.normal(size=(40, 100)):
        most_urgent = np.where(cache.slots < 0, urgency, -np.inf).argmax()
        cache.admit(urgency, -urgency)
        held = cache.slots >= 0
        assert held[most_urgent]
        np.testing.assert_allclose(cache.values[cache.slots[held]], gram[held], atol=1e-5)


@given(st.lists(st.integers(0, 5)), st.integers(1, 8))
def test_the_largest_values_are_found_with_ties_going_to_the_first(values, count):
    expected = sorted(sorted(range(len(values)), key=lambda place: -values[place])[:count])
    assert largest(np.array(values), count).tolist() == expected

"""Tiny models and lattices, with slow and plain ways to score them."""

from itertools import combinations, pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import norm

from workbench.hmm.mixtures import Mixtures
from workbench.hmm.model import AcousticModel, Tying
from workbench.records.hypothesis import Hypothesis
from workbench.records.lattice import NULL, Lattice

PHONES, DIMENSIONS = 3, 2


def model(random):
    """Monophones with two Gaussians a state."""
    states = 3 * PHONES
    shape = (2 * states, DIMENSIONS)
    weights = random.dirichlet([5, 5], states).ravel()
    means, variances = random.normal(size=shape), random.uniform(0.5, 2, shape)
    offsets, floor = 2 * np.arange(states + 1), np.full(DIMENSIONS, 1e-9)
    mixtures = Mixtures(means, variances, weights, offsets, floor)
    return AcousticModel(
        Tying.monophones(PHONES), np.log(random.dirichlet([5, 5], states)), mixtures
    )


def string(phones, edges, language=0.0):
    segments = np.column_stack([phones, edges[:-1], edges[1:], range(len(phones))])
    return Hypothesis(tuple(map(str, phones)), segments.astype(np.int32), 0.0, language)


def lattice(random, reference):
    """The reference's arcs, random rivals between nodes at least 3 frames apart, and null links."""
    edges = [0, *reference.ends.tolist()]
    times = sorted([*edges, edges[1], *random.integers(3, edges[-1] - 2, 2).tolist()])
    arcs = [
        (times.index(start), times.index(end), phone)
        for phone, start, end, _ in reference.segments.tolist()
    ]
    for source, target in combinations(range(len(times)), 2):
        if times[source] == times[target]:
            arcs.append((source, target, NULL))
        elif times[target] - times[source] >= 3 and (source == 0 or random.random() < 0.7):
            arcs.append((source, target, random.integers(PHONES)))
    source, target, phone = np.array(sorted(arcs), np.int32).T.copy()
    labels = (phone, 0 * phone, 0 * phone, 0 * phone + NULL)
    acoustic, language = np.zeros(len(arcs)), -random.random(len(arcs))
    return Lattice((), np.array(times, np.int32), source, target, *labels, acoustic, language)


def paths(lattice, node=0):
    if node == len(lattice.times) - 1:
        return [[]]
    arcs = np.flatnonzero(lattice.source == node)
    return [[arc, *rest] for arc in arcs for rest in paths(lattice, lattice.target[arc])]


def log_likelihood(model, values, phone):
    """The best of every way to share these frames among the phone's three states."""
    mixtures = model.scorer
    densities = norm.logpdf(values[:, None], mixtures.means, np.sqrt(mixtures.variances)).sum(2)
    scores = logsumexp((densities + np.log(mixtures.weights)).reshape(len(values), -1, 2), axis=2)
    return max(
        sum(
            scores[start:end, state].sum() + model.transitions[state] @ [end - start - 1, 1]
            for state, (start, end) in enumerate(pairwise([0, *cuts, len(values)]), 3 * phone)
        )
        for cuts in combinations(range(1, len(values)), 2)
    )


@pytest.fixture(scope="session")
def tiny():
    return SimpleNamespace(
        model=model, string=string, lattice=lattice, paths=paths, log_likelihood=log_likelihood
    )

import numpy as np
import pytest

from workbench.records.lattice import NULL, Lattice


@pytest.fixture(scope="session")
def random_lattice():
    """Builds a small lattice over the words A, B and C from a seed."""

    def build(seed, nodes=6, extra=9):
        random = np.random.default_rng(seed)
        pairs = [(node, node + 1) for node in range(nodes - 1)]
        pairs += [sorted(random.choice(nodes, 2, replace=False)) for _ in range(extra)]
        source, target = np.array(sorted(map(tuple, pairs)), np.int32).T.copy()
        word = random.integers(NULL, 3, len(pairs), dtype=np.int32)
        phone, silent = word + 1, np.zeros(len(pairs), np.int32)
        acoustic, language = random.normal(size=(2, len(pairs)))
        times = 3 * np.arange(nodes, dtype=np.int32)
        words = ("A", "B", "C")
        return Lattice(
            words, times, source, target, phone, silent, silent, word, acoustic, language
        )

    return build


@pytest.fixture(scope="session")
def all_paths():
    """Lists every path of a lattice, as its arcs."""

    def onward(lattice, node=0):
        if node == len(lattice.times) - 1:
            return [[]]
        arcs = np.flatnonzero(lattice.source == node)
        return [[arc, *rest] for arc in arcs for rest in onward(lattice, lattice.target[arc])]

    return onward


@pytest.fixture(scope="session")
def words_of():
    return lambda lattice, path: tuple(lattice.words[w] for w in lattice.word[path] if w != NULL)

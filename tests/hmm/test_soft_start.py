from itertools import product

import numpy as np
import pytest

from workbench.hmm.soft_start import _LEAVING, _PAUSING, _occupancies


@pytest.mark.parametrize("seed", range(3))
def test_occupancies_are_those_of_all_paths(seed):
    chain, chances = np.array([0, 1, 2, 0, 1, 0]), np.random.default_rng(seed).random((6, 3))

    def move(here, there):
        before_silence = here + 1 < len(chain) and chain[here + 1] == 0
        onward = (_PAUSING, 1 - _PAUSING) if before_silence else (1, 0)
        return {0: 1 - _LEAVING, 1: _LEAVING * onward[0], 2: _LEAVING * onward[1]}[there - here]

    expected = np.zeros(chances.shape)
    for first, *steps in product((0, 1), *[(0, 1, 2)] * 5):
        path = np.cumsum([first, *steps])
        if path[-1] in (4, 5):
            cells = np.arange(6), chain[path]
            expected[cells] += chances[cells].prod() * np.prod(
                list(map(move, path, path[1:], strict=False))
            )
    found = _occupancies(chances, chain, np.zeros(6, int), len(chain))
    assert found == pytest.approx(expected / expected.sum(axis=1, keepdims=True))

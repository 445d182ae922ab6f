import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from workbench.scoring.permutation import sign_flip_p_value


@given(st.lists(st.integers(-20, 20), min_size=2, max_size=10))
def test_against_scipy_trying_every_pattern(differences):
    differences = np.array(differences)
    exact = stats.permutation_test((differences,), np.sum, permutation_type="samples")
    assert sign_flip_p_value(differences) == pytest.approx(exact.pvalue)


def test_thousands_of_single_errors_give_the_sign_test():
    differences = np.repeat([1, -1, 0], [1700, 2300, 500])
    expected = stats.binomtest(1700, 4000).pvalue
    assert sign_flip_p_value(differences) == pytest.approx(expected, rel=1e-9, abs=0)

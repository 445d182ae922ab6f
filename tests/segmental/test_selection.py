import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from workbench.segmental.features import Segments
from workbench.segmental.selection import select, similar_phones


@given(st.lists(st.integers(0, 60), min_size=3, max_size=3), st.integers(1, 3), st.integers(0, 3))
def test_selection_meets_the_ratios_or_says_why_not(counts, negatives, near):
    phones = np.arange(3).repeat(counts)
    choice = select(phones, 0, [1], (1, negatives), (near, 1), seed=0)
    wanted = counts[0] * negatives
    wanted_near = round(wanted * near / (near + 1))
    assert len(set(choice.rows)) == len(choice.rows) == counts[0] + min(wanted, sum(counts[1:]))
    assert set(phones[choice.similar]) <= {1} and set(phones[choice.others]) <= {2}
    assert bool(choice.shortfall) == (wanted_near > counts[1] or wanted - wanted_near > counts[2])


def test_similar_phones_come_from_phonetics_or_from_the_data():
    phones = np.arange(8)
    segments = Segments(phones[:, None] ** 2.0, phones, phones, phones, phones)
    assert similar_phones(("M", "N", "IY", "B"), segments)["M"] == ("N",)
    assert similar_phones(tuple("αβγδεζηθ"), segments)["θ"] == tuple("ηζεδγ")

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.preprocessing import minmax_scale

from workbench.records.frames import Frames
from workbench.segmental.features import MinMaxScaler, PartMeans

VALUES = np.random.default_rng(0).normal(size=(20, 39))


@given(st.lists(st.integers(1, 5), min_size=1, max_size=5), st.integers(0, 12), st.integers(1, 8))
def test_parts_equal_the_means_of_repeated_frames(ratio, start, length):
    repeated = VALUES[start : start + length].repeat(sum(ratio), axis=0)
    parts = [part.mean(axis=0) for part in np.split(repeated, length * np.cumsum(ratio)[:-1])]
    padded = np.pad(VALUES, ((5, 5), (0, 0)))
    before, after = (
        padded[first : first + 5].mean(axis=0) for first in (start, start + length + 5)
    )

    found = PartMeans(tuple(ratio), 5, True)(VALUES, np.array([start]), np.array([start + length]))

    assert found[0] == approx(np.hstack([before, *parts, after, np.log(length)]), abs=1e-5)


def test_min_max_scaling_equals_scikit_learns():
    frames = Frames.join([VALUES], np.zeros(1, int))
    assert MinMaxScaler.fit(frames)(frames).values == approx(
        minmax_scale(VALUES, (-1, 1)), abs=1e-5
    )

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from workbench.hmm import mllr
from workbench.hmm.mixtures import Mixtures


def spoken(seed, frames):
    """Mixtures, and frames whose means are theirs under one of two transforms."""
    random = np.random.default_rng(seed)
    means = random.normal(size=(200, 3)) + np.outer(random.choice([-8, 8], 200), [1, 0, 0])
    variances = random.uniform(0.5, 2, (200, 3))
    mixtures = Mixtures(means, variances, np.full(200, 0.25), np.arange(0, 201, 4), np.zeros(3))
    moved = np.where(means[:, :1] > 0, means * [1, 1.5, 1] + 1, means[:, [0, 2, 1]])
    gaussians = random.integers(12, 200, frames)
    return mixtures, moved, random.normal(moved[gaussians], variances[gaussians] ** 0.5), gaussians


def adapted(mixtures, values, gaussians):
    return mllr.speaker_mixtures(mixtures, mllr.regression_classes(mixtures), values, gaussians)


@settings(max_examples=5)
@given(st.integers(0, 10**6))
def test_much_speech_finds_each_class_s_transform_and_leaves_silence(seed):
    mixtures, moved, *frames = spoken(seed, 200_000)
    found = adapted(mixtures, *frames).means
    assert found[12:] == approx(moved[12:], abs=0.15)
    assert np.array_equal(found[:12], mixtures.means[:12])


def test_one_class_with_no_prior_is_weighted_least_squares(monkeypatch):
    monkeypatch.setattr(mllr, "_PRIOR_FRAMES", 0)
    mixtures, _, values, gaussians = spoken(0, mllr._FEWEST_FRAMES)
    found, extended = adapted(mixtures, values, gaussians), np.c_[mixtures.means, np.ones(200)]
    assert len(found.transforms) == 2
    for i, scale in enumerate(mixtures.variances[gaussians].T ** -0.5):
        row = np.linalg.lstsq(extended[gaussians] * scale[:, None], values[:, i] * scale)[0]
        assert found.means[12:, i] == approx(extended[12:] @ row, abs=0.01)


def test_little_speech_moves_nothing_and_one_sound_moves_nothing_far():
    mixtures, moved, values, gaussians = spoken(0, 50)
    assert np.array_equal(adapted(mixtures, values, gaussians).means, mixtures.means)
    found = adapted(mixtures, np.tile(moved[20], (5000, 1)), np.full(5000, 20)).means
    assert found[20] == approx(moved[20], abs=0.05)
    assert np.abs(found - mixtures.means).max() < 10

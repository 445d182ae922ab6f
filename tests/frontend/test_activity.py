import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, signal

from workbench.frontend.activity import _running_maxima, detect_activity, repeated_frames
from workbench.frontend.mfcc import mfcc
from workbench.records.frames import Activity

RATE = 16000
TIME = np.arange(5 * RATE) / RATE
WHITE = np.random.default_rng(0).normal(size=len(TIME))
BACKGROUNDS = {
    "zeros": 0 * WHITE,
    "offset": 0 * WHITE + 0.01,
    "dither": np.round(WHITE / 2) / 2**15,
    "hiss": WHITE / 300,
    "rumble": signal.lfilter([1], [1, -0.999], WHITE) / 3000,
    "hum": np.sin(2 * np.pi * 60 * TIME) / 50 + WHITE / 10_000,
}


def activity(samples):
    return detect_activity(mfcc(samples, RATE))


@pytest.mark.parametrize("name", BACKGROUNDS)
@pytest.mark.parametrize("gain", [1, 20])
def test_a_steady_sound_of_any_loudness_is_a_pause(name, gain):
    assert (activity(gain * BACKGROUNDS[name]) == Activity.PAUSE).all()


def test_a_step_between_two_backgrounds_is_no_speech():
    steps = np.concatenate([BACKGROUNDS[name] for name in ("dither", "hiss", "zeros", "hiss")])
    assert (activity(steps) == Activity.PAUSE).all()


@pytest.mark.parametrize("name", BACKGROUNDS)
def test_a_syllable_is_found_in_any_background(name):
    envelope = np.sin(np.pi * (TIME - 2) / 0.4) * ((TIME > 2) & (TIME < 2.4))
    found = activity(BACKGROUNDS[name] + envelope * signal.sawtooth(2 * np.pi * 120 * TIME) / 4)
    assert (found[208:230] == Activity.SPEECH).all()
    assert not found[:160].any() and not found[280:].any()


def test_no_frames():
    assert len(activity(np.zeros(10))) == len(repeated_frames(np.zeros((0, 5)))) == 0


@given(st.lists(st.integers(-9, 9), min_size=1, max_size=40), st.integers(0, 50))
def test_running_maxima_are_scipys(values, reach):
    row = np.array([values], np.float32)
    assert (_running_maxima(row, reach) == ndimage.maximum_filter1d(row, 2 * reach + 1)).all()

from pathlib import Path

import numpy as np
import pytest
import scipy.linalg
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from workbench.frontend.plp import _levinson, plp

HERE = Path(__file__).parent


@pytest.mark.parametrize("rate", [8000, 16000])
def test_plp_equals_kaldis(rate):
    samples = soundfile.read(HERE.parent / "fixtures/run-v1/clip.flac")[0][:: 16000 // rate]
    table = np.loadtxt(HERE / "kaldi_plp.csv", delimiter=",")
    rows = table[table[:, 0] == rate]
    assert len(rows) > 5
    assert plp(samples, rate)[rows[:, 1].astype(int)] == approx(rows[:, 2:], abs=0.005)


@given(st.integers(0, 10**6))
def test_the_recursion_solves_the_normal_equations(seed):
    lags = np.fft.irfft(np.random.default_rng(seed).uniform(0.01, 10, 25))[:13]
    predictor, error = _levinson(lags[:, None])
    assert scipy.linalg.toeplitz(lags) @ predictor[:, 0] == approx(error * np.eye(13)[0], abs=1e-9)


@pytest.mark.parametrize("samples", [np.zeros(399), np.zeros(800), np.sin(np.arange(800))])
def test_silence_and_a_pure_tone_are_finite(samples):
    cepstra = plp(samples, 16000)
    assert cepstra.shape == (3 * (len(samples) == 800), 13) and np.isfinite(cepstra).all()

import kaldi_native_fbank as knf
import numpy as np
import pytest
from pytest import approx

from workbench.corpora.named import DEMO_FOLDER
from workbench.formats.audio import read_audio
from workbench.frontend.mfcc import mfcc


@pytest.mark.parametrize("rate", [8000, 11025, 16000, 22050])
def test_mfccs_equal_kaldis(rate):
    samples = read_audio(DEMO_FOLDER / "voice01.ogg", rate, 0, 3)
    samples += np.random.default_rng(0).normal(scale=1e-3, size=len(samples))
    options = knf.MfccOptions()
    options.frame_opts.samp_freq, options.frame_opts.dither, options.use_energy = rate, 0, False
    options.mel_opts.num_bins = 23
    kaldi = knf.OnlineMfcc(options)
    kaldi.accept_waveform(rate, (32768 * samples).tolist())
    kaldi.input_finished()
    expected = np.array([kaldi.get_frame(i) for i in range(kaldi.num_frames_ready)])
    assert mfcc(samples, rate) == approx(expected, abs=0.01)


@pytest.mark.parametrize(("samples", "frames"), [(0, 0), (399, 0), (400, 1), (16000, 98)])
def test_digital_silence_of_any_length_is_finite(samples, frames):
    cepstra = mfcc(np.zeros(samples), 16000)
    assert cepstra.shape == (frames, 13)
    assert np.isfinite(cepstra).all()

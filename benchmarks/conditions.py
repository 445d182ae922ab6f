"""Recordings spoilt in the ways that real ones are. Each function takes samples and their rate."""

from collections.abc import Callable

import numpy as np
import scipy.signal
import soxr

Condition = Callable[[np.ndarray, int], np.ndarray]


def _levels(samples: np.ndarray, step: int) -> np.ndarray:
    blocks = samples[: len(samples) // step * step].reshape(-1, step)
    return 10 * np.log10(blocks.var(axis=1) + 1e-12)


def zeros(samples: np.ndarray, rate: int) -> np.ndarray:
    """A second of digital silence at each end."""
    return np.pad(samples, rate)


def dither(samples: np.ndarray, rate: int) -> np.ndarray:
    """The same, with a 16-bit file's least noise in it."""
    noise = np.random.default_rng(0).integers(-1, 2, (2, rate)) / 2**15
    return np.concatenate([noise[0], samples, noise[1]])


def room_noise(samples: np.ndarray, rate: int) -> np.ndarray:
    """The recording's quietest tenth of a second, repeated for three seconds at each end."""
    step = rate // 10
    quietest = samples[_levels(samples, step).argmin() * step :][:step]
    pause = np.tile(np.concatenate([quietest, quietest[::-1]]), 15)
    return np.concatenate([pause, samples, pause])


def gate(samples: np.ndarray, rate: int, gain: float = 0.0) -> np.ndarray:
    """Silenced, but for 30 ms around whatever is a third of the way from background to peak."""
    step = rate // 100
    levels = _levels(samples, step)
    background = np.quantile(levels, 0.1)
    loud = levels > background + (levels.max() - background) / 3
    passed = np.convolve(loud, np.ones(7), "same").repeat(step) > 0
    return samples[: len(passed)] * np.where(passed, 1, gain)


def soft_gate(samples: np.ndarray, rate: int) -> np.ndarray:
    """The same, turned down by 20 dB."""
    return gate(samples, rate, 0.1)


def telephone(samples: np.ndarray, rate: int) -> np.ndarray:
    """300 to 3,400 Hz, through a rate of 8 kHz."""
    band = scipy.signal.butter(4, (300, 3400), "bandpass", fs=8000, output="sos")
    return soxr.resample(scipy.signal.sosfilt(band, soxr.resample(samples, rate, 8000)), 8000, rate)


def white_noise(samples: np.ndarray, rate: int) -> np.ndarray:
    """15 dB below the whole recording's power."""
    noise = np.random.default_rng(len(samples)).normal(size=len(samples))
    return samples + noise * samples.std() * 10 ** (-15 / 20)


def reverberation(samples: np.ndarray, rate: int) -> np.ndarray:
    """A synthetic room whose echoes fall 60 dB in 0.4 s, and have the direct sound's energy."""
    fading = np.logspace(0, -3, int(0.4 * rate))
    response = np.random.default_rng(0).normal(size=len(fading)) * fading
    response /= np.linalg.norm(response)
    response[0] = 1
    return scipy.signal.fftconvolve(samples, response / 2)[: len(samples)]


CHANNELS = {spoil.__name__: spoil for spoil in (telephone, white_noise, reverberation)}
CONDITIONS: dict[str, Condition] = {
    "clean": lambda samples, _: samples,
    **{spoil.__name__: spoil for spoil in (zeros, dither, room_noise, gate, soft_gate)},
}

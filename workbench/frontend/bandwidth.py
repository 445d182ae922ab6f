"""Noticing audio that has lost its high frequencies, as telephone speech has."""

import numpy as np
import scipy.fft

from workbench.frontend.mfcc import filter_centres, filter_decibels

NARROW = 0.75
"""Audio whose band is under this share of a model's is more than the model can bear."""
_BIN_HZ = 125
_MOST_WINDOWS = 1000
_LOWEST_EDGE_HZ = 3000
_EDGE_BINS = 5  # a resampler's or a codec's filter falls within this many
# A vowel's spectrum has a cliff too, but the background's does not, so both must fall.
_CLIFF_DB, _BACKGROUND_CLIFF_DB = 34.0, 14.0
_EMPTY_DB = 20.0


def bandwidth(samples: np.ndarray, sample_rate: int) -> float:
    """The frequency, in Hz, at which the spectrum falls off a cliff; or else half the rate."""
    length = sample_rate // _BIN_HZ
    windows = samples[: len(samples) // length * length].reshape(-1, length)
    windows = windows[:: 1 + len(windows) // _MOST_WINDOWS]
    windows = windows[windows.any(axis=1)] * np.blackman(length)
    edges = np.arange(_LOWEST_EDGE_HZ // _BIN_HZ, length // 2 - 2 * _EDGE_BINS)
    if not len(windows) or not len(edges):
        return sample_rate / 2
    power = np.square(np.abs(scipy.fft.rfft(windows))) + 1e-20
    overall = 10 * np.log10(power.mean(axis=0))
    background = 10 * np.log10(np.sort(power, axis=0)[3 * len(power) // 10])
    falls = _falls(overall, edges) * (_falls(background, edges) > _BACKGROUND_CLIFF_DB)
    if falls.max() < _CLIFF_DB:
        return sample_rate / 2
    edge = edges[falls.argmax()]
    fallen = overall[edge:] < overall[edge - _EDGE_BINS : edge].mean() - _CLIFF_DB / 2
    return float(_BIN_HZ * (edge + fallen.argmax()))


def _falls(decibels: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """From just below each edge to both what is just above it and all the rest."""
    near = np.convolve(decibels, np.full(_EDGE_BINS, 1 / _EDGE_BINS), "valid")
    rest = decibels[::-1].cumsum()[::-1] / np.arange(len(decibels), 0, -1)
    return near[edges - _EDGE_BINS] - np.maximum(near[edges + _EDGE_BINS], rest[edges + _EDGE_BINS])


def is_too_narrow(hertz: float, sample_rate: int, training_mean: np.ndarray) -> bool:
    """Whether a model misses much in audio of this bandwidth, given its mean training MFCCs."""
    if hertz >= NARROW * sample_rate / 2:
        return False
    decibels, lost = filter_decibels(training_mean), filter_centres(sample_rate) > hertz
    return bool(decibels[lost][-2:].mean() > decibels[~lost][-5:].mean() - _EMPTY_DB)

"""Mel-frequency cepstral coefficients, to Kaldi's definition with no dither and C0 for energy."""

from functools import cache

import numpy as np
import scipy.fft

from workbench.jit import jit
from workbench.records.hypothesis import FRAME_SECONDS

CEPSTRA = 13
WINDOW_SECONDS = 0.025
_FILTERS = 23
_LOWEST_HZ = 20.0
_LIFTER = 22
_PRE_EMPHASIS = 0.97
_FULL_SCALE = 32768
# Near 16-bit rounding noise, so that digital silence is no wild outlier.
_ENERGY_FLOOR = 1.0
_BLOCK = 128  # frames whose spectra fit in the processor's cache

LIFTERING = 1 + _LIFTER / 2 * np.sin(np.pi * np.arange(CEPSTRA) / _LIFTER)
_COSINES = scipy.fft.dct(np.eye(_FILTERS), norm="ortho")[:, :CEPSTRA]
_TO_CEPSTRA = (_COSINES * LIFTERING).astype(np.float32)
_TO_DECIBELS = (10 / np.log(10) * _COSINES / LIFTERING).T.astype(np.float32)


def mfcc(samples: np.ndarray, sample_rate: int) -> np.ndarray:
    """Mel-frequency cepstral coefficients of 25 ms windows, one every 10 ms.

    Parameters
    ----------
    samples : ndarray, shape (samples,)
        Mono, in [-1, 1].
    sample_rate : int
        In Hz.

    Returns
    -------
    ndarray, shape (frames, 13)
        float32, with C0 first. The last partial window is dropped.

    Examples
    --------
    >>> mfcc(np.zeros(16000), 16000).shape
    (98, 13)
    """
    return np.log(filter_energies(samples, sample_rate)) @ _TO_CEPSTRA


def filter_energies(samples: np.ndarray, sample_rate: int) -> np.ndarray:
    """(frames, 23): the power in each mel filter."""
    window, filters, bands = _tables(sample_rate)
    step = round(sample_rate * FRAME_SECONDS)
    count = max(0, 1 + (len(samples) - len(window)) // step)
    samples = np.ascontiguousarray(samples, np.float32)
    energies = np.empty((count, _FILTERS), np.float32)
    padded = np.zeros((min(count, _BLOCK), filters.shape[1] - 2), np.float32)
    for first in range(0, count, _BLOCK):
        block = padded[: count - first]
        _cut_windows(samples[first * step :], step, window, block)
        parts = scipy.fft.rfft(block).view(np.float32)
        _apply_filters(parts, filters, bands, energies[first:])
    return np.maximum(energies, _ENERGY_FLOOR)


def filter_decibels(cepstra: np.ndarray) -> np.ndarray:
    """(frames, 23): the smoothed mel spectrum that these MFCCs describe, in dB."""
    return cepstra @ _TO_DECIBELS


def filter_centres(sample_rate: int) -> np.ndarray:
    """The middle of each mel filter, in Hz."""
    mels = np.linspace(_mel(_LOWEST_HZ), _mel(sample_rate / 2), _FILTERS + 2)[1:-1]
    return 700 * np.expm1(mels / 1127)


@jit
def _cut_windows(samples: np.ndarray, step: int, window: np.ndarray, out: np.ndarray) -> None:
    emphasis = np.float32(_PRE_EMPHASIS)
    for frame in range(len(out)):
        piece = samples[frame * step : frame * step + len(window)]
        total = np.float32(0)
        for i in range(len(piece)):
            total += piece[i]
        offset = np.float32((1 - _PRE_EMPHASIS) * total / len(piece))
        # The window is zero at its first sample, which therefore needs no predecessor.
        for i in range(len(piece) - 1):
            out[frame, i + 1] = (piece[i + 1] - emphasis * piece[i] - offset) * window[i + 1]


@jit
def _apply_filters(
    parts: np.ndarray, filters: np.ndarray, bands: np.ndarray, out: np.ndarray
) -> None:
    """``parts**2 @ filters.T``, within each filter's band, which is a tenth of the work."""
    for frame in range(len(parts)):
        for number in range(len(filters)):
            energy = np.float32(0)
            for k in range(bands[number, 0], bands[number, 1]):
                energy += filters[number, k] * parts[frame, k] * parts[frame, k]
            out[frame, number] = energy


@cache
def _tables(sample_rate: int) -> tuple[np.ndarray, ...]:
    """The window, the mel filters over real and imaginary parts in turn, and their bands."""
    length = int(sample_rate * WINDOW_SECONDS)
    window = _FULL_SCALE * np.hanning(length) ** 0.85
    bins = _mel(np.fft.rfftfreq(1 << (length - 1).bit_length(), 1 / sample_rate))
    edges, spacing = np.linspace(_mel(_LOWEST_HZ), bins[-1], _FILTERS + 2, retstep=True)
    filters = np.maximum(0, 1 - np.abs(bins.repeat(2) - edges[1:-1, None]) / spacing)
    # Bands are widened to whole vectors of the processor's.
    lows, highs = 2 * bins.searchsorted([edges[:-2], edges[2:]])
    bands = np.column_stack([lows, np.minimum(highs + (lows - highs) % 16, filters.shape[1])])
    return window.astype(np.float32), filters.astype(np.float32), bands.astype(np.uint64)


def _mel(hertz: np.ndarray | float) -> np.ndarray:
    return 1127 * np.log1p(np.divide(hertz, 700))

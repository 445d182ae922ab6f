"""Perceptual linear prediction (Hermansky, 1990), to Kaldi's definition with no dither."""

import numpy as np
import scipy.fft

from workbench.frontend.mfcc import CEPSTRA, LIFTERING, filter_centres, filter_energies

_LOUDNESS_POWER = 0.33333


def plp(samples: np.ndarray, sample_rate: int) -> np.ndarray:
    """Cepstra of an all-pole model of the loudness spectrum, on the same frames as ``mfcc``.

    Parameters
    ----------
    samples : ndarray, shape (samples,)
        Mono, in [-1, 1].
    sample_rate : int
        In Hz.

    Returns
    -------
    ndarray, shape (frames, 13)
        float32. The first is the log of the prediction error.

    Examples
    --------
    >>> plp(np.zeros(16000), 16000).shape
    (98, 13)
    """
    squares = filter_centres(sample_rate) ** 2
    equal_loudness = (squares / (squares + 1.6e5)) ** 2 * (squares + 1.44e6) / (squares + 9.61e6)
    loudness = (filter_energies(samples, sample_rate) * equal_loudness) ** _LOUDNESS_POWER
    spectra = np.pad(loudness, ((0, 0), (1, 1)), "edge")
    predictor, error = _levinson(scipy.fft.irfft(spectra)[:, :CEPSTRA].T)
    cepstra = np.empty_like(predictor)
    cepstra[0] = np.log(error)
    for n in range(1, CEPSTRA):
        earlier = np.arange(1, n)[:, None] * cepstra[1:n] * predictor[n - 1 : 0 : -1]
        cepstra[n] = -predictor[n] - earlier.sum(axis=0) / n
    return (cepstra.T * LIFTERING).astype(np.float32)


def _levinson(correlations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From (lags, frames), each frame's inverse filter, which begins with 1, and its error."""
    predictor, error = np.zeros_like(correlations), correlations[0]
    predictor[0] = 1
    for order in range(1, len(correlations)):
        reflection = -(predictor[:order] * correlations[order:0:-1]).sum(axis=0) / error
        predictor[: order + 1] += reflection * predictor[order::-1]
        error = error * (1 - reflection**2)
    return predictor, error

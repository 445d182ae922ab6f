"""Telling speech from pauses, by how the spectrum moves and not by how loud it is."""

import numpy as np

from workbench.frontend.mfcc import filter_decibels
from workbench.jit import jit
from workbench.records.frames import Activity

_BAND_FILTERS = 4
_SMOOTHING = 2  # frames on each side
_STEADY_FRAMES = 50  # on each side; a sound that stays level for so long is background
_RISE_DB = 9.0  # above the background, in some band
_RANGE_DB = 30.0  # below the recording's loud speech
_MUTED_DB = 15.0  # below the rounding noise of 16-bit samples
_MARGIN_FRAMES = 30  # weak sounds are never further than this from a loud one


def detect_activity(cepstra: np.ndarray) -> np.ndarray:
    """Voice activity detection: label each frame as speech, quiet, muted or a pause.

    Parameters
    ----------
    cepstra : ndarray, shape (frames, 13)
        One utterance's MFCCs, before normalisation.

    Returns
    -------
    ndarray, shape (frames,)
        int8 values of ``Activity``.
    """
    decibels = filter_decibels(cepstra)
    # A window that only overlaps digital silence is no fair sample of the background either.
    muted = _widened(decibels.mean(axis=1) < _MUTED_DB, 2)
    speech = np.zeros(len(cepstra), bool)
    if not muted.all():
        speech[~muted] = _speech(decibels[~muted])
    activity = np.full(len(cepstra), Activity.QUIET, np.int8)
    activity[muted], activity[speech] = Activity.MUTED, Activity.SPEECH
    long_muted = _widened(~_widened(~muted, _MARGIN_FRAMES // 2), _MARGIN_FRAMES // 2)
    activity[long_muted | ~_widened(speech, _MARGIN_FRAMES)] = Activity.PAUSE
    return activity


def repeated_frames(features: np.ndarray) -> np.ndarray:
    """The same for features of an unknown kind, where only digital silence can be told."""
    repeats = np.zeros(len(features), bool)
    repeats[1:] = (features[1:] == features[:-1]).all(axis=1)
    return np.where(repeats, Activity.MUTED, Activity.SPEECH).astype(np.int8)


def _speech(decibels: np.ndarray) -> np.ndarray:
    bands = _smoothed_bands(decibels)
    # An opening removes the peaks that are narrower than its window, and keeps the steps.
    background = _running_maxima(-_running_maxima(-bands, _STEADY_FRAMES), _STEADY_FRAMES)
    risen, level = (bands - background).max(axis=0) > _RISE_DB, bands.max(axis=0)
    if not risen.any():
        return risen
    levels = np.sort(level[risen])
    return risen & (level > levels[9 * len(levels) // 10] - _RANGE_DB)


def _widened(marks: np.ndarray, frames: int) -> np.ndarray:
    return _running_maxima(marks[None].astype(np.float32), frames)[0] > 0


@jit
def _smoothed_bands(decibels: np.ndarray) -> np.ndarray:
    """(bands, frames): means over neighbouring filters and frames."""
    frames, filters = decibels.shape
    bands = np.empty((-(-filters // _BAND_FILTERS), frames), np.float32)
    for band in range(len(bands)):
        low, high = band * _BAND_FILTERS, min((band + 1) * _BAND_FILTERS, filters)
        for frame in range(frames):
            first, last = max(0, frame - _SMOOTHING), min(frame + _SMOOTHING + 1, frames)
            total = 0.0
            for near in range(first, last):
                for number in range(low, high):
                    total += decibels[near, number]
            bands[band, frame] = total / ((last - first) * (high - low))
    return bands


@jit
def _running_maxima(rows: np.ndarray, reach: int) -> np.ndarray:
    maxima = rows.copy()
    for number in range(len(rows)):
        row, top = rows[number], maxima[number]
        for shift in range(1, reach + 1):
            later, later_top = row[shift:], top[shift:]
            for t in range(len(later)):
                top[t] = later[t] if later[t] > top[t] else top[t]
            for t in range(len(later)):
                later_top[t] = row[t] if row[t] > later_top[t] else later_top[t]
    return maxima

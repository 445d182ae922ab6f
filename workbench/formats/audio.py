"""Recordings, as mono samples at any rate."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr

from workbench.errors import InputError
from workbench.formats.addresses import parse_address
from workbench.formats.audio_headers import cut_short, ffmpeg_container, is_cut_short
from workbench.formats.ffmpeg import decode
from workbench.formats.text import unreadable

_LOSSLESS = (
    ".wav .flac .sph .nist .wv1 .wv2 .shn .aif .aiff .aifc .au .snd .caf .w64 .rf64 .wv .ape"
)
_LOSSY = ".ogg .oga .opus .spx .mp3 .mp2 .m4a .m4b .aac .weba .mka .wma .amr .ac3"
_VIDEO = ".webm .mp4 .mov .3gp .mkv .asf .wmv .avi"
AUDIO_SUFFIXES = (*_LOSSLESS.split(), *_LOSSY.split(), *_VIDEO.split())
"""In order of preference, for a recording that is there in several formats."""
MAX_SECONDS = 1800
"""The longest utterance. A longer recording can be used in parts."""

_OVERSHOOT_SECONDS = 0.5
"""How far a segment may run past its recording, since times are often rounded up."""
_OGG_PAGE_SECONDS = 5
_INVERTED_CORRELATION = -0.2
_SILENT_POWER_RATIO = 1e-3


class AudioInfo(NamedTuple):
    sample_rate: int
    seconds: float


class _Recording(NamedTuple):
    sample_rate: int
    length: int
    read: Callable[[int, int], np.ndarray]
    """From one sample up to another, shape (samples, channels)."""


def audio_info(path: Path) -> AudioInfo:
    """A recording's sample rate and length."""
    with _open(Path(path)) as recording:
        return AudioInfo(recording.sample_rate, recording.length / recording.sample_rate)


def read_audio(
    path: Path, sample_rate: int, start: float = 0.0, end: float | None = None
) -> np.ndarray:
    """Read a recording, or a part of it, as mono samples at a given rate.

    Parameters
    ----------
    path : Path
        An audio or video file. Its channels are mixed down.
    sample_rate : int
        In Hz. A recording at another rate is resampled.
    start, end : float
        In seconds. An ``end`` of None is the end of the recording.

    Returns
    -------
    ndarray, shape (samples,)
        float32 in [-1, 1].
    """
    with _open(Path(path)) as recording:
        channels = recording.read(*_sample_range(path, recording, start, end))
    if not np.isfinite(channels).all():
        raise InputError(f"{path}: some samples are NaN or infinite. Export the recording again.")
    samples = _mix_down(_chosen_channels(Path(path), channels))
    if recording.sample_rate != sample_rate:
        samples = soxr.resample(samples, recording.sample_rate, sample_rate)
    peak = max(samples.max(initial=0.0), -samples.min(initial=0.0))
    # Float files and resampling can pass full scale, and clipping would distort them.
    return samples / peak if peak > 1 else samples


def _chosen_channels(path: Path, channels: np.ndarray) -> np.ndarray:
    file, *_, channel = parse_address(path)
    if channel is None:
        return channels
    if channel >= channels.shape[1]:
        raise InputError(
            f"{file}: has {channels.shape[1]} channel(s), so no channel {channel}. Count from 0."
        )
    return channels[:, [channel]]


def _mix_down(channels: np.ndarray) -> np.ndarray:
    """The mean of the channels, with inverted ones turned over and silent ones not counted."""
    if channels.shape[1] == 1 or len(channels) < 2:
        return np.ascontiguousarray(channels[:, 0])
    centred = channels - channels.mean(axis=0, dtype=float).astype(np.float32)
    covariance = np.einsum("ti,tj->ij", centred, centred, dtype=float)
    power = covariance.diagonal()
    signs = np.zeros(len(power))
    for channel in range(len(power)):  # Each is compared with the sum of those before it.
        scale = np.sqrt(power[channel] * abs(signs @ covariance @ signs))
        signs[channel] = -1 if signs @ covariance[channel] < _INVERTED_CORRELATION * scale else 1
    audible = np.count_nonzero(power >= _SILENT_POWER_RATIO * power.max())
    return np.einsum("ti,i->t", channels, (signs / audible).astype(np.float32))


def _sample_range(
    path: Path, recording: _Recording, start: float, end: float | None
) -> tuple[int, int]:
    rate = recording.sample_rate
    seconds = recording.length / rate
    end = seconds if end is None else end
    if not 0 <= start <= min(end, seconds) or end > seconds + _OVERSHOOT_SECONDS:
        raise InputError(
            f"{path}: lasts {seconds:.2f} s, so it has no part from {start:g} to {end:g} s. "
            "Give start and end in seconds."
        )
    if end - start > MAX_SECONDS:
        raise InputError(
            f"{path}: {end - start:.0f} s is over the limit of {MAX_SECONDS} s an utterance. "
            "Cut it up with a manifest's start and end columns, or with a TextGrid."
        )
    return round(start * rate), min(round(end * rate), recording.length)


@contextmanager
def _open(path: Path) -> Iterator[_Recording]:
    file, offset, *_ = parse_address(path)
    if not offset and (container := ffmpeg_container(file)):
        samples, rate = decode(file, container)
        yield _Recording(rate, len(samples), lambda first, last: np.array(samples[first:last]))
        return
    try:
        with soundfile.SoundFile(_archive_entry(file, offset) if offset else file) as sound:
            if is_cut_short(file, sound):
                raise cut_short(path)
            yield _Recording(sound.samplerate, sound.frames, partial(_read_part, sound))
    except (soundfile.SoundFileError, TypeError) as error:  # TypeError is for a .raw file.
        reason = getattr(error, "error_string", "it has no header").rstrip(".")
        raise InputError(
            f"{path}: not readable as audio ({reason}). "
            "If it is not damaged or cut short, convert it to a new WAV or FLAC file."
        ) from None


def _archive_entry(archive: Path, offset: int) -> int:
    """A file descriptor, which libsndfile reads from its position on and then closes."""
    try:
        with archive.open("rb", buffering=0) as file:
            file.seek(offset)
            return os.dup(file.fileno())
    except OSError as error:
        raise unreadable(archive, error) from None


def _read_part(sound: soundfile.SoundFile, first: int, last: int) -> np.ndarray:
    target = first
    if sound.format == "OGG":  # libsndfile lands off target in the last page.
        target = max(0, min(first, sound.frames - _OGG_PAGE_SECONDS * sound.samplerate))
    position = sound.seek(target) if first else 0
    return sound.read(last - position, dtype="float32", always_2d=True)[first - position :]

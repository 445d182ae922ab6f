"""Recordings, in any format that libsndfile reads."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr

from workbench.errors import InputError
from workbench.formats.text import unreadable

AUDIO_SUFFIXES = (".wav", ".flac", ".sph", ".ogg", ".opus", ".mp3", ".aif", ".aiff", ".au", ".nist")
MAX_SECONDS = 1800
"""The longest utterance. A longer recording can be used in parts."""

_OVERSHOOT_SECONDS = 0.5
"""How far a segment may run past its recording, since times are often rounded up."""
_OGG_PAGE_SECONDS = 5


class AudioInfo(NamedTuple):
    sample_rate: int
    seconds: float


def audio_info(path: Path) -> AudioInfo:
    """What a recording's header says."""
    with _open(path) as sound:
        return AudioInfo(sound.samplerate, sound.frames / sound.samplerate)


def read_audio(
    path: Path, sample_rate: int, start: float = 0.0, end: float | None = None
) -> np.ndarray:
    """A recording from ``start`` to ``end`` seconds, as mono float32 samples in [-1, 1]."""
    with _open(path) as sound:
        first, last = _sample_range(path, sound, start, end)
        position = sound.seek(_seek_target(sound, first)) if first else 0
        samples = sound.read(last - position, dtype="float32")[first - position :]
        recorded_rate = sound.samplerate
    if samples.ndim == 2:
        samples = samples.mean(axis=1)
    if recorded_rate != sample_rate:
        samples = soxr.resample(samples, recorded_rate, sample_rate)
    peak = max(samples.max(initial=0.0), -samples.min(initial=0.0))
    if not np.isfinite(peak):
        raise InputError(f"{path}: some samples are NaN or infinite. Export the recording again.")
    # Float files and resampling can pass full scale, and clipping would distort them.
    return samples / peak if peak > 1 else samples


def _sample_range(
    path: Path, sound: soundfile.SoundFile, start: float, end: float | None
) -> tuple[int, int]:
    seconds = sound.frames / sound.samplerate
    end = seconds if end is None else end
    if not 0 <= start <= min(end, seconds) or end > seconds + _OVERSHOOT_SECONDS:
        raise InputError(
            f"{path}: lasts {seconds:.2f} s, so it has no part from {start:g} to {end:g} s. "
            "Give start and end in seconds."
        )
    if end - start > MAX_SECONDS:
        raise InputError(
            f"{path}: {end - start:.0f} s is over the limit of {MAX_SECONDS} s an utterance. "
            "Cut it up with a manifest's start and end columns."
        )
    return round(start * sound.samplerate), min(round(end * sound.samplerate), sound.frames)


def _seek_target(sound: soundfile.SoundFile, first: int) -> int:
    """Where to start decoding, for the samples from ``first`` on to be right."""
    if sound.format == "OGG":  # libsndfile lands off target in the last page.
        return max(0, min(first, sound.frames - _OGG_PAGE_SECONDS * sound.samplerate))
    if sound.format == "MP3":  # A frame borrows bits from those before it.
        return max(0, first - sound.samplerate)
    return first


@contextmanager
def _open(path: Path) -> Iterator[soundfile.SoundFile]:
    try:
        with soundfile.SoundFile(path) as sound:
            yield sound
    except (soundfile.SoundFileError, TypeError) as error:  # TypeError is for a .raw file.
        raise _refusal(Path(path), error) from None


def _refusal(path: Path, error: Exception) -> InputError:
    """libsndfile's own messages name neither a missing file nor a remedy."""
    try:
        with path.open("rb") as file:
            header = file.read(1024)
    except (OSError, ValueError) as cause:
        return unreadable(path, cause)
    if header.startswith(b"NIST_1A") and b"shorten" in header:
        return InputError(
            f"{path}: SPHERE compressed with shorten is not supported. "
            "Convert it with sph2pipe -p -f wav, into a new folder."
        )
    reason = getattr(error, "error_string", "it has no header").rstrip(".")
    return InputError(f"{path}: not readable as audio ({reason}). Convert it to WAV or FLAC.")

"""Recordings that FFmpeg decodes, through av.

Seeking in them is inexact or impossible. So each is decoded once into a temporary file, and its
parts are read from that.
"""

import os
import tempfile
import threading
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
lazy import av

from workbench.errors import InputError
from workbench.formats.audio_headers import Container, cut_short

_KEPT_FILES = 64
_KEPT_BYTES = 4 * 2**30
_LENGTH_SLACK_SECONDS = 0.25
"""A stated length may count the codec's delay and padding."""


class Decoded(NamedTuple):
    samples: np.ndarray
    """Read-only float32, shape (samples, channels)."""
    sample_rate: int


_Version = tuple[Path, int, int, int]
_recent: dict[_Version, Decoded] = {}
_refusals: dict[_Version, str] = {}
"""Or a damaged recording would be decoded again for each of its parts."""
_recent_lock = threading.Lock()


def decode(path: Path, container: Container) -> Decoded:
    """The first audio track of a file. The latest results are kept until the file changes."""
    status = path.stat()
    key = (path.absolute(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    if key in _refusals:
        raise InputError(_refusals[key])
    try:
        decoded = _recent.get(key) or _decode(path, container)
    except InputError as error:
        _refusals[key] = str(error)
        raise
    except OSError as error:
        raise InputError(
            f"{path}: cannot be decoded into the temporary folder ({error.strerror}). "
            "Free some space there, or set TMPDIR."
        ) from None
    with _recent_lock:
        _recent.pop(key, None)
        _recent[key] = decoded
        # However long they are, each worker thread keeps the recording that it is reading.
        while len(_recent) > (os.cpu_count() or 1) and _too_much_is_kept():
            del _recent[next(iter(_recent))]
    return decoded


def _too_much_is_kept() -> bool:
    size = sum(decoded.samples.nbytes for decoded in _recent.values())
    return len(_recent) > _KEPT_FILES or size > _KEPT_BYTES


def _decode(path: Path, container: Container) -> Decoded:
    try:
        with tempfile.TemporaryFile() as scratch:
            sample_rate, channels = _write_samples(path, container, scratch)
            scratch.flush()
            return Decoded(np.memmap(scratch, np.float32, "r").reshape(-1, channels), sample_rate)
    except av.FFmpegError as error:
        raise InputError(
            f"{path}: not readable as audio ({error.strerror}), so probably damaged or cut short. "
            "Get a whole copy."
        ) from None


def _write_samples(path: Path, container: Container, out: IO[bytes]) -> tuple[int, int]:
    """Write interleaved float32 samples, and return their rate and number of channels."""
    with av.open(str(path.absolute()), format=container.demuxer) as source:
        if not source.streams.audio:
            raise InputError(f"{path}: has no audio track. Leave it out.")
        track, to_floats = source.streams.audio[0], av.AudioResampler(format="flt")
        shapes, reached = set(), 0.0
        for packet in source.demux():  # Video too, since it may outlast the sound.
            if packet.pts is not None and packet.time_base:
                end = (packet.pts + (packet.duration or 0)) * packet.time_base
                reached = max(reached, float(end))
            for frame in track.decode(packet) if packet.stream is track else ():
                shapes.add((frame.sample_rate, len(frame.layout.channels)))
                if len(shapes) > 1:
                    raise InputError(
                        f"{path}: its sample rate or channels change midway. "
                        "Save it as a new WAV file."
                    )
                out.writelines(part.to_ndarray().tobytes() for part in to_floats.resample(frame))
        stated = (source.duration or 0) / av.time_base if container.states_length else 0
    if not shapes:
        raise InputError(
            f"{path}: holds no samples, so it is probably cut short. Get a whole copy."
        )
    sample_rate, channels = shapes.pop()
    seconds = out.tell() / (np.float32().itemsize * channels * sample_rate)
    if max(reached, seconds) < stated - _LENGTH_SLACK_SECONDS:
        raise cut_short(path)
    return sample_rate, channels

"""Precomputed features: HTK parameter files, Kaldi archives and NumPy arrays."""

import re
import struct
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np
lazy from kaldiio.matio import read_matrix_or_vector

from workbench.errors import InputError
from workbench.formats.addresses import parse_address, source_file
from workbench.formats.audio import AUDIO_SUFFIXES, MAX_SECONDS
from workbench.formats.text import unreadable
from workbench.records.hypothesis import FRAME_SECONDS

_FEATURE_SUFFIXES = (".npy", ".ark", ".htk", ".mfc", ".mfcc", ".plp", ".fbank", ".fea")
_KALDI_RANGE = re.compile(r"([0-9]{1,9}):([0-9]{1,9})|:")
_KALDI_ROW_OVERSHOOT = 3
"""Kaldi lets a range pass the last row, since it computes ranges from times."""
# The row count follows the matrix's type, and in a compressed one its range too.
_KALDI_HEADER = re.compile(rb"\x00B(?:[FD]M \x04|CM[23]? .{8})(?P<rows>.{4})", re.DOTALL)

# Frames, period in 100 ns, bytes a frame, parameter kind.
_HTK_HEADER = struct.Struct(">iiHH")
_HTK_BASE_KIND, _HTK_COMPRESSED, _HTK_CHECKSUM, _HTK_QUANTISED = 0o77, 0o2000, 0o10000, 0o40000
_HTK_INTEGER_KINDS = {0: "WAVEFORM", 5: "IREFC", 10: "DISCRETE"}
_HTK_CHECKSUM_MODULUS = 36897


def is_feature_file(path: Path) -> bool:
    """Whether the path names features rather than a recording."""
    file, offset, _, channel = parse_address(path)
    suffix = file.suffix.lower()
    if suffix in AUDIO_SUFFIXES or channel is not None:
        return False
    try:
        if offset is not None:
            with file.open("rb") as archive:
                archive.seek(offset)
                return archive.read(4) != b"RIFF"
        # HTK files have no settled suffix.
        return suffix in _FEATURE_SUFFIXES or _htk_header(path) is not None
    except OSError, ValueError:
        return suffix in _FEATURE_SUFFIXES


def read_features(path: Path, period: float = FRAME_SECONDS) -> np.ndarray:
    """A (frames, dimensions) float32 array, brought to a frame every 10 ms.

    ``period`` is the file's own, in seconds. An HTK file records it.
    """
    try:
        if source_file(path) != path or path.suffix.lower() == ".ark":
            features = _read_kaldi(path, period)
        elif path.suffix.lower() == ".npy":
            features = _read_npy(path)
        else:
            features, period = _read_htk(path)
    except OSError as error:
        raise unreadable(source_file(path), error) from None
    if features.ndim != 2 or features.shape[1] == 0 or features.dtype.kind not in "fiu":
        raise InputError(
            f"{path}: holds {features.dtype} of shape {features.shape}. "
            "Features are real numbers of shape (frames, dimensions)."
        )
    _check_length(path, len(features), period)
    features = np.array(features, dtype=np.float32, order="C")
    if not np.isfinite(features).all():
        raise InputError(f"{path}: some features are NaN or infinite. Compute them again.")
    return _every_10_ms(features, period)


def _every_10_ms(features: np.ndarray, period: float) -> np.ndarray:
    """Interpolated between the frames' centres. Repeated frames would pass for digital silence."""
    if abs(period - FRAME_SECONDS) < 1e-5 or not len(features):
        return features
    centres = np.arange(round(len(features) * period / FRAME_SECONDS)) + 0.5
    places = (centres * FRAME_SECONDS / period - 0.5).clip(0, len(features) - 1)
    before, after = (features[edge(places).astype(int)] for edge in (np.floor, np.ceil))
    return before + (places % 1).astype(np.float32)[:, None] * (after - before)


def _check_length(path: Path, frames: int, period: float) -> None:
    if frames * period > MAX_SECONDS:
        raise InputError(
            f"{path}: {frames} frames is over the limit of {MAX_SECONDS} s an utterance. Cut it up."
        )


def _read_npy(path: Path) -> np.ndarray:
    try:
        # Mapped, so that the shape is checked before anything is allocated.
        return np.lib.format.open_memmap(path, mode="r")
    except ValueError as error:
        raise InputError(f"{path}: not a NumPy array of numbers ({error}).") from None


def _read_kaldi(path: Path, period: float) -> np.ndarray:
    # kaldiio's general loaders run commands and unpickle; this one only parses matrices.
    archive, offset, ranges, _ = parse_address(path)
    if offset is None:
        raise InputError(f"{path}: name one matrix as {path.name}:OFFSET, as feats.scp does.")
    matrix = None
    with archive.open("rb") as file:
        file.seek(offset)
        header = file.read(22)
        file.seek(offset)
        binary = _KALDI_HEADER.match(header)
        if binary and not ranges:
            _check_length(path, int.from_bytes(binary["rows"], "little"), period)
        with suppress(ValueError, AssertionError, MemoryError, OverflowError, struct.error):
            if binary:
                matrix = read_matrix_or_vector(file)
            elif header.lstrip().startswith(b"["):
                matrix = _read_kaldi_text(file)
    if matrix is None:
        raise InputError(f"{path}: no whole Kaldi matrix at this offset. Write feats.scp again.")
    return _kaldi_part(path, matrix, ranges) if ranges else matrix


def _kaldi_part(path: Path, matrix: np.ndarray, ranges: str) -> np.ndarray:
    """The rows, and perhaps columns, that ``0:99,0:12`` names. Both ends are included."""
    slices = []
    for axis, text in enumerate(ranges.split(",")):
        bounds = _KALDI_RANGE.fullmatch(text.strip())
        size = matrix.shape[axis] if axis < matrix.ndim else 0
        first, last = map(int, bounds.groups()) if bounds and bounds[1] else (0, size - 1)
        limit = size + (_KALDI_ROW_OVERSHOOT if axis == 0 else 0)
        if not bounds or first >= size or not first <= last < limit:
            raise InputError(
                f"{path}: the matrix has shape {matrix.shape}, so no part [{ranges}]. "
                "Give [FIRST:LAST] for rows, or [FIRST:LAST,FIRST:LAST], counting from 0."
            )
        slices.append(slice(first, last + 1))
    return matrix[tuple(slices)]


def _read_kaldi_text(file: BinaryIO) -> np.ndarray:
    """kaldiio would read the whole matrix as integers when its first value is a plain 0."""
    rows = []
    for line in file:
        rows.append(line.strip(b"[] \r\n").split())
        if b"]" in line:
            return np.array([row for row in rows if row], dtype=np.float32)
    raise ValueError("no closing bracket")


def _htk_header(path: Path) -> tuple[int, int, int, int] | None:
    """The header's fields, if they account for the file's size."""
    with path.open("rb") as file:
        header = file.read(_HTK_HEADER.size)
    if len(header) < _HTK_HEADER.size:
        return None
    frames, period, width, kind = _HTK_HEADER.unpack(header)
    size = _HTK_HEADER.size + frames * width + (2 if kind & _HTK_CHECKSUM else 0)
    return (frames, period, width, kind) if width and size == path.stat().st_size else None


def _read_htk(path: Path) -> tuple[np.ndarray, float]:
    """The features, and their period in seconds."""
    header = _htk_header(path)
    if header is None:
        raise InputError(
            f"{path}: its size does not match an HTK header, so it is cut short, little-endian "
            "or in another format, such as Sphinx's. Write it with HCopy, or as .npy."
        )
    frames, ticks, width, kind = header
    period = ticks / 1e7
    compressed = bool(kind & _HTK_COMPRESSED)
    name = "_V" if kind & _HTK_QUANTISED else _HTK_INTEGER_KINDS.get(kind & _HTK_BASE_KIND)
    if name or width % (2 if compressed else 4) or (compressed and frames < 4):
        raise InputError(f"{path}: HTK kind {name or kind} is not supported. Use MFCC or USER.")
    if not 0.001 <= period <= 0.1:
        raise InputError(
            f"{path}: has a frame every {ticks / 1e4:g} ms, not 1 to 100. Set TARGETRATE = 100000."
        )
    _check_length(path, frames - 4 * compressed, period)
    body = path.read_bytes()[_HTK_HEADER.size :]
    if kind & _HTK_CHECKSUM:
        body, checksum = body[:-2], int.from_bytes(body[-2:], "big")
        if int.from_bytes(body, "big") % _HTK_CHECKSUM_MODULUS != checksum:
            raise InputError(f"{path}: its checksum is wrong, so it is damaged. Write it again.")
    if not compressed:
        return np.frombuffer(body, ">f4").reshape(frames, width // 4), period
    # A scale and an offset for each dimension take the room of the first four frames.
    scale, offset = np.frombuffer(body, ">f4", count=width).reshape(2, -1)
    return (np.frombuffer(body, ">i2").reshape(frames, -1)[4:] + offset) / scale, period

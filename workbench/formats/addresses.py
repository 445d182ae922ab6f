"""Paths that name a part of a file: an entry of a Kaldi archive, or one channel of a recording."""

import re
from pathlib import Path
from typing import NamedTuple

_ADDRESS = re.compile(
    r"(?P<name>.+?)(?::(?P<offset>[0-9]{1,18})(?:\[(?P<ranges>[^][]*)\])?)?"
    r"(?:#channel=(?P<channel>[0-9]{1,4}))?"
)


class Address(NamedTuple):
    file: Path
    offset: int | None = None
    """Bytes into an archive, as in ``feats.ark:12``."""
    ranges: str | None = None
    """Rows and columns of a matrix, as in ``feats.ark:12[0:99,0:12]``."""
    channel: int | None = None
    """Counted from 0, as in ``call.wav#channel=1``."""


def parse_address(path: Path) -> Address:
    parts = _ADDRESS.fullmatch(path.name)
    if not parts:
        return Address(path)
    offset, channel = (int(part) if part else None for part in parts.group("offset", "channel"))
    return Address(path.with_name(parts["name"]), offset, parts["ranges"], channel)


def source_file(path: Path) -> Path:
    """The file itself, without any offset, ranges or channel."""
    return parse_address(path).file


def with_channel(path: Path, channel: int) -> Path:
    return path.with_name(f"{path.name}#channel={channel}")

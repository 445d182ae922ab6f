"""TIMIT's label files, which count samples, and Festival's, which give each label's end."""

import math
import re
from pathlib import Path

from workbench.errors import InputError
from workbench.formats.text import read_lines
from workbench.records.hypothesis import Interval

TIMIT_RATE = 16000
_TIMIT_ROW = re.compile(r"([0-9]{1,12})\s+([0-9]{1,12})\s+(.+)")
_TIMIT_SENTENCE = re.compile(r"s[aix][0-9]+", re.IGNORECASE)


def is_timit_name(path: Path) -> bool:
    return _TIMIT_SENTENCE.fullmatch(path.stem) is not None


def timit_id(path: Path) -> str:
    """``FCJF0_SX37``, since several speakers read each sentence."""
    return f"{path.parent.name}_{path.stem}".upper()


def read_timit_labels(path: Path) -> list[Interval]:
    """The rows of a ``.PHN``, ``.WRD`` or ``.TXT`` file."""
    intervals = []
    for origin, line in read_lines(path):
        row = _TIMIT_ROW.fullmatch(line)
        if not row or int(row[2]) < int(row[1]):
            raise InputError(
                f"{origin}: expected a first sample, a later one and a label, as in '0 3050 h#'."
            )
        intervals.append(Interval(row[3], int(row[1]) / TIMIT_RATE, int(row[2]) / TIMIT_RATE))
    return intervals


def read_festival_labels(path: Path) -> list[Interval] | None:
    """The ``end colour label`` rows below a line holding ``#``, or None if there is none."""
    lines = read_lines(path)
    texts = [line for _, line in lines]
    if "#" not in texts:
        return None
    intervals, start = [], 0.0
    for origin, line in lines[texts.index("#") + 1 :]:
        try:
            time, _, label, *_ = line.split()
            if not start <= (end := float(time)) < math.inf:
                raise ValueError(time)
        except ValueError:
            raise InputError(
                f"{origin}: expected an end in seconds, no earlier than the one above, a number"
                " and a label, as in '0.342 125 pau'."
            ) from None
        intervals.append(Interval(label, start, end))
        start = end
    return intervals

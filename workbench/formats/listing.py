"""What a corpus's files declare, faults included, so that all can be reported at once."""

import math
from dataclasses import dataclass, field
from pathlib import Path

from workbench.errors import InputError
from workbench.records.corpus import Split, Utterance

SPLITS: tuple[Split, ...] = ("train", "dev", "test")


@dataclass
class Listing:
    """Utterances in file order, their words as written, and their ids empty if undeclared."""

    layout: str
    utterances: list[Utterance] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    lexicon: Path | None = None


def parse_times(start: str, end: str) -> tuple[float, float | None]:
    """An utterance's place in its recording. A blank end, or Kaldi's -1, is the recording's."""
    try:
        first, last = float(start or 0), float(end or -1)
    except ValueError:
        first = last = math.nan
    if 0 <= first < math.inf and (last == -1 or first < last < math.inf):
        return first, None if last == -1 else last
    raise InputError(f"start '{start}' and end '{end}' must be rising times in seconds, like 1.25.")

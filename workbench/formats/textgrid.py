"""Praat's TextGrids, in the long and the short text form."""

import codecs
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from praatio.textgrid import IntervalTier, Textgrid

from workbench.errors import InputError
from workbench.records.hypothesis import Interval

_TOKEN = re.compile(r'"(?:[^"]|"")*"|!.*|\[[^]\n]*\]|[^\s="]+')
_VALUE = re.compile(r'"|[-+]?\.?[0-9]')


def read_textgrid(path: Path) -> dict[str, list[Interval]]:
    """The interval tiers by name, empty intervals included."""
    try:
        data = path.read_bytes()
        # Praat saves in UTF-16 as soon as a label goes beyond ASCII.
        wide = data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF16_LE))
        return _interval_tiers(data.decode("utf-16" if wide else "utf-8-sig"))
    except (OSError, ValueError, OverflowError) as error:
        raise InputError(
            f"{path} cannot be read as a TextGrid ({error}). "
            "In Praat, use 'Save as text file', with UTF-8 or UTF-16."
        ) from None


def is_phone_tier(name: str) -> bool:
    return "phon" in name.lower() or name == "MAU"


def _interval_tiers(text: str) -> dict[str, list[Interval]]:
    """As in Praat, only quoted texts and free-standing numbers count, and the rest is comment.

    praatio's parser is not used, since it misreads signs and exponents.
    """
    values = filter(_VALUE.match, _TOKEN.findall(text))

    def number() -> float:
        return float(take(quoted=False))

    def string() -> str:
        return take(quoted=True)[1:-1].replace('""', '"').strip()

    def take(*, quoted: bool) -> str:
        value = next(values, None)
        if value is None or value.startswith('"') != quoted:
            raise ValueError(
                f"expected {'a text' if quoted else 'a number'}, not {value or 'the end'}"
            )
        return value

    if not string().startswith("ooTextFile") or string() != "TextGrid":
        raise ValueError("its header names another kind of file")
    tiers: dict[str, list[Interval]] = {}
    _start, _end, count = number(), number(), number()
    for _ in range(int(count)):
        kind, name, _start, _end, size = string(), string(), number(), number(), number()
        times = 2 if kind == "IntervalTier" else 1
        rows = [([number() for _ in range(times)], string()) for _ in range(int(size))]
        if kind == "IntervalTier":  # Praat lets tiers share a name.
            intervals = [*tiers.get(name, ()), *(Interval(label, *span) for span, label in rows)]
            tiers[name] = sorted(intervals, key=lambda interval: interval.start)
    if next(values, None):
        raise ValueError("it holds more than its sizes declare")
    return tiers


def write_textgrid(
    path: Path, tiers: Mapping[str, Sequence[Interval]], seconds: float, offset: float = 0.0
) -> None:
    """Write a tier for each name, ``offset`` seconds into a recording, with its gaps filled."""
    ends = (interval.end for tier in tiers.values() for interval in tier)
    first, last = round(offset, 6), round(offset + max([seconds, *ends]), 6)
    grid = Textgrid(first, last)
    for name, intervals in tiers.items():
        entries = [
            (round(offset + start, 6), round(offset + end, 6), label)
            for label, start, end in intervals
            if end > start
        ]
        grid.addTier(IntervalTier(name, entries, first, last))
    grid.save(str(path), format="long_textgrid", includeBlankSpaces=True)

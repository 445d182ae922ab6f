"""Praat's TextGrids, in the long and the short text form."""

import codecs
from collections.abc import Mapping, Sequence
from pathlib import Path

from praatio.textgrid import IntervalTier, Textgrid
from praatio.utilities.errors import PraatioException
from praatio.utilities.textgrid_io import parseTextgridStr

from workbench.errors import InputError
from workbench.records.hypothesis import Interval


def read_textgrid(path: Path) -> dict[str, list[Interval]]:
    """The interval tiers by name, empty intervals included."""
    try:
        data = path.read_bytes()
        # Praat saves in UTF-16 as soon as a label goes beyond ASCII.
        wide = data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF16_LE))
        # The parser alone, since openTextgrid refuses aligners' overlaps of 100 ns.
        grid = parseTextgridStr(data.decode("utf-16" if wide else "utf-8-sig"), True)
        return {
            tier["name"]: [Interval(label, float(a), float(b)) for a, b, label in tier["entries"]]
            for tier in grid["tiers"]
            if tier["class"] == "IntervalTier"
        }
    except (OSError, ValueError, LookupError, PraatioException) as error:
        raise InputError(
            f"{path} cannot be read as a TextGrid ({error}). "
            "In Praat, use 'Save as text file', with UTF-8 or UTF-16."
        ) from None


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

"""NIST's time-marked conversation files: ``id channel start duration label [confidence]``."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from operator import attrgetter
from pathlib import Path

from workbench.errors import InputError
from workbench.formats.text import read_text
from workbench.records.hypothesis import Interval


def read_ctm(path: Path) -> dict[str, list[Interval]]:
    """Each id's intervals in order of time. An id with several channels becomes ``id-channel``."""
    channels: dict[str, dict[str, list[Interval]]] = defaultdict(lambda: defaultdict(list))
    interval = cache(_interval)  # N-best lists repeat most of their segments
    for number, line in enumerate(read_text(path).splitlines(), 1):
        fields = line.split(None, 2)
        if not fields or fields[0].startswith(";;"):
            continue
        try:
            id, channel, rest = fields
            channels[id][channel].append(interval(rest))
        except ValueError:
            problem = (
                "alternations are not supported. Keep one alternative"
                if "<ALT" in line.upper()
                else "expected 'id channel start duration label' with times in seconds, such as "
                f"'an406 1 0.27 0.03 R', but found {line[:80]!r}"
            )
            raise InputError(f"{path}:{number}: {problem}.") from None
    return {
        id if len(heard) == 1 else f"{id}-{channel}": sorted(intervals, key=attrgetter("start"))
        for id, heard in channels.items()
        for channel, intervals in heard.items()
    }


def ctm_text(rows: Mapping[str, Sequence[tuple]]) -> str:
    """From each id's labels, starts, ends and any confidences, in the order that sclite needs."""
    return "".join(
        f"{id} 1 {start:.3f} {end - start:.3f} {label}{''.join(f' {c:.3f}' for c in confidence)}\n"
        for id in sorted(rows)
        for label, start, end, *confidence in rows[id]
    )


def write_ctm(path: Path, rows: Mapping[str, Sequence[tuple]]) -> None:
    path.write_bytes(ctm_text(rows).encode())


def _interval(fields: str) -> Interval:
    start, duration, label, *_ = fields.split()
    end = float(start) + float(duration)
    if not 0 <= float(start) <= end < math.inf:
        raise ValueError(fields)
    return Interval(label, float(start), round(end, 6))

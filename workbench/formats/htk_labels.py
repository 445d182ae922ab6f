"""HTK's label files and master label files (MLF)."""

import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from workbench.errors import InputError
from workbench.formats.text import read_lines
from workbench.records.hypothesis import Interval

MLF_HEADER = "#!MLF!#"
STRING = r"""(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')(?!\S)|(?:\\.|\S)+"""
"""A name in any HTK file: quoted or bare, with backslash escapes."""

_TICKS_PER_SECOND = 10_000_000
_SCORE = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_STATE = re.compile(r"s(\d+)|(.+)\[(\d+)\]")


class Label(NamedTuple):
    """A line, or a phone's lines. Longer units, such as words, are named where they begin."""

    start: float | None
    end: float | None
    levels: list[tuple[str, float]]
    """Names and scores, from the shortest unit up."""


def read_labels(path: Path) -> list[list[Label]]:
    """A label file's alternatives, with any states joined into phones."""
    return _alternatives(line for _, line in read_lines(path))


def read_mlf(path: Path) -> dict[str, list[list[Label]]]:
    """Each utterance's alternatives. Its id is its file's stem, or its path if stems repeat."""
    entries: dict[PurePosixPath, list[str]] = {}
    body: list[str] | None = None
    for where, line in read_lines(path):
        if body is not None:
            if re.fullmatch(r'".*\.(lab|rec)"', line):
                raise InputError(f"{where}: end the entry before this one with a line holding '.'.")
            body.append(line)
            if line == ".":
                body = None
        elif line != MLF_HEADER:
            if not re.fullmatch(STRING, line):
                raise InputError(
                    f'{where}: expected a name such as "*/utterance.lab", then its labels. '
                    "Entries that point to folders ('->', '=>') are not supported."
                )
            name = PurePosixPath(unquote(line).removeprefix("*/"))
            name = name.parent / name.stem
            if name in entries:
                raise InputError(f"{where}: {line} appears twice. Keep one entry.")
            body = entries[name] = []
    if body is not None:
        raise InputError(f"{path}: the last entry has no closing '.'. Is the file cut short?")
    by_stem = len({name.name for name in entries}) == len(entries)
    return {
        name.name if by_stem else str(name): _alternatives(lines[:-1])
        for name, lines in entries.items()
    }


def word_level(labels: list[Label]) -> list[str]:
    """The names of the longest units."""
    depth = max((len(label.levels) for label in labels), default=0)
    return [label.levels[-1][0] for label in labels if len(label.levels) == depth]


def phone_level(labels: list[Label], where: str) -> list[Interval]:
    """The shortest units."""
    phones = []
    for start, end, ((name, _), *_) in labels:
        if start is None or end is None or end < start:
            raise InputError(
                f"{where}: the label {name!r} needs a start and a later end, in whole units of "
                "100 ns. HVite writes them unless it is given '-o T'."
            )
        phones.append(Interval(name, start, end))
    return phones


def unquote(string: str, quotes: str = "\"'") -> str:
    """The name that an HTK string stands for. HTK writes bytes beyond ASCII in octal."""
    if len(string) > 1 and string[0] == string[-1] and string[0] in quotes:
        string = string[1:-1]
    if "\\" not in string:
        return string
    return re.sub(
        rb"\\(?:([0-3][0-7]{2})|([^0-9A-Za-z]))",
        lambda escape: escape[2] or bytes([int(escape[1], 8)]),
        string.encode(),
    ).decode(errors="backslashreplace")


def quote(name: str) -> str:
    return re.sub(r"""^['"]|[\\\s]""", r"\\\g<0>", name)


def _alternatives(lines: Iterable[str]) -> list[list[Label]]:
    lists: list[list[Label]] = [[]]
    for line in lines:
        if line == "///":
            lists.append([])
        else:
            lists[-1].append(_label(re.findall(STRING, line)))
    return [_join_states(labels) for labels in lists]


def _label(fields: list[str]) -> Label:
    """Parse ``[start [end]] name [score] {name [score]}``."""
    times: list[float | None] = []
    while len(times) < 2 and len(fields) > 1 and fields[0].isdecimal():
        times.append(int(fields.pop(0)) / _TICKS_PER_SECOND)
    levels = []
    while fields:
        name = unquote(fields.pop(0))
        levels.append((name, float(fields.pop(0)) if fields and _SCORE.fullmatch(fields[0]) else 0))
    start, end, *_ = *times, None, None
    return Label(start, end, levels)


def _join_states(labels: list[Label]) -> list[Label]:
    """States are ``s2 phone`` then ``s3``, or ``phone[2]`` then ``phone[3]``."""
    phones: list[Label] = []
    last_state = 0
    for start, end, ((name, score), *above) in labels:
        if not (state := _STATE.fullmatch(name)):
            return labels
        if state[2] and (not above or above[0][0] != state[2]):
            above.insert(0, (state[2], 0.0))
        number = int(state[1] or state[3])
        if phones and (
            not above or (number > last_state and above[0][0] == phones[-1].levels[0][0])
        ):
            start, _, ((phone, so_far), *above) = phones.pop()
            phones.append(Label(start, end, [(phone, so_far + score), *above]))
        elif above:
            phones.append(Label(start, end, [(above[0][0], score), *above[1:]]))
        else:
            return labels
        last_state = number
    return phones

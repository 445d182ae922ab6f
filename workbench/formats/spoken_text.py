"""The text file beside a recording: its spoken words, without times or headers."""

import html
import re
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from workbench.errors import InputError
from workbench.formats.audio import audio_info
from workbench.formats.htk_labels import read_labels, word_level
from workbench.formats.text import read_text
from workbench.formats.timed_labels import TIMIT_RATE
from workbench.records.corpus import Words

TRANSCRIPT_SUFFIXES = (".txt", ".lab", ".srt", ".vtt")
"""In order of preference."""

_NUMBER = r"[0-9]+(?:[.,][0-9]+)?(?:[eE][-+][0-9]+)?"
_CLOCK = r"[0-9]+(?::[0-9]{2}){1,2}(?:[.,][0-9]+)?"
_TIME = rf"(?:{_CLOCK}|{_NUMBER}s?)"
_CUE = re.compile(
    rf"^[ \t]*\[?(?:{_TIME} *--?> *{_TIME}|{_CLOCK},{_CLOCK})\]?(?: +[a-z]+:\S+)*", re.MULTILINE
)
_SUBTITLE_STYLE = re.compile(r"</?[a-z0-9][^<>]*>|\{\\[^{}]*\}")
_BRACKETED_STAMP = re.compile(
    rf"[\[(]{_CLOCK}(?:[ ,–-]+{_CLOCK})?[\])]|\[[0-9]+\.[0-9]+s?(?:[ ,–-]+{_TIME})?\]"
)
_LEADING_STAMP = re.compile(rf"^{_CLOCK}(?:[\s,–-]+{_CLOCK})?")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2},[0-9]{3},? ")
_ROW = re.compile(
    rf"(?P<start>{_NUMBER})(?P<gap>\s+|[,;|]\s*)(?P<end>{_NUMBER})(?:(?:\s+|(?P=gap))(?P<label>.*))?"
)
_SECONDS = re.compile(r"(?<![\w.$])[0-9]+\.[0-9]+(?![\w.])")
_TWO_TIMES = re.compile(
    r"[0-9]\.[0-9]{2,}[\s–-]+[0-9]+\.[0-9]{2}|^0\s+[0-9]{4,}\s+[^\W\d]|\s0\s+[0-9]{4,}$"
)
_HTK_SCORE = re.compile(r"\S+\s+(-[0-9.]+|[0-9]+\.[0-9]+)(\s.*)?")
_HTK_TICKS_PER_SECOND = 10_000_000
_PAUSES = ("sil", "sp", "pau", "h#")

_TIME_COLUMN = re.compile(r"(start|begin|end|stop|onset|offset|tmin|tmax|time|dur|from|to).*")
_TEXT_COLUMN = re.compile(r"(text|words?|labels?|transcript(ion)?|sentence|utterance|content)")
_TEXT_FIELD = re.compile(r"(text|transcript(ion)?)\s*:|transcript(ion)?$", re.IGNORECASE)
_HEADER_LINE = re.compile(
    r"#(\s|!|$)|;;|\\\t"  # The last is Audacity's line for a label's frequencies.
    r"|(speaker|file(name)?|audio|id|date|title|language|duration|conf|recorded)\s*:",
    re.IGNORECASE,
)
_OTHER_FORMAT = re.compile(r'File type = "ooTextFile|[\[{]\s*[{"].*":|<\?xml', re.DOTALL)


class _Row(NamedTuple):
    start: float
    end: float
    label: str


def read_spoken_text(path: Path, audio: Path) -> Words:
    """The words of plain text, subtitles, or rows of a start, an end and a label.

    ``audio`` is opened only if its length decides whether numbers are times or words.
    """
    text = read_text(path).strip()
    if _OTHER_FORMAT.match(text):
        raise InputError(f"{path}: is a TextGrid, JSON or XML file. Give the words as plain text.")
    lines = _without_headers(_cue_text(text) if _CUE.search(text) else text)
    lines = _text_column(path, lines) or _row_labels(path, lines, audio) or _without_stamps(lines)
    if _has_times(lines):
        raise _unclear(path, lines[0])
    return tuple(word for line in lines for word in line.split())


def _cue_text(subtitles: str) -> str:
    """What follows each time in SRT, WebVTT, SBV or Whisper's output, up to a blank line."""
    blocks = re.split(r"\n\s*\n", re.sub(r"(?m)^[0-9]+\n(?=.*-->)", "", subtitles))
    texts: list[str] = []
    for block in blocks:
        before, *cues = _CUE.split(block)
        is_header = re.match(r"WEBVTT|NOTE\b|STYLE\b|REGION\b", before)
        texts += cues or ([before] if texts and not is_header else [])
    return html.unescape(_SUBTITLE_STYLE.sub("", "\n".join(texts)))


def _without_headers(text: str) -> list[str]:
    lines = [line for line in map(str.strip, text.split("\n")) if line]
    if len(lines) > 1:
        lines = [line for line in lines if not _HEADER_LINE.match(line)]
    if lines and (field := _TEXT_FIELD.match(lines[0])) and (":" in field[0] or lines[1:]):
        lines[0] = lines[0][field.end() :].strip()
    return [line for line in lines if line]


def _without_stamps(lines: list[str]) -> list[str]:
    # 10:30 may be spoken, so the first stamp needs a leading zero or a third field.
    if lines and re.match(r"00?:[0-9]|[0-9]+:[0-9]+[:.][0-9]", lines[0]):
        lines = [_LEADING_STAMP.sub("", line) for line in lines]
    return [_BRACKETED_STAMP.sub(" ", line) for line in lines]


def _text_column(path: Path, lines: list[str]) -> list[str] | None:
    """The text of a table whose first line names its columns, such as ``start,end,word``."""
    if len(lines) < 2 or not re.search("[0-9]", lines[1]):
        return None
    delimiter = next((mark for mark in "\t;|," if mark in lines[0]), None)
    names = [name.strip(' "').lower() for name in lines[0].split(delimiter)]
    column = next((i for i, name in enumerate(names) if _TEXT_COLUMN.fullmatch(name)), None)
    times = [i for i, name in enumerate(names) if _TIME_COLUMN.fullmatch(name)]
    rows = [line.split(delimiter, len(names) - 1) for line in lines[1:]]
    if column is None or not times or len(rows[0]) <= times[0]:
        return None
    if not re.fullmatch(_TIME, rows[0][times[0]].strip(' "')):
        return None
    if column < len(names) - 1:  # Only the last column can hold the delimiter unambiguously.
        for line in lines[1:]:
            if len(line.split(delimiter)) > len(names):
                raise _unclear(path, line)
    return _without_pauses([row[column].strip(' "') for row in rows if len(row) > column])


def _row_labels(path: Path, lines: list[str], audio: Path) -> list[str] | None:
    """The labels of lines that all start with two times, as TIMIT's, Audacity's and HTK's do."""
    matches = [match for line in lines if (match := _ROW.fullmatch(line))]
    if not matches or len(matches) < len(lines) or _THOUSANDS.match(lines[0]):
        return None
    rows = [_Row(_value(m["start"]), _value(m["end"]), m["label"] or "") for m in matches]
    rows.sort(key=lambda row: row.start)
    if any(row.end < row.start for row in rows):
        return None
    times = [time for match in matches for time in match.group("start", "end")]
    in_seconds = not all(map(str.isdecimal, times))
    has_words = any(character.isalpha() for row in rows for character in row.label)
    # "5 3 1" is a transcript too, so no one sign settles it.
    signs = sum(
        [
            has_words,
            rows[0].start == 0,
            in_seconds or rows[-1].end >= 1000,
            all(re.search(r"[.,][0-9]{2}|^[0-9]{6}", time) for time in times[1:]),
            all("\t" in match["gap"] for match in matches),
            len(rows) > 1 and all(one.end <= after.start for one, after in pairwise(rows)),
        ]
    )
    if signs < (2 if any(row.label for row in rows) else 4):
        return None
    if signs == 2:
        rate, seconds = audio_info(audio)
        units = (1000, rate, TIMIT_RATE, _HTK_TICKS_PER_SECOND)
        spans_audio = any(0.8 < rows[-1].end / (seconds * unit or 1) < 1.05 for unit in units)
        if not spans_audio or rows[0].start > rows[-1].end / 2:
            if (has_words or in_seconds) and rows[-1].end <= seconds + 0.5:
                raise _unclear(path, lines[0])
            return None
    if not in_seconds and any(_HTK_SCORE.fullmatch(row.label) for row in rows):
        return _without_pauses(word_level(read_labels(path)[0]))
    return _without_pauses([row.label for row in rows])


def _value(number: str) -> float:
    return float(number.replace(",", "."))


def _without_pauses(labels: list[str]) -> list[str]:
    return ["" if label in _PAUSES else label for label in labels]


def _has_times(lines: list[str]) -> bool:
    """Whether times remain in some other arrangement: CTM, STM, or rows below a title."""
    worded = [line for line in lines if any(map(str.isalpha, line))]
    firsts = [float(match[0]) for line in worded if (match := _SECONDS.search(line))]
    rising = len(firsts) > max(1, len(lines) / 2) and firsts == sorted(firsts)
    return rising or any(map(_TWO_TIMES.search, worded))


def _unclear(path: Path, line: str) -> InputError:
    return InputError(
        f"{path}: cannot tell times from spoken numbers in '{line[:60]}'. Give only the words, "
        "with numbers spelled out, or only rows of a start, an end and words with tabs between."
    )

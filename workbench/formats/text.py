"""Text files, and the one spelling under which transcripts, lexicons and language models meet."""

import gzip
import re
import unicodedata
import zlib
from collections.abc import Container
from pathlib import Path

from workbench.errors import InputError
from workbench.records.corpus import Words

Table = dict[str, tuple[str, str]]
"""Each key's place, for messages, and its value."""

VARIANT_NUMBER = re.compile(r"(?<=.)\(\d+\)$")
"""The ``(2)`` of ``WORD(2)``."""

_MARK = re.compile(r"<[^<>]*>|\[[^][]*\]|\+\+.*\+\+|!SIL|!ENTER|!EXIT|SENT-START|SENT-END")
_SENTENCE_MARK = re.compile(r"</?s>", re.IGNORECASE)
_NUMERAL = re.compile(
    r"([0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+)(?:\.([0-9]+)|(ST|ND|RD|TH)\b)?",
)
_LONGEST_CARDINAL = 12
_PAUSES = ',;:!?"“”()'
# These are read aloud, so they stay, to be reported as unknown rather than lost.
_SPOKEN_PUNCTUATION = "%&#@"


def read_text(path: Path) -> str:
    """A UTF-8 file's text, with ``\\n`` line ends. A ``.gz`` file is unpacked."""
    opener = gzip.open if Path(path).suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            return file.read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}:{line}: not UTF-8, so binary or in another encoding. Save it as UTF-8 text."
        ) from None
    except (OSError, EOFError, zlib.error) as error:
        raise unreadable(path, error) from None


def read_lines(path: Path) -> list[tuple[str, str]]:
    """Each line that is not blank, stripped, after its ``file:line`` for messages."""
    return placed_lines(read_text(path), str(path))


def placed_lines(text: str, name: str) -> list[tuple[str, str]]:
    lines = enumerate(map(str.strip, text.split("\n")), start=1)
    return [(f"{name}:{number}", line) for number, line in lines if line]


def read_table(path: Path, problems: list[str]) -> Table:
    """Kaldi's ``key value`` lines. A repeated key is added to the problems."""
    table: Table = {}
    for origin, line in read_lines(path):
        key, *value = line.split(maxsplit=1)
        if key in table:
            problems.append(f"{origin}: the id {key} is also at {table[key][0]}. Rename one.")
        table.setdefault(key, (origin, "".join(value)))
    return table


def unreadable(path: Path, error: Exception) -> InputError:
    """The error for a file that could not be opened or unpacked."""
    if isinstance(error, FileNotFoundError):
        return InputError(f"{path}: no such file. Check the path.")
    return InputError(f"{path}: cannot be read ({getattr(error, 'strerror', None) or error}).")


def fold_word(word: str) -> str:
    """The word in upper case and composed form, with a plain apostrophe."""
    return unicodedata.normalize("NFC", word.upper()).replace("’", "'")


def is_mark(word: str) -> bool:
    """Whether a folded token is no speech, as ``<S>``, ``[NOISE]`` and ``++UM++`` are not."""
    return _MARK.fullmatch(word) is not None


def normalise_words(text: str, known: Container[str] = ()) -> Words:
    """A transcript's words: upper case, no punctuation or marks, numerals spelled out in English.

    A token that ``known`` holds, such as a lexicon's ``A.M.`` or ``NI3``, is left whole.

    >>> normalise_words("<s> It's 21, isn't it? </s>")
    ("IT'S", 'TWENTY', 'ONE', "ISN'T", 'IT')
    """
    words: list[str] = []
    for token in _SENTENCE_MARK.sub(" ", text).split():
        words += [token] if token in known else _token_words(fold_word(token), known)
    return tuple(words)


def _token_words(token: str, known: Container[str]) -> list[str]:
    if token.isalpha():
        return [token]
    token = VARIANT_NUMBER.sub("", token)
    # A full stop may belong to the word (A.M.), so it is the last thing to come off.
    for candidate in (token, token.strip(_PAUSES), token.strip(_PAUSES + ".")):
        if candidate in known:
            return [candidate]
        if is_mark(candidate):
            return []
    pieces = _blank_punctuation(_NUMERAL.sub(_spell, token)).split()
    return [word for piece in pieces if (word := piece.strip("'"))]


def _blank_punctuation(token: str) -> str:
    """Spaces in place of punctuation, but for apostrophes, which may be part of a word."""
    return "".join(
        " " if unicodedata.category(c)[0] == "P" and c not in "'" + _SPOKEN_PUNCTUATION else c
        for c in token
    )


def _spell(numeral: re.Match[str]) -> str:
    from num2words import num2words

    whole, fraction, ordinal = numeral.groups()
    whole = whole.replace(",", "")
    if whole.startswith("0") or len(whole) > _LONGEST_CARDINAL:
        words = [num2words(int(digit)) for digit in whole]
    else:
        words = [num2words(int(whole), ordinal=bool(ordinal))]
    if fraction:
        words += ["point", *(num2words(int(digit)) for digit in fraction)]
    return f" {' '.join(words).upper()} "

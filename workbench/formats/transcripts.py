"""Word strings by utterance id: sclite's trn, Kaldi's text and HTK's master label files."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from workbench.errors import InputError
from workbench.formats.htk_labels import MLF_HEADER, read_mlf, word_level
from workbench.formats.spelling import AS_WRITTEN, Spelling
from workbench.formats.text import read_text
from workbench.formats.words import VARIANT_NUMBER, normalise_words
from workbench.records.corpus import Words

_TRN = re.compile(r"(.*?)\(((?:[^()]|\([^()]*\))+)\)")
_ID_AND_SCORE = re.compile(r"(\S+)\s+(-?\d+)")
_PATH_AND_TAB = re.compile(r"([^\t]+\.\w+) *\t(.*)")
_WORDS = ";; workbench words:"
_EQUIVALENT = ";; workbench equivalent:"
# sclite's null word, alternations, comments and escapes, and what would look like our own escape.
_SCLITE_SYNTAX = re.compile(r"^@$|^\*|[{};\\]|%(?=[0-9A-F]{2})")

Row = tuple[int, str, list[str]]
"""A line's number, id and words."""


class TranscriptFile(NamedTuple):
    """Each utterance's tokens, and what a run's trn file says in comments about scoring them."""

    tokens: dict[str, Words]
    words: Words = ()
    """Those to be taken whole, and in the case that they have."""
    equivalent: tuple[list[str], ...] = ()


def read_transcripts(path: Path) -> dict[str, Words]:
    """Each utterance's tokens as they are written."""
    return read_transcript_file(path).tokens


def read_transcript_file(path: Path, *, null_word: str | None = None) -> TranscriptFile:
    """The content tells the format. A trn file's ``null_word`` is left out."""
    text = read_text(path)
    if text.lstrip().startswith(MLF_HEADER):
        entries = read_mlf(path).items()
        return TranscriptFile({id: tuple(word_level(lists[0])) for id, lists in entries})
    lines = {
        number: line
        for number, line in enumerate(text.splitlines(), 1)
        if line.strip() and not line.lstrip().startswith((";;", "**"))
    }
    is_trn = path.suffix.lower() == ".trn" or 2 * sum(map(_has_trn_id, lines.values())) > len(lines)
    words = _declared(text, _WORDS)
    unescaped = {_escaped(word): word for word in words}
    tokens: dict[str, Words] = {}
    for number, id, row in _trn_rows(path, lines) if is_trn else _id_first_rows(lines):
        if id in tokens:
            raise InputError(
                f"{path}:{number}: the id {id!r} appears twice. Give each utterance one "
                "line, as 'words (id)' or 'id words'. STM and CTM files are not transcripts."
            )
        tokens[id] = tuple(unescaped.get(t, t) for t in row if not (is_trn and t == null_word))
    groups = tuple(group.split("=") for group in _declared(text, _EQUIVALENT))
    return TranscriptFile(tokens, words, groups)


def trn_text(
    transcripts: Mapping[str, Words],
    vocabulary: Iterable[str] = (),
    same: Mapping[str, str] | None = None,
) -> str:
    """sclite's ``words (id)`` lines, after any comments that scoring needs to take them as given.

    The comments also cover the ``vocabulary`` of the hypotheses to come, and the ``same`` words.
    """
    same = same or {}
    comments = {
        _WORDS: _fragile(frozenset(vocabulary).union(same, *transcripts.values())),
        _EQUIVALENT: [f"{head}={word}" for word, head in same.items() if word != head],
    }
    lines = [[label, *values] for label, values in comments.items() if values]
    lines += [[*map(_escaped, words), f"({id})"] for id, words in transcripts.items()]
    return "".join(" ".join(line) + "\n" for line in lines)


def write_trn(
    path: Path,
    transcripts: Mapping[str, Words],
    vocabulary: Iterable[str] = (),
    same: Mapping[str, str] | None = None,
) -> None:
    path.write_bytes(trn_text(transcripts, vocabulary, same).encode())


def _fragile(words: Collection[str]) -> list[str]:
    """The words that a reader with no lexicon would change, drop or merge."""
    changed = {w for w in words if normalise_words(w, AS_WRITTEN) != (w,) or _escaped(w) != w}
    return sorted(changed | Spelling(frozenset(words)).twins())


def _escaped(word: str) -> str:
    return _SCLITE_SYNTAX.sub(lambda sign: f"%{ord(sign[0]):02X}", word)


def _declared(text: str, label: str) -> Words:
    return tuple(" ".join(re.findall(f"^{label}(.*)", text, re.MULTILINE)).split())


def _has_trn_id(line: str) -> bool:
    """Other formats' lines may end in brackets too: ``u1 a(2)``, and ``u1.wav<tab>a (x)``."""
    *_, last = line.split()
    looks_otherwise = VARIANT_NUMBER.search(last) or _PATH_AND_TAB.fullmatch(line)
    return not looks_otherwise and _TRN.fullmatch(line.strip()) is not None


def _trn_rows(path: Path, lines: dict[int, str]) -> list[Row]:
    rows = []
    for number, line in lines.items():
        if not (match := _TRN.fullmatch(line.strip())):
            raise InputError(f"{path}:{number}: no id. End the line with '(utterance-id)'.")
        if re.search(r"\{[^{}/]*/[^{}]*[{}]", match[1]):
            raise InputError(
                f"{path}:{number}: alternations such as '{{ a / b }}' are not supported. "
                "Keep one form and declare the words equivalent, or score with sclite."
            )
        rows.append((number, match[2].strip(), match[1].split()))
    # Sphinx writes "(id score)". A negative score tells that from ids such as "take 2".
    scored = [_ID_AND_SCORE.fullmatch(id) for _, id, _ in rows]
    if all(scored) and any(match and int(match[2]) < 0 for match in scored):
        return [(number, id.split()[0], words) for number, id, words in rows]
    return rows


def _id_first_rows(lines: dict[int, str]) -> Iterator[Row]:
    for number, line in lines.items():
        if match := _PATH_AND_TAB.fullmatch(line):  # a path may hold spaces
            yield number, match[1].strip(), match[2].split()
        else:
            id, *words = line.split()
            yield number, id, words

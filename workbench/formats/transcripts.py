"""Word strings by utterance id: sclite's trn, Kaldi's text and HTK's master label files."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from workbench.errors import InputError
from workbench.formats.htk_labels import MLF_HEADER, read_mlf, word_level
from workbench.formats.labels import MARKS
from workbench.formats.text import VARIANT_NUMBER, fold_word, read_text
from workbench.records.corpus import Words

_TRN = re.compile(r"(|.*?\s)\(((?:[^()]|\([^()]*\))+)\)")
_ID_AND_SCORE = re.compile(r"(\S+)\s+(-?\d+)")
_PATH_AND_TAB = re.compile(r"([^\t]+\.\w+) *\t(.*)")

Row = tuple[int, str, list[str]]
"""A line's number, id and words."""


def read_transcripts(path: Path) -> dict[str, Words]:
    """Each utterance's words in capitals, without sentence marks. The content tells the format."""
    text = read_text(path)
    if text.lstrip().startswith(MLF_HEADER):
        return {id: _words(word_level(lists[0])) for id, lists in read_mlf(path).items()}
    lines = {
        number: line
        for number, line in enumerate(text.splitlines(), 1)
        if line.strip() and not line.lstrip().startswith((";;", "**"))
    }
    with_trn_id = sum(bool(_TRN.fullmatch(line.strip())) for line in lines.values())
    is_trn = path.suffix.lower() == ".trn" or 2 * with_trn_id > len(lines)
    transcripts: dict[str, Words] = {}
    for number, id, words in _trn_rows(path, lines) if is_trn else _id_first_rows(lines):
        if id in transcripts:
            raise InputError(
                f"{path}:{number}: the id {id!r} appears twice. Give each utterance one "
                "line, as 'words (id)' or 'id words'. STM and CTM files are not transcripts."
            )
        transcripts[id] = _words(words)
    return transcripts


def trn_text(transcripts: Mapping[str, Words]) -> str:
    """sclite's ``words (id)`` lines."""
    return "".join(" ".join([*words, f"({id})\n"]) for id, words in transcripts.items())


def write_trn(path: Path, transcripts: Mapping[str, Words]) -> None:
    path.write_bytes(trn_text(transcripts).encode())


def _words(tokens: list[str]) -> Words:
    words = (VARIANT_NUMBER.sub("", fold_word(token)) for token in tokens)
    return tuple(word for word in words if word not in MARKS)


def _trn_rows(path: Path, lines: dict[int, str]) -> list[Row]:
    rows = []
    for number, line in lines.items():
        if not (match := _TRN.fullmatch(line.strip())):
            raise InputError(f"{path}:{number}: no id. End the line with '(utterance-id)'.")
        if re.search(r"\{.*/.*\}", match[1]):
            raise InputError(
                f"{path}:{number}: alternations such as '{{ a / b }}' are not supported. "
                "Keep one form and declare the words equivalent, or score with sclite."
            )
        rows.append((number, match[2].strip(), [w for w in match[1].split() if w != "@"]))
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

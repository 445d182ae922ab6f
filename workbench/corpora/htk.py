"""An HTK project: scripts that list recordings or features, and master label files of words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from workbench.corpora.files import Locator, name_files
from workbench.corpora.held_out import drop_copies, shared_depth, split_by_folders
from workbench.corpora.speakers import possible_speakers
from workbench.errors import InputError
from workbench.formats.htk_labels import read_mlf, word_level
from workbench.formats.listing import Listing
from workbench.formats.split_names import split_named
from workbench.formats.text import read_lines
from workbench.records.corpus import Split, Utterance, Words

_WORD_MLF = re.compile("word|ref", re.IGNORECASE)
_DICTIONARY = re.compile(r"dict(\.txt)?|.*\.(dict|dct)", re.IGNORECASE)
_FIELD = re.compile(r'"([^"]+)"|(\S+)')
_PAUSES = ("sil", "sp")


class _Line(NamedTuple):
    """Of a script. HCopy's have a source and a target, and the others one file."""

    origin: str
    split: Split | None
    name: str
    """What the MLF knows it by."""
    files: list[Path]


def read_htk(root: Path, files: Sequence[Path], transcripts: bool) -> Listing | None:
    mlfs, scripts = ([p for p in files if p.suffix.lower() == end] for end in (".mlf", ".scp"))
    if not mlfs or not (scripts or root in mlfs):
        return None
    listing, locate = Listing("HTK"), Locator(files)
    chosen = [path for path in mlfs if _WORD_MLF.search(path.stem) or len(mlfs) == 1]
    if not scripts:
        raise InputError(f"{root}: has no script beside it. List the recordings in train.scp.")
    if not chosen and not transcripts:
        return None
    if not chosen:
        raise InputError(
            f"{root}: cannot tell which of {name_files(root, mlfs)} holds the words."
            " Name it words.mlf, or give it as the corpus."
        )
    entries = {path: _words_by_name(path) for path in chosen}
    unclaimed = {(path, name) for path in chosen for name in entries[path]}
    lines = [line for script in scripts for line in _lines(script, locate, listing.problems)]
    for line in _one_for_each_utterance(lines):
        # Training and test files may have the same names, each in their own MLF.
        sources = sorted(chosen, key=lambda p: (_split(p) != line.split, bool(_split(p))))
        parts = Path(line.name).with_suffix("").parts
        names = [Path(*parts[first:]).as_posix() for first in range(len(parts))]
        found = next(((p, name) for p in sources for name in names if name in entries[p]), None)
        if transcripts and not found:
            listing.problems.append(f"{line.origin}: {parts[-1]} is not in {sources[0]}. Add it.")
            continue
        unclaimed.discard(found)
        words = entries[found[0]][found[1]] if found else ()
        listing.utterances.append(
            Utterance("", line.files[0], words, split=line.split, origin=line.origin)
        )
    if unclaimed:
        path, name = min(unclaimed)
        listing.notes.append(f"No script lists {len(unclaimed)} entries, as {name} of {path.name}.")
    listing.notes += [f"The words are from {', '.join(p.name for p in chosen)}.", *locate.notes()]
    dictionaries = [path for path in files if _DICTIONARY.fullmatch(path.name)]
    listing.lexicon = dictionaries[0] if len(dictionaries) == 1 else None
    _name_speakers(listing)
    split_by_folders(listing)
    drop_copies(listing)
    return listing


def _split(path: Path) -> Split | None:
    """HTK's names run together, as in codetest.scp and testwords.mlf."""
    return split_named(re.sub("(?i)code|words?|ref", " ", path.stem))


def _words_by_name(mlf: Path) -> dict[str, Words]:
    return {
        name: tuple(word for word in word_level(lists[0]) if word.lower() not in _PAUSES)
        for name, lists in read_mlf(mlf).items()
    }


def _lines(script: Path, locate: Locator, problems: list[str]) -> Iterator[_Line]:
    split = _split(script)
    for origin, text in read_lines(script):
        fields = [quoted or bare for quoted, bare in _FIELD.findall(text.replace("\\", "/"))]
        logical, _, fields[0] = fields[0].rpartition("=")
        if len(fields) > 2 or fields[0].endswith("]") or not all(Path(f).name for f in fields):
            problems.append(
                f"{origin}: expected a file, or a source and a target. Quote a path that has"
                " spaces, and cut out any [start,end] with HCopy."
            )
            continue
        paths = [locate(script.parent, field) for field in fields]
        yield _Line(origin, split, logical or fields[-1], paths)


def _one_for_each_utterance(lines: list[_Line]) -> list[_Line]:
    """The lists' lines, or else HCopy's, with recordings in place of features if all are there."""
    sources = {line.files[1]: line.files[0] for line in lines if line.files[1:]}
    single = [line for line in lines if not line.files[1:]]
    listed = {line.files[0] for line in single}
    # A set may be coded without being listed, as when only train.scp was written.
    coded = [line for line in lines if line.files[1:] and listed.isdisjoint(line.files)]
    lines = single + [line for line in coded if not single or line.split in ("dev", "test")]
    targets = [line.files[-1] for line in lines]
    recordings = [sources.get(target, target) for target in targets]
    as_features = all(map(Path.is_file, targets)) and not all(map(Path.is_file, recordings))
    paths = targets if as_features else recordings
    return [line._replace(files=[path]) for line, path in zip(lines, paths, strict=True)]


def _name_speakers(listing: Listing) -> None:
    """A file's folder is its speaker, if the folders tell any two apart."""
    chains = [utterance.audio.parent.parts for utterance in listing.utterances]
    top = shared_depth(chains)
    speakers = [next(reversed(possible_speakers(chain[top:])), None) for chain in chains]
    if len(set(speakers) - {None}) > 1:
        pairs = zip(listing.utterances, speakers, strict=True)
        listing.utterances = [replace(utterance, speaker=name) for utterance, name in pairs]

"""Phone times from another aligner, whatever the format."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from workbench.errors import InputError
from workbench.formats.ctm import read_ctm
from workbench.formats.htk_labels import phone_level, read_labels, read_mlf
from workbench.formats.textgrid import is_phone_tier, read_textgrid
from workbench.formats.timed_labels import (
    is_timit_name,
    read_festival_labels,
    read_timit_labels,
    timit_id,
)
from workbench.records.corpus import Utterance
from workbench.records.hypothesis import Interval

# Only the first kind found in a folder is read: a .lab beside a TextGrid is its transcript.
_SUFFIXES = (".textgrid", ".ctm", ".mlf", ".rec", ".phn", ".lab")


def read_alignments(path: Path) -> dict[str, list[Interval]]:
    """Phones by utterance id, from one file or from a folder and its subfolders.

    In a folder, a file that holds one utterance is known by its relative path, less the suffix.
    """
    if not path.is_dir():
        return _read_file(path, path.stem)
    files = sorted(file for file in path.rglob("[!.]*") if file.is_file())
    for suffix in _SUFFIXES:
        alignments: dict[str, list[Interval]] = {}
        for file in (file for file in files if file.suffix.lower() == suffix):
            name = file.relative_to(path).with_suffix("").as_posix()
            if suffix == ".phn" and is_timit_name(file):
                name = timit_id(file)
            found = _read_file(file, name)
            for id, phones in found.items():
                if alignments.setdefault(name if len(found) == 1 else id, phones) is not phones:
                    raise InputError(f"{file}: {id!r} is aligned in another file too. Keep one.")
        if alignments:
            return alignments
    raise InputError(f"{path} holds no alignments. Expected {', '.join(_SUFFIXES)} files.")


def entries_for(
    utterances: Sequence[Utterance], by_id: Mapping[str, list[Interval]]
) -> list[list[Interval] | None]:
    """Each utterance's entry: by its id, or else by the end of its recording's path."""
    stems = Counter(key.rpartition("/")[2] for key in by_id)
    known = {s: v for key, v in by_id.items() if stems[s := key.rpartition("/")[2]] == 1}
    known |= by_id
    owners: dict[str, set[Path]] = defaultdict(set)
    for utterance in utterances:
        for ending in _endings(utterance.audio):
            owners[ending].add(utterance.audio)

    def entry(utterance: Utterance) -> list[Interval] | None:
        if utterance.id in known:
            return known[utterance.id]
        names = (name for name in _endings(utterance.audio) if len(owners[name]) == 1)
        phones = next((known[name] for name in names if name in known), None)
        start, end = utterance.start, utterance.end or math.inf
        return phones and [
            Interval(label, max(first, start), min(last, end))
            for label, first, last in phones
            if start <= (first + last) / 2 < end
        ]

    return list(map(entry, utterances))


def _endings(audio: Path) -> list[str]:
    parts = audio.with_suffix("").parts
    return ["/".join(parts[first:]) for first in range(len(parts))]


def _read_file(path: Path, name: str) -> dict[str, list[Interval]]:
    match path.suffix.lower():
        case ".textgrid":
            return {name: _phone_tier(path)}
        case ".ctm":
            return read_ctm(path)
        case ".mlf":
            entries = read_mlf(path).items()
            return {id: phone_level(lists[0], f"{path}, entry {id}") for id, lists in entries}
        case ".phn":
            return {name: read_timit_labels(path)}
        case ".rec" | ".lab":
            if (phones := read_festival_labels(path)) is None:
                phones = phone_level(read_labels(path)[0], str(path))
            return {name: phones}
    raise InputError(f"{path} is neither a folder nor a file ending in {', '.join(_SUFFIXES)}.")


def _phone_tier(path: Path) -> list[Interval]:
    tiers = read_textgrid(path)
    names = [name for name in tiers if is_phone_tier(name)]
    if len(names) != 1:
        raise InputError(
            f"{path}: expected one tier of phones among {list(tiers)}. Name it 'phones', "
            "and keep 'phon' out of the other names."
        )
    return tiers[names[0]]

"""Sphinx's lists of files and transcriptions."""

import re
from collections.abc import Sequence
from pathlib import Path

from workbench.corpora.held_out import drop_copies, split_by_folders
from workbench.corpora.speakers import possible_speakers
from workbench.formats.audio import AUDIO_SUFFIXES
from workbench.formats.listing import Listing
from workbench.formats.split_names import split_named
from workbench.formats.text import read_lines
from workbench.records.corpus import Utterance

_TRANSCRIPT = re.compile(r"(.*?)(?:(?<!\S)\(([^()]*)\))?$")


def read_sphinx(root: Path, files: Sequence[Path], transcripts: bool) -> Listing | None:
    if not (file_lists := sorted(root.glob("etc/[!.]*.fileids"))):
        return None
    listing = Listing("Sphinx")
    for file_list in file_lists:
        _add_list(listing, file_list, transcripts)
    split_by_folders(listing)
    drop_copies(listing)
    return listing


def _add_list(listing: Listing, file_list: Path, transcripts: bool) -> None:
    names = read_lines(file_list)
    transcription = file_list.with_suffix(".transcription")
    if transcripts or transcription.is_file():
        lines = read_lines(transcription)
    else:
        lines = [(origin, "") for origin, _ in names]
    if len(lines) != len(names):
        listing.problems.append(
            f"{transcription}: has {len(lines)} lines for the {len(names)} of {file_list.name}. "
            "Give one for each, in the same order."
        )
    # The corpus's own name comes first, and may be something like "test".
    split = split_named(file_list.stem.rpartition("_")[2]) or split_named(file_list.stem)
    recordings = file_list.parent.parent / "wav"
    for (_, name), (origin, line) in zip(names, lines, strict=False):
        *folders, stem = name.split("/")
        text, label = _TRANSCRIPT.findall(line)[0]
        if label and not label.lower().endswith(stem.lower()):
            listing.problems.append(
                f"{origin}: is for {label}, but {file_list.name} has {stem} here. "
                "Put both files in the same order."
            )
        candidates = (recordings / (name + suffix) for suffix in (*AUDIO_SUFFIXES, ".raw"))
        audio = next(filter(Path.is_file, candidates), None) or recordings / f"{name}.wav"
        speaker = next(reversed(possible_speakers(folders)), None)
        listing.utterances.append(
            Utterance("", audio, tuple(text.split()), speaker, split, origin=origin)
        )

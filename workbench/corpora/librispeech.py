"""LibriSpeech: ``SET/SPEAKER/CHAPTER/`` holds recordings and one ``.trans.txt`` for them all."""

from collections.abc import Sequence
from pathlib import Path

from workbench.corpora.files import by_stem
from workbench.corpora.held_out import split_by_folders
from workbench.formats.audio import AUDIO_SUFFIXES
from workbench.formats.listing import Listing
from workbench.formats.text import read_table
from workbench.records.corpus import Utterance


def read_librispeech(root: Path, files: Sequence[Path], transcripts: bool) -> Listing | None:
    tables = [path for path in files if path.name.lower().endswith(".trans.txt")]
    if not tables:
        return None
    listing, recordings = Listing("LibriSpeech"), by_stem(files, AUDIO_SUFFIXES)
    for table in tables:
        for id, (origin, text) in read_table(table, listing.problems).items():
            audio = recordings.get(table.parent / id) or table.parent / f"{id}.flac"
            words, speaker = tuple(text.split()), id.partition("-")[0]
            listing.utterances.append(Utterance(id, audio, words, speaker, origin=origin))
    split_by_folders(listing, root)
    return listing

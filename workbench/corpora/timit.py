"""TIMIT: ``TRAIN/DR1/FCJF0/SX37.WAV`` with its ``.PHN``, ``.WRD`` and ``.TXT``, in either case."""

from collections.abc import Sequence
from pathlib import Path

from workbench.corpora.files import by_stem
from workbench.corpora.held_out import split_by_folders
from workbench.errors import InputError
from workbench.formats.audio import AUDIO_SUFFIXES
from workbench.formats.listing import Listing
from workbench.formats.timed_labels import is_timit_name, read_timit_labels, timit_id
from workbench.records.corpus import Utterance, Words


def read_timit(root: Path, files: Sequence[Path], transcripts: bool) -> Listing | None:
    labelled = {s: p for s, p in by_stem(files, (".phn", ".wrd")).items() if is_timit_name(p)}
    if not labelled:
        return None
    listing, texts = Listing("TIMIT"), by_stem(files, (".wrd", ".txt"))
    recordings = {s: p for s, p in by_stem(files, AUDIO_SUFFIXES).items() if is_timit_name(p)}
    for stem, audio in sorted(recordings.items()):
        words: Words = ()
        try:
            if text := texts.get(stem):
                words = tuple(" ".join(row.label for row in read_timit_labels(text)).split())
            elif transcripts:
                raise InputError(f"{audio}: has no words. Put {audio.stem}.WRD or .TXT beside it.")
        except InputError as error:
            listing.problems.append(str(error))
        speaker, origin = audio.parent.name.upper(), f"{text}:1" if text else ""
        listing.utterances.append(Utterance(timit_id(audio), audio, words, speaker, origin=origin))
    listing.problems += [
        f"{path}: has no recording. Put {path.stem}.WAV beside it."
        for stem, path in sorted(labelled.items())
        if stem not in recordings
    ]
    split_by_folders(listing, root)
    return listing

"""Folders of recordings, each with its transcript beside it."""

from collections.abc import Sequence
from pathlib import Path

from workbench.corpora.files import by_stem, name_files
from workbench.corpora.held_out import drop_copies, split_by_folders
from workbench.corpora.speakers import name_speakers
from workbench.errors import InputError
from workbench.formats.audio import AUDIO_SUFFIXES
from workbench.formats.listing import Listing
from workbench.formats.spoken_text import TRANSCRIPT_SUFFIXES, read_spoken_text
from workbench.records.corpus import Utterance, Words


def has_transcripts(root: Path, files: Sequence[Path]) -> bool:
    """Whether any recording has its transcript beside it."""
    texts = _transcripts(root, files)
    return bool(texts) and not texts.keys().isdisjoint(by_stem(files, AUDIO_SUFFIXES))


def read_recordings(root: Path, files: Sequence[Path], transcripts: bool) -> Listing:
    listing, texts = Listing("recordings"), _transcripts(root, files)
    preferred = by_stem(files, AUDIO_SUFFIXES)
    for audio in (path for path in files if path.suffix.lower() in AUDIO_SUFFIXES):
        transcript = texts.get(audio.with_suffix(""))
        if transcript and audio != preferred[audio.with_suffix("")]:
            continue  # The same speech in another format.
        words: Words = ()
        try:
            if transcript:
                words = read_spoken_text(transcript, audio)
            elif transcripts:
                raise InputError(f"{audio}: has no transcript. Put {audio.stem}.txt beside it.")
        except InputError as error:
            listing.problems.append(str(error))
        origin = f"{transcript}:1" if transcript else ""
        listing.utterances.append(Utterance("", audio, words, origin=origin))
    if unused := [path for stem, path in sorted(texts.items()) if stem not in preferred]:
        names = name_files(root, unused)
        listing.notes.append(f"Not used, for want of a recording of the same name: {names}.")
    split_by_folders(listing, root)
    drop_copies(listing)
    name_speakers(listing, root, strict=transcripts)
    return listing


def _transcripts(root: Path, files: Sequence[Path]) -> dict[Path, Path]:
    return by_stem([path for path in files if path != root / "lexicon.txt"], TRANSCRIPT_SUFFIXES)

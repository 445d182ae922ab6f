"""Kaldi's data folders."""

import re
from collections.abc import Sequence
from pathlib import Path

from workbench.corpora.files import file_at_or_above
from workbench.corpora.held_out import (
    drop_copies,
    naming_folder,
    note_split_names,
    shared_depth,
    split_by_folders,
)
from workbench.errors import InputError
from workbench.formats.addresses import with_channel
from workbench.formats.listing import Listing, parse_times
from workbench.formats.split_names import split_named
from workbench.formats.text import read_table
from workbench.records.corpus import Split, Utterance

_JOB_FOLDER = re.compile(r"split[0-9]+(utt)?")
"""Where Kaldi keeps the shares of a data folder for parallel jobs."""


def _data_folders(root: Path, files: Sequence[Path]) -> dict[Path, Split | None]:
    """The data folders with their sets, if the root is one or holds one named for a set."""
    lists = (path for path in files if path.name in ("wav.scp", "feats.scp"))
    chains = [path.parent.relative_to(root).parts for path in lists]
    chains = [names for names in chains if not any(map(_JOB_FOLDER.fullmatch, names))]
    top = shared_depth([names[:-1] for names in chains])
    folders = {
        root.joinpath(*names): split_named(naming_folder(names[top:]) or naming_folder(names))
        for names in chains
    }
    return folders if root in folders or any(folders.values()) else {}


def read_kaldi(root: Path, files: Sequence[Path], transcripts: bool) -> Listing | None:
    if not (folders := _data_folders(root, files)):
        return None
    listing = Listing("Kaldi")
    # Recipes keep subsets and perturbed copies of the training set beside it, such as train_sp.
    training = [folder for folder, split in folders.items() if split == "train"]
    training = [folder for folder in training if folder.name.lower() == "train"] or training
    used, unused = {}, []
    for folder, split in folders.items():
        name = folder.relative_to(root).as_posix()
        if split in ("dev", "test") or folder in (root, *training) or not training:
            _add_folder(listing, folder, split, transcripts)
            used[name] = split
        else:
            unused.append(name)
    listing.notes += note_split_names(used)
    if unused:
        listing.notes.append(f"Not used, as there is a training set already: {', '.join(unused)}.")
    split_by_folders(listing)
    drop_copies(listing)
    return listing


def _add_folder(listing: Listing, folder: Path, split: Split | None, transcripts: bool) -> None:
    recordings, features, segments, texts, speakers = (
        read_table(folder / name, listing.problems) if (folder / name).is_file() else {}
        for name in ("wav.scp", "feats.scp", "segments", "text", "utt2spk")
    )
    if features and (not recordings or any(cell.endswith("|") for _, cell in recordings.values())):
        recordings, segments = features, {}  # Features are already cut into utterances.
        listing.notes.append(f"The features of {folder.name}/feats.scp stand in for audio.")
    if transcripts and not texts:
        listing.problems.append(f"{folder / 'text'}: missing or empty. It holds the transcripts.")
    for key, (origin, value) in (segments or recordings).items():
        try:
            recording, *times = value.split() if segments and value else (key, "", "")
            if len(times) not in (2, 3) or recording not in recordings:
                raise InputError(
                    "expected an id, a recording in wav.scp, a start, an end and perhaps a channel."
                )
            if transcripts and texts and key not in texts:
                raise InputError(f"{key} has no transcript. Add it to {folder / 'text'}.")
            if speakers and key not in speakers:
                raise InputError(f"{key} has no speaker. Add it to {folder / 'utt2spk'}.")
            audio = _kaldi_path(folder, recordings[recording][1])
            start, end = parse_times(*times[:2])
            if times[2:]:
                audio = with_channel(audio, _channel(times[2]))
        except InputError as error:
            listing.problems.append(f"{origin}: {error}")
            continue
        origin, text = texts.get(key, (origin, ""))
        speaker = speakers[key][1] if speakers else None
        listing.utterances.append(
            Utterance(key, audio, tuple(text.split()), speaker, split, start, end, origin)
        )
    listing.problems += [
        f"{origin}: {key} has no audio. Add it to {'segments' if segments else 'the .scp file'}."
        for key, (origin, _) in texts.items()
        if key not in (segments or recordings)
    ]
    cut = {word for _, value in segments.values() for word in value.split()[:1]}
    if segments and (uncut := [key for key in recordings if key not in cut]):
        listing.notes.append(f"Not used, as {folder / 'segments'} omits them: {', '.join(uncut)}.")


def _kaldi_path(folder: Path, entry: str) -> Path:
    if entry.endswith("|"):
        raise InputError(
            f"'{entry}' is a command, and commands are never run. Save its output and list that."
        )
    return file_at_or_above(folder, entry) or folder / entry


def _channel(name: str) -> int:
    if name in ("A", "B"):
        return "AB".index(name)
    if not re.fullmatch("[0-9]{1,4}", name):
        raise InputError(f"the channel is '{name}'. Give its number, counting from 0.")
    return int(name)

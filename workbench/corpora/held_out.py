"""Keeping speech that a corpus holds out, by a folder's name or in a second list, from training."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from workbench.corpora.files import real_path
from workbench.formats.listing import SPLITS, Listing
from workbench.formats.split_names import split_named
from workbench.records.corpus import Split

_PRECEDENCE = ("test", "dev", "train", None)


def split_by_folders(listing: Listing, root: Path | None = None) -> None:
    """Give each utterance that has no split the one that its recording's folders name.

    Folders that hold all the recordings count only below ``root``, and only if no other does.
    """
    chains = [utterance.audio.parent.parts for utterance in listing.utterances]
    top = shared_depth(chains)
    if root and not any(naming_folder(chain[top:]) for chain in set(chains)):
        top = len(root.parts)
    taken = {}
    for index, (utterance, chain) in enumerate(zip(listing.utterances, chains, strict=True)):
        speaker = (utterance.speaker or "").casefold()  # who may be called Val or Dev
        names = [name for name in chain[top:] if name.casefold() != speaker]
        if not utterance.split and (name := naming_folder(names)):
            taken[name] = split_named(name)
            listing.utterances[index] = replace(utterance, split=taken[name])
    listing.notes += note_split_names(taken)


def naming_folder(names: Sequence[str]) -> str:
    """The innermost of nested folders that is held out, else one for training, else nothing."""
    named = [name for name in names if split_named(name)]
    held_out = [name for name in named if split_named(name) != "train"]
    return (held_out or named or [""])[-1]


def shared_depth(chains: Sequence[Sequence[str]]) -> int:
    """How many folders all the paths start with."""
    levels = zip(*chains, strict=False)
    return len(list(takewhile(lambda names: len(set(names)) == 1, levels)))


def note_split_names(splits: dict[str, Split | None]) -> list[str]:
    """A note on the names that were taken for a set without being train, dev or test."""
    taken = [
        f"{name} as {split}"
        for name, split in sorted(splits.items())
        if split and name.lower() not in SPLITS
    ]
    return [f"Taken by their names: {_some(taken)}."] if taken else []


def drop_copies(listing: Listing) -> None:
    """Keep speech that two lists or links share once, in the held-out set if there is one."""
    utterances = listing.utterances
    files = {audio: real_path(audio) for audio in {utterance.audio for utterance in utterances}}

    def rank(index: int) -> tuple[int, bool]:
        audio = utterances[index].audio
        return _PRECEDENCE.index(utterances[index].split), files[audio] != str(audio)

    kept: dict[tuple[object, ...], int] = {}
    copies = []
    for index in sorted(range(len(utterances)), key=rank):
        one = utterances[index]
        key = (one.id, files[one.audio], one.start, one.end, one.words)
        if kept.setdefault(key, index) != index:
            copies.append(one.origin or str(one.audio))
    listing.utterances = [utterances[index] for index in sorted(kept.values())]
    if copies:
        listing.notes.append(
            f"Left out as copies of other utterances, of which held-out ones stay: {_some(copies)}."
        )


def _some(names: Sequence[str], most: int = 10) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")

"""Cutting a big corpus down to some hours or speakers."""

from typing import NamedTuple

from workbench.corpora.problems import duration
from workbench.corpora.splits import seeded_order
from workbench.errors import InputError
from workbench.records.corpus import Splits, Utterance

Utterances = tuple[Utterance, ...]


class Cut(NamedTuple):
    """The most of each that is used. 0 is no limit."""

    train_hours: float = 0
    train_speakers: int = 0
    held_out_hours: float = 0


def cut_splits(splits: Splits, cut: Cut, seed: int) -> Splits:
    """With one seed, a smaller cut lies inside a larger. Held-out sets ignore the seed."""
    train = _of_speakers(splits.train, cut.train_speakers, seed)
    sets = {
        "train": _of_hours(train, cut.train_hours, f"{seed}"),
        "dev": _of_hours(splits.dev, cut.held_out_hours, ""),
        "test": _of_hours(splits.test, cut.held_out_hours, ""),
    }
    notes = [
        f"The {name} set is cut to {len(kept):,} of its {len(whole):,} utterances."
        for name, kept in sets.items()
        if len(kept) < len(whole := getattr(splits, name))
    ]
    return Splits(**sets, notes=(*splits.notes, *notes))


def _of_speakers(utterances: Utterances, count: int, seed: int) -> Utterances:
    if not count:
        return utterances
    if unnamed := next((u for u in utterances if not u.speaker), None):
        raise InputError(
            f"train_speakers={count}: {unnamed.id} has no speaker. Name the speakers, or use"
            " train_hours."
        )
    kept = set(seeded_order({u.speaker or "" for u in utterances}, f"{seed} speakers")[:count])
    return tuple(u for u in utterances if u.speaker in kept)


def _of_hours(utterances: Utterances, hours: float, seed: str) -> Utterances:
    """Only the recordings that are drawn are opened. There is always at least one."""
    if not hours:
        return utterances
    by_id, kept, left = {u.id: u for u in utterances}, set[str](), 3600 * hours
    for id in seeded_order(by_id, f"{seed} hours"):
        left -= duration(by_id[id])
        if kept and round(left, 6) < 0:
            break
        kept.add(id)
    return tuple(u for u in utterances if u.id in kept)

"""Train, dev and test sets with disjoint speakers, where the corpus allows."""

import hashlib
from collections.abc import Iterable
from itertools import combinations

from workbench.errors import InputError
from workbench.records.corpus import Corpus, Split, Splits, Utterance

HELD_OUT_SHARE = 0.15
"""The share of speakers drawn for a dev or test set that the corpus does not declare."""

Utterances = list[Utterance]


def split_corpus(corpus: Corpus, seed: int) -> Splits:
    """The corpus's declared sets, with a missing test or dev set drawn from the training set."""
    sets = _declared_sets(corpus)
    train, dev, test = sets["train"], sets["dev"], sets["test"]
    _require(corpus, train, 1 + (not dev) + (not test))
    notes: list[str] = []
    if not test:
        train, test = _hold_out(train, "test", f"{seed}", notes, keep=1 + (not dev))
    if not dev:
        train, dev = _hold_out(train, "dev", f"{seed}", notes)
    return _splits(train, dev, test, notes)


def fold_corpus(corpus: Corpus, folds: int, seed: int) -> list[Splits]:
    """Cross-validation outside the declared test set. Each fold draws its own dev set."""
    sets = _declared_sets(corpus)
    pool = sets["train"] + sets["dev"]
    _require(corpus, pool, 4 if folds == 2 else 3)
    notes: list[str] = []
    groups = _shuffled_groups(pool, "test", f"{seed}", notes)
    if not 2 <= folds <= len(groups):
        raise InputError(
            f"folds={folds}: {corpus.name} has {len(groups)} speakers or lone utterances outside "
            f"its test set. Use from 2 to {len(groups)} folds."
        )
    result = []
    for fold in range(folds):
        rest, test = _partition(pool, groups[fold::folds])
        _require(corpus, rest, 2)
        fold_notes = list(notes)
        train, dev = _hold_out(rest, "dev", f"{seed} {fold}", fold_notes)
        result.append(_splits(train, dev, test, fold_notes))
    return result


def seeded_order(keys: Iterable[str], seed: str) -> list[str]:
    # Unlike a random generator's stream, a hash is the same in every version of every library.
    return sorted(keys, key=lambda key: hashlib.sha256(f"{seed} {key}".encode()).digest())


def _declared_sets(corpus: Corpus) -> dict[Split, Utterances]:
    """An utterance with no split goes with its speaker's others, or else to training."""
    homes = {(u.speaker, u.split) for u in corpus.utterances if u.speaker}
    sets: dict[Split, Utterances] = {"train": [], "dev": [], "test": []}
    for utterance in corpus.utterances:
        shared = (split for split in sets if (utterance.speaker, split) in homes)
        sets[utterance.split or next(shared, "train")].append(utterance)
    return sets


def _require(corpus: Corpus, pool: Utterances, needed: int) -> None:
    if len(pool) < needed:
        raise InputError(
            f"{corpus.name} has {len(pool)} utterance(s) to train on and draw held-out sets from, "
            f"and needs at least {needed}. Add recordings, ideally from three speakers or more."
        )


def _hold_out(
    pool: Utterances, purpose: str, seed: str, notes: list[str], keep: int = 1
) -> tuple[Utterances, Utterances]:
    """What is left of the pool, which is ``keep`` utterances or more, and the share drawn."""
    groups = _shuffled_groups(pool, purpose, seed, notes)
    count = max(1, round(HELD_OUT_SHARE * len(groups)))
    if len(pool) - sum(map(len, groups[:count])) < keep:
        groups.sort(key=len)
    return _partition(pool, groups[:count])


def _shuffled_groups(pool: Utterances, purpose: str, seed: str, notes: list[str]) -> list[set[str]]:
    """The ids of each speaker's utterances, or each id alone if there is only one speaker."""
    speakers = {utterance.speaker for utterance in pool}
    lone_speaker = len(speakers) == 1 and None not in speakers
    if lone_speaker or None in speakers:
        cause = "only one speaker is available" if lone_speaker else "speakers are not given"
        notes.append(f"The {purpose} set is split off by utterance, not by speaker: {cause}.")
    groups: dict[str, set[str]] = {}
    for utterance in pool:
        key = utterance.id if lone_speaker else utterance.speaker or utterance.id
        groups.setdefault(key, set()).add(utterance.id)
    return [groups[key] for key in seeded_order(groups, f"{seed} {purpose}")]


def _partition(pool: Utterances, held_out: list[set[str]]) -> tuple[Utterances, Utterances]:
    ids = set().union(*held_out)
    return [u for u in pool if u.id not in ids], [u for u in pool if u.id in ids]


def _splits(train: Utterances, dev: Utterances, test: Utterances, notes: list[str]) -> Splits:
    sets = {"train": train, "dev": dev, "test": test}
    speakers = {name: {u.speaker for u in members if u.speaker} for name, members in sets.items()}
    for first, second in combinations(sets, 2):
        if shared := sorted(speakers[first] & speakers[second]):
            names = ", ".join(shared[:5]) + (f" and {len(shared) - 5} more" if shared[5:] else "")
            notes.append(f"Speakers in both {first} and {second}: {names}.")
    if not notes and any(u.speaker is None for u in (*train, *dev, *test)):
        notes.append("Speakers are not given, so the same one may be in both train and test.")
    train, dev, test = (sorted(members, key=lambda u: u.id) for members in sets.values())
    return Splits(tuple(train), tuple(dev), tuple(test), tuple(notes))

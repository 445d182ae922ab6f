"""Choosing each phone's out-of-class examples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.segmental.features import Segments

_ARPABET_CLASSES = (
    "IY IH EH EY AE Y",  # front vowels, with their glide
    "AA AO AH AX ER AXR UH UW OW W",  # back and central vowels
    "AY AW OY EY OW AA",  # diphthongs, with the vowel that most begin from
    "L EL R ER W Y",  # liquids and glides
    "M N NG EM EN",  # nasals
    "P T K B D G DX",  # stops
    "F V TH DH HH S Z",  # weak fricatives and their commonest rivals
    "S Z SH ZH CH JH",  # sibilants and affricates
    "SIL F TH HH P T K",  # silence and what is nearly as quiet
)
_NEAREST = 5


@dataclass(frozen=True, eq=False)
class Choice:
    """The rows of the segment table that one phone's classifier learns from."""

    positives: np.ndarray
    similar: np.ndarray
    others: np.ndarray
    shortfall: str = ""
    """Which pool ran short, if one did."""

    @property
    def rows(self) -> np.ndarray:
        return np.sort(np.concatenate([self.positives, self.similar, self.others]))


def similar_phones(names: Sequence[str], segments: Segments) -> dict[str, tuple[str, ...]]:
    """By phonetic class for ARPAbet, and by the nearest mean vectors for any other phone set."""
    classes = [set(members.split()) for members in _ARPABET_CLASSES]
    if set(names) <= set().union(*classes):
        return {
            name: tuple(o for o in names if o != name and any({name, o} <= c for c in classes))
            for name in names
        }
    heard = np.unique(segments.phones)
    centres = np.array([segments.rows[segments.phones == phone].mean(axis=0) for phone in heard])
    similar: dict[str, tuple[str, ...]] = dict.fromkeys(names, ())
    for phone, centre in zip(heard, centres, strict=True):
        nearest = heard[np.square(centres - centre).sum(axis=1).argsort(kind="stable")]
        similar[names[phone]] = tuple(names[o] for o in nearest[nearest != phone][:_NEAREST])
    return similar


def select(
    phones: np.ndarray,
    phone: int,
    similar: Sequence[int],
    ratio_class: Sequence[float] | None,
    ratio_similar: Sequence[float],
    seed: int,
) -> Choice:
    """Draw one phone's negatives, never repeating one. With no ``ratio_class``, take them all."""
    positive = phones == phone
    near = np.isin(phones, similar) & ~positive
    pools = np.flatnonzero(near), np.flatnonzero(~near & ~positive)
    if ratio_class is None:
        return Choice(np.flatnonzero(positive), *pools)
    wanted = int(np.ceil(positive.sum() * ratio_class[1] / ratio_class[0]))
    wanted_near = round(wanted * ratio_similar[0] / sum(ratio_similar))
    total = min(wanted, len(pools[0]) + len(pools[1]))
    from_near = int(np.clip(wanted_near, total - len(pools[1]), len(pools[0])))
    shortfall = ""
    if total < wanted:
        shortfall = f"wanted {wanted} negatives and there are {total}"
    elif from_near != wanted_near:
        shortfall = f"wanted {wanted_near} negatives from similar phones and took {from_near}"
    random = np.random.default_rng([seed, phone])
    drawn = (
        random.permutation(pools[0])[:from_near],
        random.permutation(pools[1])[: total - from_near],
    )
    return Choice(np.flatnonzero(positive), *drawn, shortfall)

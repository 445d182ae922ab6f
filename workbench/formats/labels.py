"""Other systems' names for words, phones and silence, turned into ours."""

import re
from collections.abc import Iterable
from functools import lru_cache

from workbench.formats.spelling import Spelling
from workbench.formats.words import VARIANT_NUMBER, is_mark
from workbench.records.corpus import Words
from workbench.records.lexicon import SILENCE

_SILENCES = {"", "SIL", "SP", "PAU", "H#", "SILB", "SILE", "SILENCE", "SPN", "NSN"}
# HTK's l-c+r, HTS's ll^l-c+r=rr@..., and Kaldi's place in the word.
_DECORATED = re.compile(r"(?:[^-+]+-)?([^-+]+?)(?:_[BIES])?(?:\+[^-+=]+(?:=.*)?)?")


def recognised_words(labels: Iterable[str], spelling: Spelling) -> Words:
    """A recogniser's output as the lexicon spells it, without its marks, silences and noises."""
    words = (
        label if label in spelling.words else VARIANT_NUMBER.sub("", label) for label in labels
    )
    return tuple(
        spelling(word)
        for word in words
        if word in spelling.words or not (word.upper() in ("SIL", "SP") or is_mark(word))
    )


@lru_cache(maxsize=100_000)
def phone_number(label: str, phones: tuple[str, ...]) -> int | None:
    """Which of a lexicon's phones another system's label means, if any."""
    bare = match[1] if (match := _DECORATED.fullmatch(label)) else label
    names = [label, bare]
    if all(map(str.isupper, phones)):  # in other sets, case and digits tell phones apart
        names += [bare.upper(), bare.upper().rstrip("012")]
    if name := next((name for name in names if name in phones), None):
        return phones.index(name)
    return SILENCE if is_silence(bare) else None


def is_silence(label: str) -> bool:
    """Whether a phone's label stands for silence or noise."""
    return label.upper() in _SILENCES or is_mark(label) or bool(re.fullmatch(r"\+.+\+", label))

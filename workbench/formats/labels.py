"""Other systems' names for words, phones and silence, turned into ours."""

import re
from collections.abc import Iterable

from workbench.formats.text import fold_word, is_mark
from workbench.records.corpus import Words
from workbench.records.lexicon import SILENCE_NAME

MARKS = {"<S>", "</S>", "<SIL>", "<EPS>", "!SIL", "!NULL", "!ENTER", "!EXIT"}
MARKS |= {"SENT-START", "SENT-END", "!SENT_START", "!SENT_END"}
"""Sentence ends and pauses, which no one would count as words."""

_SILENCES = MARKS | {"", "SIL", "SP", "PAU", "H#", "SILB", "SILE", "SILENCE", "<P:>", "SPN", "NSN"}
_NOT_WORDS = MARKS | {"SIL", "SP"}
_ARPABET = re.compile(
    r"(A[AEHOWXY]|AXR|E[HLMNRY]|I[HXY]|O[WY]|U[HWX])[012]?|[BDFGKLMNPQRSTVWYZ]"
    r"|[CDHJSTWZ]H|NG|[DN]X|HV"
)
_CONTEXT = re.compile(r"(?:([^-+]+)-)?([^-+]+)(?:\+([^-+=]+)(?:=.*)?)?")


def recognised_words(labels: Iterable[str]) -> Words:
    """A recogniser's output in capitals, without its marks, silences and noises."""
    return tuple(w for w in map(fold_word, labels) if w not in _NOT_WORDS and not is_mark(w))


def split_context(model: str) -> tuple[str | None, str, str | None]:
    """The left, centre and right phones of HTK's ``l-c+r`` or HTS's ``ll^l-c+r=rr@...``."""
    match = _CONTEXT.fullmatch(model)
    return (match[1], match[2], match[3]) if match else (None, model, None)


def our_phone_names(labels: Iterable[str]) -> dict[str, str]:
    """Each label as a lexicon spells it.

    Case and digits matter in other phone sets, so they go only when the set is ARPAbet: wholly,
    or but for stray labels where a vowel such as ``AA1`` gives it away.
    """
    bare = {label: re.sub(r"(?<=.)_[BIES]$", "", label) for label in set(labels)}
    spoken = {label: name for label, name in bare.items() if name.upper() not in _SILENCES}
    arpabet = {label: name for label, name in spoken.items() if _ARPABET.fullmatch(name.upper())}
    if arpabet == spoken or any(name.isupper() and name[-1] == "1" for name in arpabet.values()):
        spoken |= {label: name.upper().rstrip("012") for label, name in arpabet.items()}
    return dict.fromkeys(bare, SILENCE_NAME) | spoken

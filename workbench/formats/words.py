"""From a transcript's text to the words that were spoken."""

import re
import unicodedata
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import groupby

lazy from num2words import num2words

from workbench.formats.spelling import Spelling, composed, in_one_case
from workbench.records.corpus import Words

VARIANT_NUMBER = re.compile(r"(?<=.)\(\d+\)$")
"""The ``(2)`` of ``WORD(2)``."""

_MARK = re.compile(
    r"<[^<>]*>|\[[^][]*\]|\+\+.*\+\+|!(SIL|NULL|ENTER|EXIT|!UNK)|(SENT-|!SENT_)(START|END)",
    re.IGNORECASE,
)
_BRACKET = re.compile(r"[][<>{}+]")
# In running text a mark may hold spaces or touch a word. "a < b" and "{ a / b }" hold none.
_BRACKETED = re.compile(r"(\[[^][]*\]|<(?!\s)[^<>]*>|\{[^{}/]*\}|\+\+[^+\s][^+]*\+\+)(\(\d+\))?")
_NUMERAL = re.compile(
    r"(?P<minus>(?<![\w.%)–-])[−–-])?"
    r"(?:(?P<whole>[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+)|(?<![\w.)])(?=\.[0-9]))"
    r"(?:(?P<fractions>(?:\.[0-9]+)+)|(?P<ordinal>st|nd|rd|th)\b)?",
    re.IGNORECASE,
)
_LONGEST_CARDINAL = 12
_SMALL = Spelling(by_letters=True)
_PAUSES = ',;:!?"“”()'
# These stay, to be reported as unknown rather than lost or misread: signs that are read aloud,
# a mark's unpaired bracket, and numerals such as 1/2, 3:00 and 1990s.
_KEPT_PUNCTUATION = "%&#@[]"
_UNCLEAR_NUMERAL = re.compile(r"[0-9](/[0-9]|:00|'?[sS]\b)")


def is_mark(word: str) -> bool:
    """Whether a token is no speech, as ``<s>``, ``[noise]`` and ``++um++`` are not."""
    return _MARK.fullmatch(word) is not None


def normalise_words(text: str, spelling: Spelling) -> Words:
    """A transcript's words: no punctuation or marks, and numerals spelled out in English.

    A token that the lexicon holds, such as ``A.M.`` or ``NI3``, is left whole.

    >>> normalise_words("<s> It's 21 a.m. [door slams] </s>", Spelling.of(["A.M."]))
    ("IT'S", 'TWENTY', 'ONE', 'A.M.')
    """
    tokens = _without_bracketed(composed(text).split(), spelling)
    return tuple(word for token in tokens for word in _token_words(token, spelling))


def comparable(
    reference: Sequence[str], hypothesis: Sequence[str], spelling: Spelling
) -> tuple[Words, Words]:
    """Both sides normalised, with words that the lexicon lacks matched to each other's case."""
    said, heard = (normalise_words(" ".join(side), spelling) for side in (reference, hypothesis))
    # Small letters go first, since they tell apart words that capitals merge.
    ordered = (*sorted(said, key=lambda word: sum(map(str.isupper, word))), *heard)
    spelt = in_one_case(word for word in ordered if word not in spelling.words)
    return tuple(spelt.get(w, w) for w in said), tuple(spelt.get(w, w) for w in heard)


def characters(words: Words, same: Mapping[str, str], cased: Container[str] | None) -> Words:
    """The words' signs without spaces, in small letters but for the ``cased``. None keeps all."""
    heads = (same.get(word, word) for word in words)
    return tuple("".join(w if cased is None or w in cased else _SMALL(w) for w in heads))


def _without_bracketed(tokens: list[str], spelling: Spelling) -> Iterator[str]:
    def is_word_with_bracket(token: str) -> bool:
        return bool(_BRACKET.search(token) and any(map(spelling.find, _bare_forms(token))))

    for known, run in groupby(tokens, is_word_with_bracket):
        text, marks = " ".join(run), not known
        while marks:  # which may be nested
            text, count = _BRACKETED.subn(" ", text)
            marks = count > 0
        yield from text.split()


def _bare_forms(token: str) -> tuple[str, ...]:
    """A full stop may belong to the word (A.M.), so it is the last thing to come off."""
    word = VARIANT_NUMBER.sub("", token)
    return token, word, word.strip(_PAUSES), word.strip(_PAUSES + ".")


def _token_words(token: str, spelling: Spelling) -> list[str]:
    if token.isalpha():
        return [spelling(token)]
    for form in _bare_forms(token):
        if word := spelling.find(form):
            return [word]
        if is_mark(form):
            return []
    token = VARIANT_NUMBER.sub("", token)
    if _UNCLEAR_NUMERAL.search(token) or (spelling.by_letters and re.search("[0-9]", token)):
        return [spelling(token.strip(_PAUSES + "."))]
    pieces = _blank_punctuation(_NUMERAL.sub(_spell, token)).split()
    return [spelling(word) for piece in pieces if (word := piece.strip("'"))]


def _blank_punctuation(token: str) -> str:
    """Spaces in place of punctuation, but for apostrophes, which may be part of a word."""
    return "".join(
        " " if unicodedata.category(c)[0] == "P" and c not in "'" + _KEPT_PUNCTUATION else c
        for c in token
    )


def _spell(numeral: re.Match[str]) -> str:
    words = ["minus"] if numeral["minus"] else []
    whole = (numeral["whole"] or "").replace(",", "")
    if whole.startswith("0") or len(whole) > _LONGEST_CARDINAL:
        words += [num2words(int(digit)) for digit in whole]
    elif whole:
        words.append(num2words(int(whole), ordinal=bool(numeral["ordinal"])))
    words += ["point" if c == "." else num2words(int(c)) for c in numeral["fractions"] or ""]
    return f" {' '.join(words)} "

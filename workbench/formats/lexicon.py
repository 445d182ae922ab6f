"""Pronouncing dictionaries as Sphinx, CMUdict, Kaldi, HTK and the Montreal aligner write them."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import dropwhile, takewhile
from pathlib import Path

from workbench.errors import InputError
from workbench.formats.htk_labels import unquote
from workbench.formats.spelling import composed
from workbench.formats.text import placed_lines, read_text
from workbench.formats.words import VARIANT_NUMBER, is_mark
from workbench.records.lexicon import SILENCE_NAME, Lexicon, Pronunciation

_ARPABET = re.compile(
    "(A[AEHOWXY]|AXR|E[HLMNRY]|I[HXY]|O[WY]|U[HWX]|[CDHJSTWZ]H|[DN]X|NG|[BDFGKLMNPQRSTVWYZ])[012]?",
    re.IGNORECASE,
)
_ARPABET_SHARE = 0.9
"""Of the entries. A heading or a few foreign sounds do not make it another phone set."""
_COMMENT = re.compile(r"^(;;|##|#\s|#$).*|\s#\s.*")
_NOT_SPEECH = re.compile(r"sil|sp|SIL|SP|spn|nsn|SPN|NSN|\+.+\+")
_FRACTION = re.compile(r"[0-9]*[.,][0-9]+|[0-9.]+[eE][-+][0-9]+")
_NUMBER = re.compile(rf"[01]|{_FRACTION.pattern}")
_QUOTED = re.compile(r'(?<!\S)"([^"\t]+)"(?!\S)')
_HTK_OUTPUT_SYMBOL = re.compile(r"^\[[^]]*\]")


def read_lexicon(path: Path) -> Lexicon:
    """Every spoken word, as it is written, of a file with a word and its phones on each line."""
    return parse_lexicon(read_text(path), str(path))


@lru_cache(maxsize=1)  # a corpus's words are matched against it, and then pronounced by it
def parse_lexicon(text: str, name: str) -> Lexicon:
    entries, problems = [], []
    for origin, line in placed_lines(text, name):
        line = unicodedata.normalize("NFC", _QUOTED.sub(r"\1", _COMMENT.sub("", line)))
        if not line:
            continue
        head, *rest = line.split(maxsplit=1)
        word = composed(VARIANT_NUMBER.sub("", unquote(head, quotes="")))
        fields = _HTK_OUTPUT_SYMBOL.sub("", "".join(rest)).split()
        if is_mark(word):
            continue
        if all(map(_FRACTION.fullmatch, fields)):
            problems.append(f"{origin}: {head} has no phones. Put them after it, with spaces.")
        elif "\t" in line and " " in line.partition("\t")[0].strip():
            problems.append(f"{origin}: the word before the tab holds a space. Join it with _.")
        else:
            entries.append((word, fields))
    if problems:
        raise InputError("\n".join(problems))

    unweighted = _without_probabilities([fields for _, fields in entries], "\t1\t" in text)
    spoken = [
        (word, phones)
        for (word, _), fields in zip(entries, unweighted, strict=True)
        if (phones := _without_closing_silence(fields))
    ]
    if not spoken:
        raise InputError(f"{name}: has no pronunciations. Write a word and its phones on a line.")
    names = _phone_names([phones for _, phones in spoken])
    variants: dict[str, dict[Pronunciation, None]] = {}
    for word, phones in spoken:
        variants.setdefault(word, {})[tuple(names[phone] for phone in phones)] = None
    return Lexicon({word: tuple(distinct) for word, distinct in variants.items()})


def _without_probabilities(entries: list[list[str]], has_column: bool) -> Iterator[list[str]]:
    """Any entry may have them, and 1 may be one. But it is also a phone in X-SAMPA."""
    all_have_one = all(_NUMBER.fullmatch(fields[0]) for fields in entries)
    some_have_one = has_column or any(
        _FRACTION.fullmatch(field) for fields in entries for field in fields[:2]
    )
    phones = {phone for fields in entries for phone in dropwhile(_NUMBER.fullmatch, fields)}
    for fields in entries:
        first = int(all_have_one)
        for place, number in enumerate(takewhile(_NUMBER.fullmatch, fields), 1):
            may_be_phone = number in phones or not some_have_one or place == len(fields)
            if _FRACTION.fullmatch(number) or not may_be_phone:
                first = place
        yield fields[first:]


def _without_closing_silence(phones: list[str]) -> list[str]:
    """The search puts its own silence between words."""
    while phones and _NOT_SPEECH.fullmatch(phones[-1]):
        del phones[-1]
    return phones


def _phone_names(pronunciations: list[list[str]]) -> dict[str, str]:
    """Case and digits tell phones apart in most sets, so only ARPAbet loses them."""
    phones = set().union(*pronunciations)
    names = {phone: SILENCE_NAME if _NOT_SPEECH.fullmatch(phone) else phone for phone in phones}
    folded = {phone: phone.upper().rstrip("012") for phone in phones if _ARPABET.fullmatch(phone)}
    in_arpabet = sum(all(phone in folded for phone in each) for each in pronunciations)
    # Consonants alone, such as s and S, could be of any set.
    has_vowels = any(name[0] in "AEIOU" for name in folded.values())
    is_arpabet = has_vowels and in_arpabet >= _ARPABET_SHARE * len(pronunciations)
    return names | folded if is_arpabet else names

"""Matching words to a lexicon: by their exact spelling, or failing that in another case."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property


def composed(text: str) -> str:
    """One encoding for text that reads the same: composed accents and a plain apostrophe."""
    return unicodedata.normalize("NFC", text).replace("’", "'")


@dataclass(frozen=True)
class Spelling:
    """Respells words as a lexicon has them.

    >>> spell = Spelling.of(["kır", "kir", "s", "S"])
    >>> [spell(word) for word in ("Kır", "S", "KIR", "Other")]
    ['kır', 'S', 'KIR', 'Other']
    """

    words: frozenset[str] = frozenset()
    capitals: bool = False
    """Whether a word with no match is put in capitals, or left as it is written."""
    by_letters: bool = False
    """With no known language: small letters, which merge fewer words, and no numerals."""

    @classmethod
    def of(cls, words: Iterable[str]) -> Spelling:
        """A lexicon's. If it is all in capitals, so are the words that it lacks."""
        known = frozenset(words)
        return cls(known, capitals=all(word == word.upper() for word in known))

    def __call__(self, word: str) -> str:
        if self.by_letters:
            return composed(word).replace("İ", "i").lower()
        return self.find(word) or composed(word.upper() if self.capitals else word)

    def find(self, word: str) -> str | None:
        """The word itself, or else the one word that differs from it only in case."""
        if word in self.words or (word := composed(word)) in self.words:
            return word
        found = [w for w in self._by_key.get(_key(word), ()) if _differ_only_in_case(word, w)]
        if len(found) > 1:  # "It" begins a sentence, so it is "it" and not "IT"
            found = [w for w in found if w[1:] == word[1:]]
        return found[0] if len(found) == 1 else None

    def including(self, words: Iterable[str]) -> Spelling:
        """With those of these words that have no match yet, one case of each."""
        new = in_one_case(word for word in words if not self.find(word))
        return replace(self, words=self.words.union(new.values()))

    def twins(self) -> set[str]:
        """The words that capitals would merge with another."""
        return {word for words in self._by_key.values() if words[1:] for word in words}

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        groups = defaultdict(list)
        for word in self.words:
            groups[_key(word)].append(word)
        return groups


AS_WRITTEN = Spelling()


def in_one_case(words: Iterable[str]) -> dict[str, str]:
    """With no lexicon to go by, each word's match among those before it, or else itself."""
    kept: dict[str, frozenset[str]] = defaultdict(frozenset)
    spelt = {}
    for word in dict.fromkeys(words):
        key = _key(word)
        spelt[word] = Spelling(kept[key])(word)
        kept[key] |= {spelt[word]}
    return spelt


def _letters(word: str) -> str:
    """Accents apart from their letters, except for the Turkish capital of i."""
    return unicodedata.normalize("NFD", word).replace("I\N{COMBINING DOT ABOVE}", "İ")


def _key(word: str) -> str:
    """The same for every case of a word, but also for kır and kir, and for maße and masse."""
    return _letters(word).upper().replace("İ", "I").casefold()


def _differ_only_in_case(first: str, second: str) -> bool:
    # A letter is repeated to face each letter of its capital, as ß faces SS.
    spread = ([c for c in _letters(word) for _ in _key(c)] for word in (first, second))
    return all(
        a in b.upper() + b.lower() or b in a.upper() + a.lower()
        for a, b in zip(*spread, strict=True)
    )

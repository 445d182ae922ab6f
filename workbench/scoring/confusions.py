"""Which words and phones are wrong, and whose."""

from collections.abc import Iterable, Mapping

from workbench.records.corpus import Words
from workbench.records.lexicon import Lexicon
from workbench.scoring.edits import align_words

Pair = tuple[str | None, str | None]
"""What was said and what was heard, with None opposite a gap."""

KINDS = ("all", "substitutions", "deletions", "insertions")


def wrong_pairs(pairs: Iterable[Pair], same: Mapping) -> list[Pair]:
    return [
        (said, heard) for said, heard in pairs if same.get(said, said) != same.get(heard, heard)
    ]


def of_kind(pairs: Iterable[Pair], kind: str) -> list[Pair]:
    """The errors of one of the ``KINDS``."""

    def kind_of(said: str | None, heard: str | None) -> str:
        return "insertions" if said is None else "deletions" if heard is None else "substitutions"

    return [pair for pair in pairs if kind in ("all", kind_of(*pair))]


def phone_errors(said: Words, heard: Words, lexicon: Lexicon, same: Mapping) -> list[Pair]:
    """Both word strings are spelt by first pronunciations. An unknown word has no phones."""
    known = lexicon.pronunciations
    first, second = (
        [phone for word in words for phone in known.get(same.get(word, word), ((),))[0]]
        for words in (said, heard)
    )
    return wrong_pairs(align_words(first, second), {})

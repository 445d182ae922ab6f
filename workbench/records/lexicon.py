"""Pronunciations."""

from dataclasses import dataclass
from functools import cached_property

SILENCE = 0
"""The number of the silence phone in every phone set."""
SILENCE_NAME = "SIL"

Pronunciation = tuple[str, ...]


@dataclass(frozen=True)
class Lexicon:
    """Each word's pronunciations. Words and phones are numbered in sorted order."""

    pronunciations: dict[str, tuple[Pronunciation, ...]]

    @cached_property
    def words(self) -> tuple[str, ...]:
        return tuple(sorted(self.pronunciations))

    @cached_property
    def phones(self) -> tuple[str, ...]:
        spoken = {p for variants in self.pronunciations.values() for v in variants for p in v}
        return (SILENCE_NAME, *sorted(spoken - {SILENCE_NAME}))

    @cached_property
    def word_numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    @cached_property
    def phone_numbers(self) -> dict[str, int]:
        return {phone: number for number, phone in enumerate(self.phones)}

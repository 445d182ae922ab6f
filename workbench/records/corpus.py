"""Utterances, and the corpora that they make up."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Split = Literal["train", "dev", "test"]
Words = tuple[str, ...]


@dataclass(frozen=True)
class Utterance:
    """One stretch of speech and what was said in it."""

    id: str
    audio: Path
    """A recording or a file of precomputed features, or an archive entry or channel of one."""
    words: Words = ()
    speaker: str | None = None
    split: Split | None = None
    start: float = 0.0
    """Seconds into the recording."""
    end: float | None = None
    origin: str = ""
    """The file and line that declared it, for messages."""
    frame_period: float = 0.01
    """In seconds, of a file of features that does not record its own."""
    labels: Path | None = None
    """The corpus's file of phone times for it, or for its recording."""


@dataclass(frozen=True)
class Corpus:
    """Utterances in order of id."""

    name: str
    utterances: tuple[Utterance, ...]
    lexicon: Path | None = None
    """The corpus's own pronunciations, if it has any."""
    notes: tuple[str, ...] = ()
    """What a reader of the results should know, such as that the speech is synthetic."""
    layout: str = ""


@dataclass(frozen=True)
class Splits:
    """The three sets of an experiment, each in order of id."""

    train: tuple[Utterance, ...]
    dev: tuple[Utterance, ...]
    test: tuple[Utterance, ...]
    notes: tuple[str, ...] = ()
    """How the sets fall short of having disjoint speakers, if they do."""

"""Word strings by utterance id."""

from collections.abc import Mapping
from pathlib import Path

from workbench.records.corpus import Words


def write_trn(path: Path, transcripts: Mapping[str, Words]) -> None:
    """Write sclite's ``words (id)`` lines."""
    lines = (" ".join([*words, f"({id})\n"]) for id, words in transcripts.items())
    path.write_text("".join(lines), encoding="utf-8", newline="\n")

"""Festival's voices: ``etc/txt.done.data`` beside ``wav/``. Each voice is one speaker."""

import re
from collections.abc import Sequence
from pathlib import Path

from workbench.corpora.files import by_stem
from workbench.corpora.held_out import split_by_folders
from workbench.formats.audio import AUDIO_SUFFIXES
from workbench.formats.listing import Listing
from workbench.formats.text import read_lines
from workbench.records.corpus import Utterance

_PROMPT = re.compile(r'\(\s*([^\s"]+)\s*"(.*)"\s*\)')


def read_festival(root: Path, files: Sequence[Path], transcripts: bool) -> Listing | None:
    tables = [path for path in files if path.name == "txt.done.data"]
    if not tables:
        return None
    listing = Listing("Festival")
    for table in tables:
        voice = table.parent.parent if table.parent.name == "etc" else table.parent
        recordings = by_stem(list(voice.glob("wav/*")), AUDIO_SUFFIXES)
        labels = {path.stem: path for path in voice.glob("lab/*.lab")}
        for origin, line in read_lines(table):
            if prompt := _PROMPT.fullmatch(line):
                stem, words = voice / "wav" / prompt[1], re.sub(r"\\(.)", r"\1", prompt[2]).split()
                audio = recordings.get(stem) or Path(f"{stem}.wav")
                listing.utterances.append(
                    Utterance(
                        "",
                        audio,
                        tuple(words),
                        voice.name,
                        origin=origin,
                        labels=labels.get(prompt[1]),
                    )
                )
            elif not line.startswith(";"):
                listing.problems.append(f'{origin}: expected ( name "the words" ) on one line.')
    split_by_folders(listing)
    return listing

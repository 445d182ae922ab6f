"""Common Voice: ``clips/``, and a table for each set or else ``validated.tsv``."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from workbench.corpora.files import first_lines
from workbench.formats.audio import AUDIO_SUFFIXES
from workbench.formats.listing import SPLITS, Listing
from workbench.formats.manifest import read_manifest
from workbench.formats.split_names import split_named

_COLUMNS = {"path": "audio", "sentence": "text", "client_id": "speaker"}


def read_common_voice(root: Path, files: Sequence[Path], transcripts: bool) -> Listing | None:
    names = [f"{name}.tsv" for name in (*SPLITS, "validated")]
    tables = [path for path in files if (path == root or path.name in names) and _is_table(path)]
    if not tables:
        return None
    listing = Listing("Common Voice")
    if len(languages := sorted({table.parent for table in tables})) > 1:
        listing.problems.append(f"{root}: holds several languages. Give one, as {languages[0]}.")
        return listing
    # The three sets are drawn from validated.tsv. A small language has them empty.
    for wanted in (True, False):
        for table in tables:
            if (table.name != "validated.tsv") == wanted:
                _add_table(listing, table, transcripts)
        if listing.utterances or listing.problems:
            break
    return listing


def _is_table(path: Path) -> bool:
    head = first_lines(path).lower()
    return all(name in head for name in _COLUMNS) and (path.parent / "clips").is_dir()


def _add_table(listing: Listing, table: Path, transcripts: bool) -> None:
    rows = read_manifest(table, transcripts=transcripts, renamed=_COLUMNS, one_line_rows=True)
    listing.problems += rows.problems
    clips, split = table.parent / "clips", split_named(table.stem)
    for utterance in rows.utterances:
        # The first releases leave out the suffix.
        suffix = "" if utterance.audio.suffix.lower() in AUDIO_SUFFIXES else ".mp3"
        audio = clips / (utterance.audio.name + suffix)
        listing.utterances.append(replace(utterance, audio=audio, split=split))

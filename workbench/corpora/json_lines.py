"""NeMo's manifests: a JSON object on each line, with ``audio_filepath`` and ``text``."""

import json
from collections.abc import Sequence
from pathlib import Path

from workbench.corpora.files import Locator, first_lines, name_files
from workbench.corpora.held_out import drop_copies, split_by_folders
from workbench.errors import InputError
from workbench.formats.listing import Listing, parse_times
from workbench.formats.split_names import split_named
from workbench.formats.text import read_lines
from workbench.records.corpus import Utterance

_EXAMPLE = '{"audio_filepath": "a.wav", "text": "yes"}'


def read_json_lines(root: Path, files: Sequence[Path], transcripts: bool) -> Listing | None:
    candidates = (path for path in files if path.suffix.lower() in (".json", ".jsonl"))
    manifests = [p for p in candidates if p == root or '"audio_filepath"' in first_lines(p)]
    if not manifests:
        return None
    listing, locate = Listing("JSON lines"), Locator(files)
    # Beside a training manifest, one named for no set is the whole or a recogniser's output.
    has_training = any(split_named(path.stem) == "train" for path in manifests)
    unused = [path for path in manifests if has_training and not split_named(path.stem)]
    for manifest in (path for path in manifests if path not in unused):
        for origin, line in read_lines(manifest):
            try:
                listing.utterances.append(_utterance(line, manifest, origin, locate, transcripts))
            except InputError as error:
                listing.problems.append(f"{origin}: {error}")
    if unused:
        listing.notes.append(f"Not used, as named for no set: {name_files(root, unused)}.")
    listing.notes += locate.notes()
    split_by_folders(listing)
    drop_copies(listing)
    return listing


def _utterance(
    line: str, manifest: Path, origin: str, locate: Locator, transcripts: bool
) -> Utterance:
    try:
        row = json.loads(line)
    except ValueError, RecursionError:
        row = None
    if not isinstance(row, dict):
        raise InputError(f"is not a JSON object. Write one on each line, as {_EXAMPLE}.")
    audio, text = row.get("audio_filepath"), row.get("text", None if transcripts else "")
    if not (audio and isinstance(audio, str) and isinstance(text, str)):
        raise InputError(f"needs audio_filepath and text, each in quotes, as {_EXAMPLE}.")
    start, end = 0.0, None
    if row.get("offset") is not None:  # Alone, a duration is just the file's length, rounded.
        start = parse_times(str(row["offset"]), "")[0]
        length = parse_times("0", str(row.get("duration") or ""))[1]
        end = length and start + length
    speaker = next((str(row[k]) for k in ("speaker", "speaker_id") if row.get(k) is not None), None)
    path, split = locate(manifest.parent, audio), split_named(manifest.stem)
    return Utterance("", path, tuple(text.split()), speaker or None, split, start, end, origin)

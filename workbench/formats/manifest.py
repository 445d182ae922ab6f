"""Manifests: CSV files with a row for each utterance."""

import csv
import io
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from workbench.errors import InputError
from workbench.formats.listing import SPLITS, Listing, parse_times
from workbench.formats.text import read_text
from workbench.records.corpus import Utterance

_COLUMNS = ("audio", "text", "speaker", "split", "id", "start", "end")
_DELIMITERS = ",;\t|"


def read_manifest(path: Path, *, transcripts: bool = True) -> Listing:
    """The sound rows and the faults of the others. ``transcripts=False`` makes text optional."""
    lines = list(io.StringIO(read_text(path)))
    header_line, delimiter, columns = _find_header(path, lines)
    if transcripts and "text" not in columns:
        raise InputError(f"{path}:{header_line}: has no text column. Add one for the transcripts.")
    for name in _COLUMNS:
        if columns.count(name) > 1:
            raise InputError(f"{path}:{header_line}: two columns are named {name}. Rename one.")

    listing = Listing()
    for origin, cells in _rows(path, lines, header_line, delimiter, listing.problems):
        row = dict(zip(columns, cells, strict=False))
        if delimiter != ",":  # Where commas don't part cells, they are decimal points.
            row |= {name: row.get(name, "").replace(",", ".") for name in ("start", "end")}
        try:
            if any(cells[len(columns) :]) or (transcripts and "text" not in row):
                raise InputError(
                    f"has {len(cells)} cells under {len(columns)} columns. "
                    f"Fill each column, and quote any text that holds {delimiter!r}."
                )
            listing.utterances.append(_utterance(row, path.parent, origin))
        except InputError as error:
            listing.problems.append(f"{origin}: {error}")
    return listing


def _find_header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The line number, delimiter and column names of the first line that names an audio column."""
    for number, line in enumerate(lines, start=1):
        for delimiter in _DELIMITERS:
            columns = [cell.strip().strip("\"'").lower() for cell in line.split(delimiter)]
            if "audio" in columns:
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                return number, delimiter, [cell.strip().lower() for cell in cells]
    raise InputError(
        f"{path}: no line names an audio column. A manifest is a UTF-8 CSV file that starts "
        "with a header such as audio,text,speaker."
    )


def _rows(
    path: Path, lines: list[str], skip: int, delimiter: str, problems: list[str]
) -> Iterator[tuple[str, list[str]]]:
    # Strict, or an unclosed quote would swallow the rows below it.
    reader = csv.reader(lines[skip:], delimiter=delimiter, skipinitialspace=True, strict=True)
    while skip + reader.line_num < len(lines):
        origin = f"{path}:{skip + reader.line_num + 1}"
        try:
            cells = [cell.strip() for cell in next(reader)]
        except csv.Error as error:
            problems.append(f'{origin}: {error}. Close each quote, and write "" for one in a cell.')
            continue
        if any(cells):
            yield origin, cells


def _utterance(row: dict[str, str], folder: Path, origin: str) -> Utterance:
    if not row.get("audio"):
        raise InputError("names no audio. Fill the cell or remove the row.")
    split = row.get("split", "").lower()
    if split and split not in SPLITS:
        raise InputError(f"split is '{row['split']}'. Use train, dev or test, or leave it blank.")
    start, end = parse_times(row.get("start", ""), row.get("end", ""))
    return Utterance(
        id=row.get("id", ""),
        audio=folder / row["audio"].replace("\\", "/"),
        words=tuple(row.get("text", "").split()),
        speaker=unicodedata.normalize("NFC", row.get("speaker", "")) or None,
        split=SPLITS.get(split),
        start=start,
        end=end,
        origin=origin,
    )

"""Manifests: CSV files with a row for each utterance."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path

from workbench.errors import InputError
from workbench.formats.listing import Listing, parse_times
from workbench.formats.split_names import split_named
from workbench.formats.text import read_text
from workbench.records.corpus import Utterance

_COLUMNS = ("audio", "text", "speaker", "split", "id", "start", "end")
_DELIMITERS = ",;\t|"
_UNQUOTED_DELIMITERS = "\t|"
"""Text seldom holds these, so many programs write such tables without quoting."""


def read_manifest(
    path: Path,
    *,
    transcripts: bool = True,
    renamed: Mapping[str, str] | None = None,
    one_line_rows: bool = False,
) -> Listing:
    """The sound rows and the faults of the others. ``transcripts=False`` makes text optional.

    ``renamed`` maps another program's column names to ours.
    """
    lines = list(io.StringIO(read_text(path)))
    header_line, delimiter, columns = _find_header(path, lines, renamed or {})
    if transcripts and "text" not in columns:
        raise InputError(f"{path}:{header_line}: has no text column. Add one for the transcripts.")
    for name in _COLUMNS:
        if columns.count(name) > 1:
            raise InputError(f"{path}:{header_line}: two columns are named {name}. Rename one.")

    listing = Listing("manifest")
    audio_column = None if one_line_rows else columns.index("audio")
    for number, cells in _rows(lines, header_line, delimiter, audio_column):
        origin = f"{path}:{number}"
        if cells is None:
            listing.problems.append(
                f'{origin}: has a stray quote. Close each quote, and write "" for one in a cell.'
            )
            continue
        if not any(cells) or _column_names(cells, renamed or {}) == columns:
            continue  # Joined files repeat their header.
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


def _find_header(
    path: Path, lines: list[str], renamed: Mapping[str, str]
) -> tuple[int, str, list[str]]:
    """The line number, delimiter and column names of the first line that names an audio column."""
    for number, line in enumerate(lines, start=1):
        for delimiter in _DELIMITERS:
            columns = _column_names(line.split(delimiter), renamed)
            if "audio" in columns:
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                columns = _column_names(cells, renamed)
            if "audio" in columns:
                return number, delimiter, columns
    raise InputError(
        f"{path}: no line names an audio column. A manifest is a UTF-8 CSV file that starts "
        "with a header such as audio,text,speaker."
    )


def _column_names(cells: list[str], renamed: Mapping[str, str]) -> list[str]:
    names = (cell.strip().strip("\"'").lower() for cell in cells)
    return [renamed.get(name, name) for name in names]


def _rows(
    lines: list[str], skip: int, delimiter: str, audio_column: int | None
) -> Iterator[tuple[int, list[str] | None]]:
    """Each row's line number and cells, which are None if its quotes make no sense.

    With no ``audio_column`` to tell rows by, no cell spans lines.
    """

    def names_a_file(line: str) -> bool:
        cells = line.split(delimiter)[audio_column:]
        return bool(cells and re.search(r"\S\.\w", cells[0]))

    while skip < len(lines):
        rest = (
            lines[index] for index in range(skip, skip + 1 if audio_column is None else len(lines))
        )
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            cells = next(reader)
        except csv.Error:
            cells = None
        first, *more = lines[skip : skip + reader.line_num]
        # A cell may span lines, but a quote that takes in other rows is a part of the text.
        if cells is None or (more and names_a_file(first) and any(map(names_a_file, more))):
            cells, more = first.split(delimiter) if delimiter in _UNQUOTED_DELIMITERS else None, []
        yield skip + 1, cells and [cell.strip() for cell in cells]
        skip += 1 + len(more)


def _utterance(row: dict[str, str], folder: Path, origin: str) -> Utterance:
    if not row.get("audio"):
        raise InputError("names no audio. Fill the cell or remove the row.")
    split = split_named(row.get("split", ""))
    if row.get("split") and not split:
        raise InputError(f"split is '{row['split']}'. Use train, dev or test, or leave it blank.")
    start, end = parse_times(row.get("start", ""), row.get("end", ""))
    return Utterance(
        id=row.get("id", ""),
        audio=folder / row["audio"].replace("\\", "/"),
        words=tuple(row.get("text", "").split()),
        speaker=unicodedata.normalize("NFC", row.get("speaker", "")) or None,
        split=split,
        start=start,
        end=end,
        origin=origin,
    )

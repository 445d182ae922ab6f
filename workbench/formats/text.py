"""Text files, their lines and their tables."""

import gzip
import zlib
from pathlib import Path

from workbench.errors import InputError

Table = dict[str, tuple[str, str]]
"""Each key's place, for messages, and its value."""


def read_text(path: Path) -> str:
    """A UTF-8 file's text, with ``\\n`` line ends. A ``.gz`` file is unpacked."""
    opener = gzip.open if Path(path).suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            return file.read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}:{line}: not UTF-8, so binary or in another encoding. Save it as UTF-8 text."
        ) from None
    except (OSError, EOFError, zlib.error) as error:
        raise unreadable(path, error) from None


def read_lines(path: Path) -> list[tuple[str, str]]:
    """Each line that is not blank, stripped, after its ``file:line`` for messages."""
    return placed_lines(read_text(path), str(path))


def placed_lines(text: str, name: str) -> list[tuple[str, str]]:
    lines = enumerate(map(str.strip, text.split("\n")), start=1)
    return [(f"{name}:{number}", line) for number, line in lines if line]


def read_table(path: Path, problems: list[str]) -> Table:
    """Kaldi's ``key value`` lines. A repeated key is added to the problems."""
    table: Table = {}
    for origin, line in read_lines(path):
        key, *value = line.split(maxsplit=1)
        if key in table:
            problems.append(f"{origin}: the id {key} is also at {table[key][0]}. Rename one.")
        table.setdefault(key, (origin, "".join(value)))
    return table


def unreadable(path: Path, error: Exception) -> InputError:
    """The error for a file that could not be opened or unpacked."""
    if isinstance(error, FileNotFoundError):
        return InputError(f"{path}: no such file. Check the path.")
    return InputError(f"{path}: cannot be read ({getattr(error, 'strerror', None) or error}).")

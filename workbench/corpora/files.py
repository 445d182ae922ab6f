"""The files under a corpus's folder, and the recordings among them that are not used."""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from workbench.formats.addresses import source_file
from workbench.formats.audio import AUDIO_SUFFIXES

_HEADERLESS_SUFFIXES = (".raw", ".pcm")
_MOST_NAMES = 20
_HEAD_BYTES = 65536


def find_files(root: Path, notes: list[str], depth: float = math.inf) -> list[Path]:
    """Every file down to ``depth`` folders below the root, in order, through symbolic links."""

    def walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
        place = folder.resolve()
        if any(each.is_relative_to(place) for each in above):  # A link that leads back up.
            return
        try:
            paths = sorted(folder.iterdir())
        except OSError as error:
            notes.append(f"Not used, as it cannot be read ({error.strerror}): {folder}.")
            return
        for path in paths:
            if not os.access(path, os.F_OK):
                notes.append(f"{path} is a broken link, or cannot be reached.")
                yield path
            elif path.is_dir():
                if len(above) < depth and path.name not in (".git", ".venv"):
                    yield from walk(path, (*above, place))
            elif not path.name.startswith("._"):  # macOS leaves these beside every file.
                yield path

    return list(walk(root, ()))


def visible(root: Path, files: Iterable[Path]) -> list[Path]:
    """The files that neither are hidden nor lie in a hidden folder."""
    depth = len(root.parts)
    return [path for path in files if not any(part[0] == "." for part in path.parts[depth:])]


def by_stem(files: Sequence[Path], suffixes: tuple[str, ...]) -> dict[Path, Path]:
    """For each path without its suffix, the file whose suffix comes first among those given."""
    found = [path for path in files if path.suffix.lower() in suffixes]
    found.sort(key=lambda path: suffixes.index(path.suffix.lower()), reverse=True)
    return {path.with_suffix(""): path for path in found}


def first_lines(path: Path) -> str:
    """Enough of a file to tell its kind by. Its reader reports any fault."""
    try:
        with path.open("rb") as file:
            return file.read(_HEAD_BYTES).decode(errors="replace")
    except OSError:
        return ""


class Locator:
    """Finds the files that a list names, though it was written in another folder or elsewhere."""

    def __init__(self, files: Sequence[Path]) -> None:
        self._files = files
        self._moved: dict[str, Path] = {}

    def __call__(self, folder: Path, entry: str) -> Path:
        """From the list's folder or one above it, or else the one file whose path ends alike."""
        entry = entry.replace("\\", "/")
        if found := file_at_or_above(folder, entry):
            return found
        # A name alone is not enough, since train/1.wav is not test/1.wav.
        if len(alike := self._by_ending.get(Path(entry).parts[-2:], [])) == 1:
            return self._moved.setdefault(entry, alike[0])
        return folder / entry

    def notes(self) -> list[str]:
        if not self._moved:
            return []
        entry, path = next(iter(self._moved.items()))
        return [f"{len(self._moved)} listed file(s) have moved, as {entry} has to {path}."]

    @cached_property
    def _by_ending(self) -> dict[tuple[str, ...], list[Path]]:
        endings = defaultdict(list)
        for path in self._files:
            endings[path.parts[-2:]].append(path)
        return endings


def file_at_or_above(folder: Path, entry: str) -> Path | None:
    """A recipe's paths start from its own folder, which is somewhere above its lists."""
    candidates = (base / entry for base in (folder, *folder.parents))
    return next((path for path in candidates if os.path.isfile(source_file(path))), None)  # noqa: PTH113 (it never raises)


def real_path(audio: Path) -> str:
    """One name for a file, by whichever links it is reached."""
    return os.path.realpath(audio) if "\0" not in str(audio) else str(audio)


def unused_recordings(root: Path, files: Iterable[Path], used: Iterable[Path]) -> list[str]:
    """A note on the recordings among the files that no utterance uses, if there are any."""
    sources = {source_file(path) for path in set(used)}
    suffixes = (*AUDIO_SUFFIXES, *_HEADERLESS_SUFFIXES)
    others = [path for path in files if path.suffix.lower() in suffixes and path not in sources]
    real = set(map(real_path, sources)) if others else set()
    unused = [path for path in others if real_path(path) not in real]
    return [f"Recordings that no utterance uses: {name_files(root, unused)}."] if unused else []


def name_files(root: Path, files: Sequence[Path]) -> str:
    """The files' names, or for many the number in each folder."""
    paths = [path.relative_to(root) for path in files]
    if len(paths) <= _MOST_NAMES:
        return ", ".join(path.as_posix() for path in paths)
    counts = Counter(path.parent for path in paths)
    while len(counts) > _MOST_NAMES and (depth := max(len(each.parts) for each in counts)) > 1:
        counts = Counter(Path(*folder.parts[: depth - 1]) for folder in counts.elements())
    return ", ".join(f"{count} in {folder.as_posix()}/" for folder, count in counts.items())

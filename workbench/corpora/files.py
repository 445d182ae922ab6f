"""The files under a corpus's folder, and the recordings among them that are not used."""

import math
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from workbench.formats.addresses import source_file
from workbench.formats.audio import AUDIO_SUFFIXES

_HEADERLESS_SUFFIXES = (".raw", ".pcm")
_MOST_NAMES = 20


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

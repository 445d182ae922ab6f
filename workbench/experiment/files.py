"""Input files as stage arguments, which count by their contents and not by their paths."""

import glob
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from workbench.errors import InputError
from workbench.experiment.keys import digest
from workbench.parallel import parallel_map
from workbench.sources import Stamp, stamp


class FileDigests:
    """The contents of files when an experiment and its relatives first looked at them."""

    def __init__(self) -> None:
        self._seen: dict[Path, tuple[Stamp, str]] = {}

    def of(self, paths: Iterable[Path]) -> list[str]:
        paths = list(paths)
        new = list(set(paths) - self._seen.keys())
        looks = parallel_map(lambda path: (stamp(path), _contents(path)), new, local=True)
        self._seen.update(zip(new, looks, strict=True))
        return [self._seen[path][1] for path in paths]

    def require_unchanged(self, paths: Iterable[Path]) -> None:
        """Or what a stage has just read would be stored under the earlier contents."""
        for path in self._seen.keys() & set(paths):
            then, contents = self._seen[path]
            if stamp(path) != then and _contents(path) != contents:
                raise InputError(f"{path} has changed since it was read. Make a new experiment.")


@dataclass(frozen=True, eq=False)
class InputFile:
    """A file or folder that a setting names."""

    contents: str
    _path: Path = field(compare=False)
    _members: list[Path] = field(compare=False)
    _digests: FileDigests = field(compare=False)

    @classmethod
    def at(cls, path: Path, digests: FileDigests) -> InputFile:
        """Kaldi's N-best tables are several files named alike, so namesakes count too."""
        stem = glob.escape(path.name.removesuffix(".words"))
        members = sorted({path, *path.rglob("*"), *path.parent.glob(f"{stem}.*")})
        names = [str(member).removeprefix(str(path.with_suffix(""))) for member in members]
        return cls(digest(path.suffix, names, digests.of(members)), path, members, digests)

    @property
    def path(self) -> Path:
        self._digests.require_unchanged(self._members)
        return self._path


def _contents(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"  # the stage that opens it says why

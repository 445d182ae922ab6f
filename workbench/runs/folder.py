"""Output folders that lose nothing, and that look finished only when they are."""

import itertools
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from workbench.errors import InputError


@dataclass(frozen=True)
class OutputFolder:
    """Outputs are made aside and then moved in. Those that they replace go to ``earlier/``."""

    path: Path
    names: Sequence[str]
    """What may be written. The first marks the folder as finished."""

    @property
    def private(self) -> Path:
        """Holds the draft and the lock, and shows that the workbench has written here before."""
        return self.path / ".workbench"

    def check(self) -> None:
        """Refuse a folder that cannot be used, before any work is done for it."""
        nearest = next(p for p in (self.path, *self.path.absolute().parents) if p.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise InputError(f"{nearest} is not a folder that can be written. Give another --out.")
        if not self.private.is_dir() and (taken := self._present(self.path)):
            raise InputError(
                f"{self.path} already holds {', '.join(taken)}, which would be replaced."
                " Give a new folder as --out."
            )

    def claim(self) -> None:
        self.check()
        self.private.mkdir(parents=True, exist_ok=True)

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """A folder to write the outputs in. Two runs with one destination take turns."""
        self.claim()
        draft = self.private / "draft"
        with FileLock(self.private / "lock"):
            shutil.rmtree(draft, ignore_errors=True)  # a killed run's
            draft.mkdir()
            try:
                yield draft
                if replaced := self._present(self.path):
                    _move(replaced, self.path, new_folder(self.path / "earlier" / "run"))
                _move(self._present(draft)[::-1], draft, self.path)
            finally:
                shutil.rmtree(draft, ignore_errors=True)

    def _present(self, folder: Path) -> list[str]:
        return [name for name in self.names if os.path.lexists(folder / name)]


def new_folder(wanted: Path) -> Path:
    """Make ``wanted``, or if that is taken ``wanted-2``, ``wanted-3`` and so on."""
    wanted.parent.mkdir(parents=True, exist_ok=True)
    for number in itertools.count(1):
        path = wanted.with_name(f"{wanted.name}-{number}") if number > 1 else wanted
        with suppress(FileExistsError):
            path.mkdir()
            break
    return path


def _move(names: Sequence[str], source: Path, target: Path) -> None:
    for name in names:
        (source / name).rename(target / name)

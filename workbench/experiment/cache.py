"""The folder of stage results that notebooks, runs and sweeps share."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock, Timeout

from workbench.errors import InputError
from workbench.experiment import store
from workbench.progress import step

MISSING = object()
_DEFAULT_GIGABYTES = 10.0
# Bytes written since a folder was last listed, which is too slow to do for every result.
_unchecked: defaultdict[Path, float] = defaultdict(lambda: float("inf"))


def cache_folder() -> str:
    return os.environ.get("WORKBENCH_CACHE") or platformdirs.user_cache_dir("workbench")


class Cache:
    """A folder per stage, holding its results by key.

    The cache only saves time. If it cannot be read or written, the work is done without it.
    """

    def __init__(self) -> None:
        self.folder = Path(cache_folder()).expanduser().absolute() / "workbench-stages"
        limit = os.environ.get("WORKBENCH_CACHE_GB") or _DEFAULT_GIGABYTES
        try:
            self.limit = int(float(limit) * 1e9)
        except ValueError, OverflowError:
            raise InputError(
                f"WORKBENCH_CACHE_GB is {limit!r}; give a number, such as 10."
            ) from None

    def get(self, stage: str, key: str) -> Any:
        path = self.folder / stage / f"{key}.npz"
        try:
            value = store.load(path)
        except InputError:
            return MISSING
        with suppress(OSError):
            os.utime(path)  # eviction goes by last use
        return value

    def put(self, stage: str, key: str, value: Any) -> bool:
        """Returns whether the result was stored."""
        with suppress(OSError, store.NotPlainDataError):
            (self.folder / stage).mkdir(parents=True, exist_ok=True)
            store.save(path := self.folder / stage / f"{key}.npz", value)
            _unchecked[self.folder] += path.stat().st_size
            if _unchecked[self.folder] > self.limit / 100:
                _unchecked[self.folder] = 0
                self.shrink_to(self.limit)
            return True
        return False

    @contextmanager
    def turn(self, stage: str, key: str) -> Iterator[None]:
        """Wait while another process computes the same thing. A killed process frees its turn."""
        with ExitStack() as held:
            with suppress(OSError, NotImplementedError):
                (self.folder / stage).mkdir(parents=True, exist_ok=True)
                lock = FileLock(self.folder / stage / f"{key}.lock")
                with suppress(Timeout):
                    held.enter_context(lock.acquire(timeout=0))
                while not lock.is_locked:
                    with step("waiting for another run"), suppress(Timeout):
                        held.enter_context(lock.acquire(timeout=0.5, poll_interval=0.02))
                held.callback(_remove, Path(lock.lock_file))
            yield

    def entries(self) -> list[tuple[Path, os.stat_result]]:
        """The stored results and any abandoned drafts, least recently used first."""
        found = []
        for path in self.folder.glob("*/*.npz*"):
            with suppress(OSError):
                found.append((path, path.stat()))
        return sorted(found, key=lambda entry: entry[1].st_mtime)

    def shrink_to(self, size: int) -> None:
        """Delete the least recently used results until this many bytes are left."""
        entries = self.entries()
        excess = sum(status.st_size for _, status in entries) - size
        for path, status in entries:
            if excess > 0:
                with suppress(OSError):
                    path.unlink()
                    excess -= status.st_size


def _remove(lock: Path) -> None:
    with suppress(OSError):  # on Windows, releasing the lock removes it
        lock.unlink()

"""Which source code a module can reach, and whether it is still what this process imported."""

import hashlib
import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

Stamp = tuple[int, int, int] | None

_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(rb"^ *(?:lazy )?from (workbench[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


def stamp(path: Path) -> Stamp:
    """Changes with every write, even one that restores the earlier contents."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def package_stamps() -> dict[Path, Stamp]:
    return {path: stamp(path) for path in [*_PACKAGE.glob("*.py"), *_PACKAGE.glob("*/*.py")]}


_AT_IMPORT = package_stamps()


class Code:
    """Some source files, as they were when they were imported."""

    def __init__(self, stamps: dict[Path, Stamp]) -> None:
        self._stamps = stamps
        contents = (_contents(path) for path in sorted(stamps))
        self.digest = hashlib.sha256(b"\0".join(contents)).hexdigest()

    def edits(self) -> list[tuple[str, Stamp]]:
        """The files that have been written since, which a kernel may or may not have reloaded."""
        now = ((path, stamp(path)) for path in self._stamps)
        return sorted((os.fspath(path), new) for path, new in now if new != self._stamps[path])


@cache
def code_of(module: str) -> Code:
    """A module of this package, with all that it imports from the package at any depth."""
    reached: set[Path] = set()
    waiting = [module]
    while waiting:
        if (path := _file_of(waiting.pop())) and path not in reached:
            reached.add(path)
            waiting += _imports(path)
    return Code({path: _AT_IMPORT[path] for path in reached})


@cache
def whole_package() -> Code:
    return Code(_AT_IMPORT)


@cache
def _file_of(module: str) -> Path | None:
    path = _PACKAGE.parent.joinpath(*module.split(".")).with_suffix(".py")
    return path if path in _AT_IMPORT else None


@cache
def _imports(path: Path) -> Iterable[str]:
    """A name that is imported may itself be a module."""
    return [
        b".".join(parts).decode()
        for module, names in _IMPORT.findall(_contents(path))
        for parts in ([module], *([module, name] for name in re.findall(rb"\w+", names)))
    ]


def _contents(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""

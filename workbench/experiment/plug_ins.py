"""Users' own classifiers, features and scorers, as stage arguments."""

import ast
import importlib
import runpy
import sys
import sysconfig
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from workbench.errors import InputError
from workbench.experiment.keys import Key, digest, with_key
from workbench.sources import Code, stamp

_loading = threading.Lock()


class PlugIn:
    """A user's object. Calling this calls it."""

    def __init__(self, name: str, value: Any, key: Key) -> None:
        self.name, self.value = name, value
        with_key(self, key)

    def __call__(self, *arguments: Any) -> Any:
        return self.value(*arguments)


def given_object(value: Any, token: str) -> PlugIn:
    """No file describes an object that was handed over in Python, so its results are not stored."""
    name = getattr(value, "__name__", type(value).__name__)
    return PlugIn(name, value, Key(token, lasting=False))


def load_plug_in(setting: str, address: str) -> PlugIn:
    """Run ``file.py:name``. It may import its neighbours, whose source counts with its own."""
    file, _, name = address.rpartition(":")
    path = Path(file)
    if not path.is_file():
        raise InputError(f"{setting}: there is no file {file}.")
    modules = _local_modules(path)
    code = Code({source: stamp(source) for source in [path, *modules.values()]})
    with _loading:
        for module in modules:  # an earlier import may be of an older version, or a namesake
            sys.modules.pop(module, None)
        importlib.invalidate_caches()
        # Bytecode is trusted if its source has the same size and second, as a quick edit's may.
        writes_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        sys.path.insert(0, str(path.parent))
        try:
            defined = runpy.run_path(file)
        finally:
            sys.dont_write_bytecode = writes_bytecode
            sys.path.remove(str(path.parent))
            if str(path.parent) not in sys.path:
                sys.path.append(str(path.parent))  # for imports inside its functions
    if name not in defined:
        raise InputError(f"{setting}: {file} defines no {name}.")
    return PlugIn(name, defined[name], Key(digest(name, code.digest), frozenset([code])))


def _local_modules(file: Path) -> dict[str, Path]:
    """What a file imports at any depth, but for installed libraries and this package."""
    libraries = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]
    places = [Path(entry).absolute() for entry in sys.path]
    folders = [file.parent, *(p for p in places if not any(map(p.is_relative_to, libraries)))]
    found: dict[str, Path] = {}
    waiting = [("", file)]
    while waiting:
        for module in _imported_names(*waiting.pop()):
            stem = module.replace(".", "/")
            sources = (f / name for f in folders for name in (f"{stem}/__init__.py", f"{stem}.py"))
            source = next(filter(Path.is_file, sources), None)
            if source and module not in found and module.partition(".")[0] != "workbench":
                found[module] = source
                package = module if source.stem == "__init__" else module.rpartition(".")[0]
                waiting.append((package, source))
    return found


def _imported_names(package: str, file: Path) -> Iterator[str]:
    """With the packages above each, and with every imported name, since it may be a module."""
    for node in ast.walk(ast.parse(file.read_bytes(), file)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            above: list[str] = []
            if isinstance(node, ast.ImportFrom):
                above = package.split(".")[: package.count(".") + 2 - node.level] * bool(node.level)
                above += (node.module or "").split(".")
            for alias in node.names:
                parts = [part for part in [*above, *alias.name.split(".")] if part]
                yield from (".".join(parts[:end]) for end in range(1, len(parts) + 1))

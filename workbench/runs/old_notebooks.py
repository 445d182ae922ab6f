"""Copies of an earlier release's notebooks: finding those that no longer run, and moving them."""

import ast
import itertools
import json
import pkgutil
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from workbench.errors import InputError
from workbench.resources import packaged

EDITION = 2
"""In the shipped notebooks' metadata. Raise it when the package stops running their last text."""


def require_runnable(notebooks: Iterable[Path]) -> None:
    """Refuse old copies that name things which the package no longer has."""
    if broken := [path for path in notebooks if _is_old(path) and _is_broken(path)]:
        folder = broken[0].parent
        remedy = "Copy its edits into one of the notebooks that `workbench init DIR` gives."
        if folder.resolve().name == "notebooks":
            remedy = (
                "To set the old ones aside, edits and all, and get the new ones, run:\n"
                f"  workbench init --upgrade {shlex.quote(str(folder.resolve().parent))}"
            )
        names = ", ".join(path.name for path in broken)
        raise InputError(
            f"In {folder}, these are from an earlier release and no longer run: {names}. {remedy}"
        )


def set_aside(folder: Path) -> Path | None:
    """Move old copies of shipped notebooks, and others that no longer run, to a new subfolder."""
    shipped = {path.name for path in packaged("notebooks").glob("*.ipynb")}
    old = [path for path in sorted(folder.glob("*.ipynb")) if _is_old(path)]
    if not (moving := [path for path in old if path.name in shipped or _is_broken(path)]):
        return None
    places = (folder / f"set-aside-{number}" for number in itertools.count(1))
    aside = next(place for place in places if not place.exists())
    aside.mkdir()
    for path in moving:
        path.rename(aside / path.name)
    return aside


def _is_old(path: Path) -> bool:
    """A file that cannot be read is no concern here."""
    with suppress(OSError, ValueError, AttributeError):
        return _read(path).get("metadata", {}).get("workbench", {}).get("edition", 1) < EDITION
    return False


def _is_broken(path: Path) -> bool:
    nodes: list[ast.AST] = []
    for cell in _read(path).get("cells", ()):
        with suppress(SyntaxError):  # such as a cell with one of IPython's magics
            if cell.get("cell_type") == "code":
                nodes += ast.walk(ast.parse("".join(cell["source"])))
    return not all(map(_exists, _names_used(nodes)))


def _names_used(nodes: list[ast.AST]) -> Iterator[str]:
    """The dotted names of what is imported from the panels and plots, and of its attributes."""
    imported = {
        alias.asname or alias.name: f"{node.module}.{alias.name}"
        for node in nodes
        if isinstance(node, ast.ImportFrom)
        and (node.module or "").startswith(("workbench.panels", "workbench.plots"))
        for alias in node.names
    }
    yield from imported.values()
    for node in nodes:
        if isinstance(node, ast.Attribute) and (name := ast.unparse(node.value)) in imported:
            yield f"{imported[name]}.{node.attr}"


def _exists(name: str) -> bool:
    try:
        pkgutil.resolve_name(name)
    except ImportError, AttributeError:
        return False
    return True


def _read(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes())

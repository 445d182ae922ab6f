"""Imports point only down the layers, and never in a circle."""

import ast
from collections import defaultdict
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import workbench

PACKAGE = Path(workbench.__file__).parent
COMMAND_LINE = {"__main__", "cli", "commands", "runs"}
FRONT_DOORS = {"__init__", "resources", "notebook", "panels", "plots", *COMMAND_LINE}
METHODS = {"frontend", "hmm", "search", "discriminative", "kernels", "segmental", "scoring"}
FILES = {"corpora", "formats"}
GROUND = {"records", "arrays", "errors", "jit", "parallel", "progress", "sources"}
MAY_IMPORT = [
    (FRONT_DOORS, {*FRONT_DOORS, "experiment", *METHODS, *FILES, *GROUND}),
    ({"experiment"}, {"experiment", *METHODS, *FILES, *GROUND}),
    (METHODS, METHODS | GROUND),
    ({"corpora"}, FILES | GROUND),
    ({"formats"}, {"formats", *GROUND}),
    (GROUND, GROUND),
]
INTERFACE_LIBRARIES = {"typer", "tqdm", "matplotlib", "ipywidgets", "IPython", "papermill"}
FILE_LIBRARIES = {"pathlib", "os", "shutil", "soundfile", "pydantic"}


def imports(package=PACKAGE):
    """Each import anywhere in a module, as the module's part, its place, and the dotted name."""
    for path in sorted(package.rglob("*.py")):
        part = path.relative_to(package).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                place = f"{path.relative_to(package).as_posix()}:{node.lineno}"
                assert not getattr(node, "level", 0), f"{place} is a relative import"
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((part, place, (prefix + a.name).split(".")) for a in node.names)


def module_of(name, package):
    """The file that a dotted name comes from, such as ``hmm/model.py``."""
    for length in range(len(name), 0, -1):
        stem = "/".join(name[1:length])
        for file in (f"{stem}.py", f"{stem}/__init__.py".lstrip("/")):
            # Listed, not asked for: where file names ignore case, ``Lesson.py`` would exist.
            if file in modules(package):
                return file


@cache
def modules(package):
    return {path.relative_to(package).as_posix() for path in package.rglob("*.py")}


def cycles(package, depth):
    """Circles of imports among the parts at ``depth`` 1, or among the modules at None."""
    graph = defaultdict(set)
    for _, place, name in imports(package):
        if name[0] == package.name:
            files = place.partition(":")[0], module_of(name, package)
            importer, imported = ("/".join(file.split("/")[:depth]) for file in files)
            graph[imported] |= {importer} - {imported}
    found = []
    while True:
        try:
            TopologicalSorter(graph).prepare()
            return found
        except CycleError as error:
            cycle = error.args[1]
            found.append(" imports ".join(cycle))
            graph[cycle[1]].remove(cycle[0])


@pytest.mark.parametrize("depth", [1, None], ids=["subpackages", "modules"])
def test_no_import_leads_back_to_its_importer(depth):
    assert cycles(PACKAGE, depth) == []


@pytest.mark.parametrize(
    ("source", "among_parts", "among_modules"),
    [
        ("import math", 0, 0),
        ("from toy.a import other", 1, 0),
        ("import toy.a.first", 1, 1),
        ("def late():\n    from toy.a import first", 1, 1),
        ("if TYPE_CHECKING:\n    from toy.a.first import Thing", 1, 1),
        ("from toy import Thing", 1, 1),
    ],
)
def test_cycles_are_found_wherever_the_import_stands(tmp_path, source, among_parts, among_modules):
    package = tmp_path / "toy"
    (package / "a").mkdir(parents=True)
    (package / "__init__.py").write_text("from toy.a.first import Thing")
    (package / "a/first.py").write_text("from toy.b import thing")
    (package / "a/other.py").write_text("")
    (package / "b.py").write_text(source)
    assert (len(cycles(package, 1)), len(cycles(package, None))) == (among_parts, among_modules)


def test_the_package_imports_only_downwards():
    allowed = {part: below for parts, below in MAY_IMPORT for part in parts}
    assert {part for part, _, _ in imports()} <= allowed.keys(), "give the new part a layer"
    upward = [
        f"{place} imports {'.'.join(name)}"
        for part, place, name in imports()
        if name[0] == "workbench" and part not in FRONT_DOORS and name[1] not in allowed[part]
    ]
    assert not upward


def test_methods_know_nothing_of_files_and_only_front_doors_of_screens():
    misplaced = [
        f"{place} imports {name[0]}"
        for part, place, name in imports()
        if (name[0] in INTERFACE_LIBRARIES and part not in FRONT_DOORS)
        or (name[0] in FILE_LIBRARIES and part in METHODS)
        or name[0] in ("pickle", "fcntl", "multiprocessing")
    ]
    assert not misplaced

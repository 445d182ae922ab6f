"""Imports point only down the layers."""

import ast
from pathlib import Path

import workbench

PACKAGE = Path(workbench.__file__).parent
FRONT_DOORS = {
    "__init__", "__main__", "cli", "commands", "runs", "notebook", "panels", "plots", "resources",
}  # fmt: skip
METHODS = {"frontend", "hmm", "search", "discriminative", "kernels", "segmental", "scoring"}
FILES = {"corpora", "formats"}
GROUND = {"records", "arrays", "errors", "jit", "parallel", "progress"}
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


def imports():
    """Each import anywhere in a module, as the module's part, its place, and the dotted name."""
    for path in sorted(PACKAGE.rglob("*.py")):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                place = f"{path.relative_to(PACKAGE)}:{node.lineno}"
                assert not getattr(node, "level", 0), f"{place} is a relative import"
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((part, place, (prefix + a.name).split(".")) for a in node.names)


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

"""Finding the notebooks that a run executes."""

import re
from collections.abc import Sequence
from pathlib import Path

lazy import nbformat

from workbench.errors import InputError
from workbench.experiment.settings_file import SETTING_NAMES
from workbench.resources import packaged
from workbench.runs.old_notebooks import require_runnable

_TOPICS = "07"  # the first number past the main sequence


class NotebookError(InputError):
    """A cell failed, or the kernel did."""


def find_notebooks(names: Sequence[str] = ()) -> list[Path]:
    """Notebooks by name, number or path, or else 00 to 06. Those in ``./notebooks`` come first."""
    shipped = sorted(packaged("notebooks").glob("*.ipynb"))
    known = {path.stem: path for path in [*shipped, *sorted(Path("notebooks").glob("*.ipynb"))]}
    if not names:
        names = [path.stem for path in shipped if path.stem < _TOPICS]
    found: dict[str, Path] = {}
    for name in names:
        stem = name.removesuffix(".ipynb")
        matches = [Path(name)] if name != stem and Path(name).is_file() else []
        matches += [known[stem]] if stem in known else []
        matches += [p for title, p in known.items() if stem.zfill(2) in title.split("_", 1)]
        if not matches:
            raise InputError(f"--notebook {name}: choose among {', '.join(known)}.")
        if found.setdefault(matches[0].stem, matches[0]).resolve() != matches[0].resolve():
            raise InputError(f"--notebook {name}: another notebook has this name. Rename one.")
    for path in found.values():
        _check(path)
    require_runnable(found.values())
    return list(found.values())


def _check(path: Path) -> None:
    """Refuse a notebook that cannot be read, or that would overwrite the run's settings."""
    try:
        cells = nbformat.read(path, as_version=4).cells
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise InputError(f"{path} is not a notebook that can be read ({error}).") from None
    if any("parameters" in cell.metadata.get("tags", ()) for cell in cells):
        return
    # With no such tag, papermill sets the values above the first cell.
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    for name in re.findall(r"^(\w+) *(?::[^=\n]+)?=(?!=)", code, re.MULTILINE):
        if name in SETTING_NAMES:
            raise InputError(
                f"{path} sets {name} itself, and would ignore the run's. Give the cell that sets"
                " it the tag 'parameters'."
            )


def is_unedited(path: Path) -> bool:
    """Whether it is one of the main sequence, exactly as it is shipped."""
    shipped = packaged("notebooks") / path.name
    return path.name < _TOPICS and shipped.is_file() and shipped.read_bytes() == path.read_bytes()

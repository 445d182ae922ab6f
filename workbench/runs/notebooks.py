"""Finding notebooks and having papermill execute them."""

import json
import logging
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from workbench.errors import InputError
from workbench.experiment.settings_file import SETTING_NAMES
from workbench.progress import report
from workbench.resources import packaged
from workbench.runs.old_notebooks import require_runnable

_AT_ONCE = 2


class NotebookError(InputError):
    """A cell failed, or the kernel did."""


def find_notebooks(names: Sequence[str] = ()) -> list[Path]:
    """Notebooks by name, number or path, or else 00 to 06. Those in ``./notebooks`` come first."""
    shipped = sorted(packaged("notebooks").glob("*.ipynb"))
    known = {path.stem: path for path in [*shipped, *sorted(Path("notebooks").glob("*.ipynb"))]}
    if not names:
        names = [path.stem for path in shipped if path.stem < "07"]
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
    import nbformat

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


def execute_all(notebooks: Sequence[Path], run: Path, settings: Mapping[str, Any]) -> None:
    """Execute copies in ``run/notebooks``, which save their figures in ``run/figures``."""
    from joblib import Parallel, cpu_count, delayed

    (run / "notebooks").mkdir()
    failures: list[NotebookError] = []

    def attempt(source: Path) -> None:
        try:
            if not failures:
                execute(source, run / "notebooks" / source.name, settings, run / "figures")
        except NotebookError as failure:
            failures.append(failure)  # raised once the other kernel has finished writing

    report("executing notebooks", 0.0)
    workers = Parallel(
        min(_AT_ONCE, cpu_count()), backend="threading", return_as="generator_unordered"
    )
    for done, _ in enumerate(workers(map(delayed(attempt), notebooks)), start=1):
        report("executing notebooks", done / len(notebooks))
    if failures:
        raise failures[0]


def execute(
    source: Path, target: Path, settings: Mapping[str, Any], figures: Path, cwd: Path = Path()
) -> None:
    """Execute one notebook in this Python, whatever kernels the user has registered."""
    import papermill
    import zmq
    from ipykernel.kernelspec import get_kernel_dict
    from jupyter_client import AsyncKernelManager
    from jupyter_client.kernelspec import KernelSpec

    class OwnKernel(AsyncKernelManager):
        # Its log would otherwise report the interrupt that ends it.
        kernel_spec = KernelSpec(**get_kernel_dict(["--IPKernelApp.log_level=CRITICAL"]))

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            self.transport_encryption = "auto" if zmq.has("curve") else "disabled"
            inline = "module://matplotlib_inline.backend_inline"
            variables = {"WORKBENCH_FIGURES": str(figures.absolute()), "MPLBACKEND": inline}
            await super().start_kernel(**options | {"env": os.environ | variables, "cwd": cwd})

    figures.mkdir(exist_ok=True)
    # It warns of each setting that a user's own notebook does not declare.
    logging.getLogger("papermill").setLevel(logging.ERROR)
    try:
        papermill.execute_notebook(
            *(re.sub(r"[{}]", r"\g<0>\g<0>", str(p.absolute())) for p in (source, target)),
            parameters=json.loads(json.dumps(settings)),  # papermill would turn tuples into text
            kernel_name="python3",
            language="python",
            kernel_manager_class=OwnKernel,
            progress_bar=False,
            request_save_on_cell_execute=False,
        )
    except papermill.PapermillExecutionError as error:
        problem = f"{error.ename}: {error.evalue}"
        raise NotebookError(f"{source}, cell {error.exec_count}: {problem}") from None
    except RuntimeError as error:
        raise NotebookError(f"{source}: its kernel stopped ({error}).") from None

"""``workbench lab`` and ``workbench init``"""

import os
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer
lazy from jupyterlab.labapp import LabApp

from workbench.errors import InputError
from workbench.resources import packaged, params_file
from workbench.runs.old_notebooks import require_runnable, set_aside
lazy from workbench.experiment.parameters import Parameters
lazy from workbench.experiment.settings_file import read_settings

_FIRST_NOTEBOOK = "notebooks/00_baseline.ipynb"


def lab(
    params: Annotated[
        Path | None, typer.Argument(help="The settings to start from. The demo if left out.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Jupyter picks one if left out.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open a browser.")] = True,
    allow_root: Annotated[
        bool, typer.Option("--allow-root", help="Let Jupyter run as root, as in a container.")
    ] = False,
) -> None:
    """Open the notebooks in JupyterLab. They are copied to ./notebooks unless that is there."""
    if not Path("notebooks").exists():
        init(Path())
    require_runnable(sorted(Path("notebooks").glob("*.ipynb")))
    os.environ.pop("WORKBENCH_PARAMS", None)
    if params:
        params = params_file(params)
        Parameters.of(read_settings(params))
        os.environ["WORKBENCH_PARAMS"] = str(params.absolute())
    # So that `workbench` works in JupyterLab's terminals, even if its environment is not active.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    options = [f"--port={port}"] * bool(port) + ["--no-browser"] * (not browser)
    options += ["--allow-root"] * allow_root
    if Path(_FIRST_NOTEBOOK).is_file():
        options.append(f"--LabApp.default_url=/lab/tree/{_FIRST_NOTEBOOK}")

    sys.argv[1:] = options
    LabApp.launch_instance(options)


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put them.")],
    upgrade: Annotated[
        bool, typer.Option("--upgrade", help="First set aside an earlier release's notebooks.")
    ] = False,
) -> None:
    """Copy the notebooks, params and examples into a folder. Files already there are kept."""
    if upgrade and (aside := set_aside(folder / "notebooks")):
        typer.echo(f"The old notebooks are now in {aside.absolute()}.", err=True)
    copied = kept = 0
    for name in ("notebooks", "params", "examples"):
        for source in sorted(packaged(name).rglob("*")):
            inside = source.relative_to(packaged(name))
            if source.is_dir() or any(part.startswith((".", "__")) for part in inside.parts):
                continue
            target = folder / name / inside
            if os.path.lexists(target):
                kept += 1
                continue
            try:
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, target)
            except OSError as error:
                raise InputError(
                    f"{target}: cannot be written ({error.strerror}). Choose another folder."
                ) from None
            copied += 1
    already = f", and kept the {kept} already there" if kept else ""
    typer.echo(f"Copied {copied} files to {folder.absolute()}{already}.", err=True)

"""``workbench compare``"""

from pathlib import Path
from typing import Annotated

import typer

from workbench.errors import InputError
lazy from workbench.runs.comparison import compare_runs


def compare(
    runs: Annotated[
        list[Path], typer.Argument(help="Run folders, or SWEEP:POINT. The first is the baseline.")
    ],
) -> None:
    """Show runs' differing settings, their WERs and the paired test."""
    if len(runs) < 2:
        raise InputError("Give two or more run folders, or points of a sweep as sweeps/NAME:3.")
    typer.echo(compare_runs(runs))

"""``workbench cache``"""

from collections import defaultdict
from typing import Annotated

import typer

lazy from workbench.experiment.cache import Cache
lazy from workbench.runs.terminal import aligned


def cache(
    clear: Annotated[
        bool,
        typer.Option("--clear", help="Delete the stored stages. Run folders do not need them."),
    ] = False,
) -> None:
    """Show what the stage cache holds, or clear it."""
    stages = Cache()
    if clear:
        stages.shrink_to(0)
    sizes = defaultdict(list)
    for path, status in stages.entries():
        sizes[path.parent.name].append(status.st_size)
    rows = sorted(sizes.items(), key=lambda row: -sum(row[1]))
    rows.append(("total", [size for files in sizes.values() for size in files]))
    typer.echo(f"Folder: {stages.folder} (WORKBENCH_CACHE)")
    typer.echo(f"Limit: {stages.limit / 1e9:g} GB (WORKBENCH_CACHE_GB)\n")
    cells = [[name, str(len(files)), f"{sum(files) / 1e6:,.1f}"] for name, files in rows]
    typer.echo(aligned([["stage", "results", "MB"], *cells]))

"""`workbench run` with its notebooks and report, on an empty cache and then a full one.

    python benchmarks/whole_runs.py PARAMS... [--beside CHECKOUT] [--set NAME=VALUE]...

CHECKOUT is a clone of the workbench at another commit, which is timed in the same way.
"""

import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import typer
from tables import cost_of, empty_cache, print_header, print_row

from workbench.commands.run import Assignments

HERE = Path(__file__).resolve().parents[1]


def main(params: list[str], beside: Path | None = None, assignments: Assignments = None) -> None:
    options = [word for assignment in assignments or [] for word in ("--set", assignment)]
    print_header("Settings", "Code", "Wall, s", "CPU, s", "Peak, GB", "Again, s")
    for name in params:
        for checkout in (HERE, *([beside.resolve()] if beside else [])):
            run = (sys.executable, "-m", "workbench", "run", checkout / "params" / name)
            path = {"PYTHONPATH": str(checkout)}
            with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
                with empty_cache():  # so that numba has compiled
                    cost_of(*run, "--set", "corpus=demo", "--no-notebooks", **path)
                with empty_cache():
                    first, again = (cost_of(*run, *options, **path) for _ in range(2))
            print_row(f"`{name}`", checkout.name, *first, again.wall)


if __name__ == "__main__":
    typer.run(main)

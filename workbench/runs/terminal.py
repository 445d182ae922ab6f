"""What the commands print: progress on standard error, and plain tables."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tqdm import tqdm

from workbench.progress import listening


@contextmanager
def showing_progress() -> Iterator[None]:
    """One changing line on a terminal. In a log, a line the first time each step begins."""
    started, seen = time.monotonic(), {""}  # no description means the same work as before
    layout = "{elapsed} {percentage:3.0f}%|{bar:20}| {desc}"
    with tqdm(total=1, bar_format=layout, leave=False, miniters=0, disable=None) as bar:

        def show(description: str, done: float) -> None:
            if not bar.disable:
                bar.n = done
                bar.update(0)
                if description not in ("", bar.desc):
                    bar.set_description_str(description)
            elif description not in seen:
                seen.add(description)
                say(f"{tqdm.format_interval(time.monotonic() - started)} {description}")

        with listening(show):
            yield


def say(line: str) -> None:
    """Print a lasting line above the changing one."""
    tqdm.write(line, file=sys.stderr)


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """A plain-text table, the first column to the left and the others to the right."""
    import pandas

    # pandas sets the index to the left, and parts the columns by one space too few.
    cells = [[f" {cell}" for cell in row[1:]] for row in rows]
    table = pandas.DataFrame(cells, index=[row[0] for row in rows]).to_string(header=False)
    return "\n".join(map(str.rstrip, table.splitlines()))

"""What the commands print: progress on standard error, and plain tables."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tqdm import tqdm
lazy import pandas

from workbench.progress import listening

_BRIEF, _REMINDER = 0.5, 30.0  # seconds


class _Timer:
    """The step that is under way, and how long it may still take."""

    def __init__(self, description: str, done: float) -> None:
        self.description, self.done = description, done
        self._began = time.monotonic()
        self._counted_from = self._began, done

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._began

    def reach(self, done: float) -> None:
        """A step may go over its items several times, and then the bar starts again."""
        if done < self.done - 0.5:
            self.done, self._counted_from = done, (time.monotonic(), done)
        self.done = max(self.done, done)

    def __str__(self) -> str:
        since, done_before = self._counted_from
        spent, gained = time.monotonic() - since, self.done - done_before
        if spent < 2 or gained < 0.01:
            return self.description
        left = tqdm.format_interval(round(spent * (1 - self.done) / gained))
        return f"{self.description}, about {left} left"


@contextmanager
def showing_progress() -> Iterator[None]:
    """One changing line on a terminal. In a log, a line for each step that is not brief."""
    started, timer, due, logged = time.monotonic(), _Timer("", 0), _BRIEF, ""
    layout = "{elapsed} {percentage:3.0f}%|{bar:20}| {desc}"
    # Without a negative miniters, tqdm would not redraw a bar that starts again.
    with tqdm(total=1, bar_format=layout, leave=False, miniters=-1, disable=None) as bar:

        def show(description: str, done: float) -> None:
            nonlocal timer, due, logged
            if description == timer.description:
                timer.reach(done)
            if bar.disable and timer.elapsed > due and str(timer) not in ("", logged):
                due, logged = timer.elapsed + _REMINDER, str(timer)
                say(f"{tqdm.format_interval(time.monotonic() - started)} {logged}")
            if description != timer.description:
                timer, due = _Timer(description, done), _BRIEF
            if not bar.disable:
                bar.set_description_str(str(timer), refresh=False)
                bar.update(timer.done - bar.n)

        with listening(show):
            yield


def say(line: str) -> None:
    """Print a lasting line above the changing one."""
    tqdm.write(line, file=sys.stderr)


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """A plain-text table, the first column to the left and the others to the right."""
    # pandas sets the index to the left, and parts the columns by one space too few.
    cells = [[f" {cell}" for cell in row[1:]] for row in rows]
    table = pandas.DataFrame(cells, index=[row[0] for row in rows]).to_string(header=False)
    return "\n".join(map(str.rstrip, table.splitlines()))

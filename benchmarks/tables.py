"""What the benchmarks share: Markdown tables, an empty cache, and timing a command."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import psutil


def print_row(*cells: Any) -> None:
    texts = (f"{c:.{3 if c < 1000 else 5}g}" if isinstance(c, float) else str(c) for c in cells)
    print("|", " | ".join(texts), "|", flush=True)


def print_header(*names: str) -> None:
    print()
    print_row(*names)
    print_row(*["---"] * len(names))


@contextmanager
def empty_cache() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WORKBENCH_CACHE"] = folder
        yield


class Cost(NamedTuple):
    wall: float
    cpu: float
    gigabytes: float
    """The peak, summed over the command and all that it starts."""


def cost_of(*command: Any, **variables: str) -> Cost:
    before, peak = os.times(), 0
    with tempfile.TemporaryFile() as log:
        words, environment = list(map(str, command)), os.environ | variables
        process = psutil.Popen(words, env=environment, stdout=log, stderr=log)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.02 if os.times().elapsed - before.elapsed < 3 else 0.2)
        if process.returncode:
            log.seek(0)
            raise subprocess.SubprocessError(log.read().decode(errors="replace"))
    after = os.times()
    return Cost(after.elapsed - before.elapsed, sum(after[2:4]) - sum(before[2:4]), peak / 1e9)

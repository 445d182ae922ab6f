"""Time and peak memory of each stage, in one process. Empty the cache first for a cold run.

python benchmarks/stages.py params/best.yaml [--set NAME=VALUE]...
"""

import threading
import time
from pathlib import Path

import psutil
import typer
from tables import print_header, print_row

from workbench import Experiment
from workbench.commands.run import Assignments
from workbench.experiment.settings_file import parse_assignments, read_settings


def main(params: Path, assignments: Assignments = None) -> None:
    e = Experiment(**read_settings(params) | parse_assignments(assignments or []))
    refits, splits = sorted({False, e.parameters.refit}), ("dev", "test")
    stages = {
        "Reading and MFCCs": lambda: [
            e.data.speech(split).frames("mfcc") for split in ("train", *splits)
        ],
        "First-pass training": lambda: [e.first_pass.trained(refit=refit) for refit in refits],
        "Lattices": lambda: [e.first_pass.alternatives(split) for split in splits],
        "N-best lists": lambda: [e.first_pass.n_best(split).lists() for split in splits],
        "Segments and classifiers": lambda: [e.second_pass.classifiers(refit=r) for r in refits],
        "Sigmoids, MLP and durations": lambda: e.second_pass.scorers("test"),
        "Rescoring and scoring": lambda: [e.score(s, split) for s in e.systems for split in splits],
    }
    memory: list[int] = []

    def watch() -> None:
        while True:
            memory.append(psutil.Process().memory_info().rss)
            time.sleep(0.05)

    threading.Thread(target=watch, daemon=True).start()
    print_header("Stage", "Wall, s", "CPU, s", "Peak, GB")
    began = time.perf_counter()
    for title, work in stages.items():
        wall, cpu, first = time.perf_counter(), time.process_time(), max(0, len(memory) - 1)
        work()
        peak = max(memory[first:]) / 1e9
        print_row(title, time.perf_counter() - wall, time.process_time() - cpu, peak)
    print_row("All", time.perf_counter() - began, time.process_time(), max(memory) / 1e9)


if __name__ == "__main__":
    typer.run(main)

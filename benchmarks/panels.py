"""Time the panels, from a control's change to the finished picture.

    python benchmarks/panels.py an4
    python benchmarks/panels.py params/an4.yaml

The argument is a corpus or a params file. The cache starts empty, so no retraining is reused.
"""

import contextlib
import io
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from workbench.experiment.settings_file import read_settings
from workbench.notebook import Lesson
from workbench.panels import baseline, features, posteriors, second_pass, selection, training

MOVES = 5
# What is timed, the panel, and the control or setting that moves.
CASES = (
    ("redraw: 00, another utterance", baseline.utterance, "index"),
    ("redraw: 00, another lattice", baseline.alternatives, "index"),
    ("redraw: 01, another phone", features.one_segment, "phone"),
    ("redraw: 02, another phone", selection.negatives, "phone"),
    ("redraw: 04, another phone's sigmoid", posteriors.calibration, "phone"),
    ("redraw: 04, another phone's range", posteriors.listening, "phone"),
    ("redraw: 05, another list", second_pass.one_list, "index"),
    ("retune: 05, a new acoustic_scale", second_pass.weights, "acoustic_scale"),
    ("retrain one phone: 03, a new gamma", training.one_classifier, "gamma"),
    ("through to WER: 05, a new gamma", second_pass.end_to_end, "gamma"),
)


def measure(lesson: Lesson, show, name: str) -> tuple[float, float]:
    """The median wall and CPU seconds of a move."""
    lesson.watchers.clear()
    lesson.forget_choices()
    show(lesson)
    (panel,) = (watcher.__self__ for watcher in lesson.watchers.values())
    seconds = []
    for _ in range(MOVES):
        wall, cpu = time.perf_counter(), time.process_time()
        if name in panel.controls:
            widget = panel.controls[name]
            widget.index = (widget.index + 1) % len(widget.options)
        else:
            panel.settings[name].main.value *= 1.15
        panel.work.result()
        seconds.append((time.perf_counter() - wall, time.process_time() - cpu))
        if panel.error:
            sys.exit(panel.error)
    wall, cpu = map(statistics.median, zip(*seconds, strict=True))
    return wall, cpu


def main(source: str = "demo") -> None:
    settings = read_settings(Path(source)) if source.endswith(".yaml") else {"corpus": source}
    with tempfile.TemporaryDirectory() as cache:
        os.environ["WORKBENCH_CACHE"] = cache
        lesson = Lesson("00", settings, live=True)
        print(f"{'':40}{'wall s':>8}{'CPU s':>8}")
        for label, show, name in CASES:
            with contextlib.redirect_stdout(io.StringIO()):  # where widgets go with no notebook
                wall, cpu = measure(lesson, show, name)
            print(f"{label:40}{wall:8.2f}{cpu:8.2f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

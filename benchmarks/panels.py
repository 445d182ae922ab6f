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
from functools import partial
from pathlib import Path

from workbench.experiment.settings_file import read_settings
from workbench.notebook import Lesson
from workbench.panels import baseline, features, posteriors, second_pass, selection, training
from workbench.panels.common import phone_pick
from workbench.panels.panel import Panel

MOVES = 5


def cases(lesson: Lesson) -> list[tuple[str, Panel, str]]:
    """What is timed, the panel, and the control or setting that moves."""
    experiment = lesson.experiment
    phone = partial(phone_pick, experiment)
    return [
        ("redraw: 00, another utterance", baseline.utterance_panel(experiment), "index"),
        ("redraw: 00, another lattice", baseline.lattice_panel(experiment), "index"),
        ("redraw: 01, another phone", features.segment_panel(experiment), "phone"),
        ("redraw: 02, another phone", selection.negatives_panel(phone()), "phone"),
        ("redraw: 04, another phone's sigmoid", posteriors.sigmoid_panel(phone()), "phone"),
        (
            "redraw: 04, another phone's range",
            posteriors.listening_panel(experiment, phone()),
            "phone",
        ),
        ("redraw: 05, another list", second_pass.list_panel(experiment), "index"),
        ("retune: 05, a new acoustic_scale", second_pass.weights_panel(lesson), "acoustic_scale"),
        ("retrain one phone: 03, a new gamma", training.classifier_panel(phone()), "gamma"),
        ("through to WER: 05, a new gamma", second_pass.systems_panel(lesson), "gamma"),
    ]


def measure(lesson: Lesson, description: Panel, name: str) -> tuple[float, float]:
    """The median wall and CPU seconds of a move."""
    lesson.watchers.clear()
    lesson.forget_choices()
    description.show(lesson)
    (panel,) = lesson.watchers.values()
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
        for label, panel, name in cases(lesson):
            with contextlib.redirect_stdout(io.StringIO()):  # where widgets go with no notebook
                wall, cpu = measure(lesson, panel, name)
            print(f"{label:40}{wall:8.2f}{cpu:8.2f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""The last panel of notebook 05: both passes on a recording of one's own."""

import math
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from workbench.errors import InputError
from workbench.experiment.experiment import Experiment
from workbench.experiment.recogniser import Recogniser, Transcription
from workbench.formats.audio import audio_info, read_audio
from workbench.notebook import markup
from workbench.panels.description import Recording
from workbench.panels.panel import Panel, Record, View
from workbench.plots import speech, style

_MOST_SECONDS, _MOST_BYTES = 60, 200 * 2**20
_ROW_SECONDS = 8
_MOST_WORDS = 120


def recording_panel() -> Panel:
    return Panel(
        "recording",
        "What both passes make of a recording of your own.",
        _draw_recording,
        controls={"recording": Record("recording", _MOST_SECONDS, _MOST_BYTES)},
    )


def _draw_recording(experiment: Experiment, recording: Recording | None) -> View:
    words = experiment.lexicon().words
    known = " ".join(words[:_MOST_WORDS]) + (" and more" if words[_MOST_WORDS:] else "")
    vocabulary = f"The recogniser knows these words and no others: {known}."
    if recording is None:
        return View(None, [vocabulary])
    try:
        samples, heard = _recognise(experiment, recording)
    except InputError as error:  # shown in the place of the last recording's words
        return View(None, [markup.error(error), vocabulary])

    passes, rate = (
        {"first pass": heard.first_pass, "hybrid": heard.hybrid},
        experiment.data.sample_rate,
    )
    tiers = {label: decision.best.word_intervals() for label, decision in passes.items()}
    tiers["its phones"] = heard.hybrid.best.phone_intervals(experiment.phones)
    table = speech.interval_table(tiers)
    pieces = np.array_split(samples, max(1, math.ceil(len(samples) / rate / _ROW_SECONDS)))
    figure, axes = style.subplots(
        2 * len(pieces), height=0.6 + 2.3 * len(pieces), height_ratios=(3, 2) * len(pieces)
    )
    start = 0.0
    for piece, (top, bottom) in zip(pieces, axes.reshape(-1, 2), strict=True):
        end = start + max(len(piece), 1) / rate
        speech.spectrogram(piece, rate, start, ax=top).set(xlabel="", xticks=[], ylabel="kHz")
        speech.tiers(table, (start, end), ax=bottom)
        start = end
    said = pd.DataFrame(
        {"pass": passes.keys(), "words": [" ".join(d.words) for d in passes.values()]}
    )
    return View(figure, [said, markup.player(samples, rate), vocabulary], table=table)


def _recognise(experiment: Experiment, recording: Recording) -> tuple[np.ndarray, Transcription]:
    if recording.size > _MOST_BYTES:
        raise InputError(f"{recording.name} is over {_MOST_BYTES >> 20} MiB. Use a shorter one.")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "recording.wav")  # the format is told from the content
        path.write_bytes(recording.content)
        try:
            if audio_info(path).seconds > _MOST_SECONDS:
                raise InputError(f"{path} is over {_MOST_SECONDS} s. Use a shorter one.")
            # Without the refit, these are the models that the panels above have already trained.
            heard = Recogniser.of(experiment.replace(refit=False)).transcribe(path)[0]
            return read_audio(path, experiment.data.sample_rate), heard
        except InputError as error:
            raise InputError(str(error).replace(str(path), recording.name)) from None

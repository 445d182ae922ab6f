"""Controls and pieces that several notebooks' panels share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from workbench.experiment.experiment import Experiment
from workbench.formats.features import is_feature_file
from workbench.notebook import examples, markup
from workbench.panels.panel import Pick
from workbench.plots import speech
from workbench.records.corpus import Utterance
from workbench.records.hypothesis import FRAME_SECONDS

LONGEST_SECONDS = 12.0
NO_DEV_LISTS = "There are no dev lists, so there is no dev WER to show. Set dev_lists to get one."
_MOST_LISTED = 500
_LAG_SECONDS = 0.0075  # a frame's 10 ms lie in the middle of its 25 ms window


def phone_pick(experiment: Experiment) -> Pick:
    """The phones by name, starting at a common one."""
    numbers = {name: number for number, name in enumerate(experiment.phones)}
    return Pick("phone", numbers, examples.common_phone(experiment))


def utterance_pick(
    utterances: Sequence[Utterance], start: int = 0, errors: np.ndarray | None = None
) -> Pick:
    """Utterances by position, labelled with their ids, words and any counts of errors."""
    shown = sorted({start, *range(0, len(utterances), 1 + len(utterances) // _MOST_LISTED)})
    labels = {}
    for n in shown:
        count = (
            f" ({markup.counted(errors[n], 'error')})" if errors is not None and errors[n] else ""
        )
        labels[f"{utterances[n].id}{count}  {' '.join(utterances[n].words)[:60]}"] = n
    return Pick("utterance", labels, start)


def list_split(experiment: Experiment) -> str:
    """Whose lists a tuning notebook may show. Of the test set's it shows no transcript or error."""
    return experiment.first_pass.splits[0]


def first_fold(experiment: Experiment) -> Experiment:
    """The fold whose models and utterances are shown. A WER that is not labelled so pools all."""
    return experiment.folds()[0]


def fold_note(experiment: Experiment) -> list[str]:
    folds = experiment.parameters.folds
    return [f"This shows the first of {folds} folds alone."] if folds else []


@dataclass(frozen=True)
class Clip:
    """A stretch of one utterance, to see and to hear. A long one is cut short."""

    experiment: Experiment
    split: str
    index: int
    start: float = 0.0
    until: float = LONGEST_SECONDS

    @property
    def end(self) -> float:
        frames = max(1, len(self.experiment.data.speech(self.split).frames("mfcc")[self.index]))
        return min(self.until, self.start + LONGEST_SECONDS, frames * FRAME_SECONDS)

    @cached_property
    def samples(self) -> np.ndarray | None:
        """None if the corpus has features and no audio."""
        utterance = self.experiment.utterances(self.split)[self.index]
        if is_feature_file(utterance.audio):
            return None
        first, last = (utterance.start + time + _LAG_SECONDS for time in (self.start, self.end))
        return self.experiment.data.speech(self.split).samples(
            replace(utterance, start=first, end=last)
        )

    @property
    def features(self) -> np.ndarray:
        first, last = (round(time / FRAME_SECONDS) for time in (self.start, self.end))
        return self.experiment.data.speech(self.split).frames("mfcc")[self.index][first:last]

    def notes(self) -> list[str]:
        """Its player, and a word if it was cut short."""
        cut = f"Only the first {LONGEST_SECONDS:g} s are shown."
        return [self.player(), cut] if self.end == LONGEST_SECONDS else [self.player()]

    def draw(self, ax: Axes) -> None:
        if self.samples is None:
            speech.feature_map(self.features, self.start, ax=ax)
        else:
            speech.spectrogram(self.samples, self.experiment.data.sample_rate, self.start, ax=ax)

    def player(self) -> str:
        if self.samples is None:
            return "(no audio)"
        return markup.player(self.samples, self.experiment.data.sample_rate)


def segment_clip(experiment: Experiment, split: str, row: int, margin: float) -> Clip:
    """A row of ``segments(split)``, with this many seconds on either side."""
    segments = experiment.segments(split)
    start, end = segments.starts[row] * FRAME_SECONDS, segments.ends[row] * FRAME_SECONDS
    index = int(segments.utterances[row])
    return Clip(experiment, split, index, max(0, start - margin), end + margin)


def by_phone(experiment: Experiment, columns: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """A table with a row for each phone."""
    return pd.DataFrame(columns, pd.Index(experiment.phones, name="phone"))


def segment_counts(experiment: Experiment) -> np.ndarray:
    """How many training segments each phone has."""
    labels = experiment.segments().phones
    return np.bincount(labels[labels >= 0], minlength=len(experiment.phones))

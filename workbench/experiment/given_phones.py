"""A phone corpus's given times, as alignments."""

from collections.abc import Sequence

import numpy as np

from workbench.experiment.stages import stage
from workbench.formats.phone_times import phone_segments
from workbench.hmm.alignment import Aligned
from workbench.records.hypothesis import Hypothesis, Interval
from workbench.records.lexicon import SILENCE, Lexicon
from workbench.records.speech import Speech


@stage("reading the corpus")
def given_phones(speech: Speech, times: Sequence[list[Interval]], lexicon: Lexicon) -> Aligned:
    """Each phone is a word. One that rounds to no frame is left out."""
    frames, paths = speech.frames("mfcc"), list[Hypothesis | None]()
    for utterance, intervals, values in zip(speech.utterances, times, frames, strict=True):
        segments = phone_segments("The labels", utterance, len(values), intervals, (), lexicon)
        spoken = segments[:, 0] != SILENCE
        segments[spoken, 3] = np.arange(spoken.sum())
        words = tuple(lexicon.phones[phone] for phone in segments[spoken, 0].tolist())
        paths.append(Hypothesis(words, segments) if len(segments) else None)
    return Aligned.of(frames, paths)

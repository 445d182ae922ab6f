"""From utterances on disk to cepstra."""

from collections.abc import Sequence

import numpy as np

from workbench.errors import InputError
from workbench.formats.audio import read_audio
from workbench.formats.features import is_feature_file, read_features
from workbench.frontend.mfcc import mfcc
from workbench.parallel import parallel_map
from workbench.records.corpus import Utterance
from workbench.records.frames import Frames
from workbench.records.hypothesis import FRAME_SECONDS

HIGHEST_RATE = 16_000


def read_cepstra(utterances: Sequence[Utterance], sample_rate: int, speed: float = 1.0) -> Frames:
    """MFCCs or precomputed features. An utterance with no speaker is a speaker of its own."""

    def cepstra_of(utterance: Utterance) -> np.ndarray:
        path, start, end = utterance.audio, utterance.start, utterance.end
        if not is_feature_file(path):
            # Fewer samples heard at the same rate are faster, higher speech.
            return mfcc(read_audio(path, round(sample_rate / speed), start, end), sample_rate)
        if speed != 1:
            raise InputError(f"{path} holds features, and speeds needs audio. Set speeds to [].")
        last = None if end is None else round(end / FRAME_SECONDS)
        return read_features(path)[round(start / FRAME_SECONDS) : last]

    cepstra = parallel_map(cepstra_of, utterances)
    for utterance, own in zip(utterances, cepstra, strict=True):
        if own.shape[1] != cepstra[0].shape[1]:
            raise InputError(
                f"{utterance.audio} gives {own.shape[1]} features a frame and"
                f" {utterances[0].audio} gives {cepstra[0].shape[1]}. Make them all the same way."
            )
    numbers: dict[str | int, int] = {}
    speakers = [numbers.setdefault(u.speaker or i, len(numbers)) for i, u in enumerate(utterances)]
    return Frames.join(cepstra, np.array(speakers))

"""From utterances on disk to speech with its feature streams."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from workbench.errors import InputError
from workbench.experiment.files import FileDigests
from workbench.experiment.keys import digest
from workbench.experiment.stages import stage
from workbench.formats.addresses import source_file
from workbench.formats.audio import audio_info, read_audio
from workbench.formats.features import is_feature_file, read_features
from workbench.frontend.activity import detect_activity, repeated_frames
from workbench.frontend.bandwidth import NARROW, bandwidth, is_too_narrow
from workbench.frontend.mfcc import mfcc
from workbench.frontend.plp import plp
from workbench.parallel import parallel_map
from workbench.records.corpus import Utterance
from workbench.records.frames import Frames
from workbench.records.speech import Speech

HIGHEST_RATE = 16_000


@dataclass(frozen=True, eq=False)
class Recordings:
    """Utterances without their words. As a stage's argument they count by ``contents``."""

    utterances: tuple[Utterance, ...] = field(compare=False)
    contents: str = ""
    """A digest of their ids, speakers, times and files. Speech that is not cached needs none."""
    digests: FileDigests = field(default_factory=FileDigests, compare=False)

    @classmethod
    def of(cls, utterances: Sequence[Utterance], digests: FileDigests) -> Recordings:
        files = [source_file(utterance.audio) for utterance in utterances]
        rows = [
            (u.id, u.speaker, u.start, u.end, u.audio.name.removeprefix(file.stem), contents)
            for u, file, contents in zip(utterances, files, digests.of(files), strict=True)
        ]
        periods = [utterance.frame_period for utterance in utterances]
        return cls(tuple(replace(u, words=()) for u in utterances), digest(rows, periods), digests)

    def __add__(self, other: Recordings) -> Recordings:
        contents = digest(self.contents, other.contents)
        return Recordings(self.utterances + other.utterances, contents, self.digests)

    def speech(self, sample_rate: int, *others: Recordings) -> Speech:
        """These and any others end to end, with a stream for each of the ``FRONT_ENDS``."""
        parts = (self, *others)
        streams = {name: partial(_joined, name, parts, sample_rate) for name in FRONT_ENDS}
        utterances = sum((part.utterances for part in parts), ())
        return Speech(utterances, sample_rate, partial(read_samples, sample_rate), streams)

    def map(self, read: Callable[[Utterance], object]) -> list:
        """Read each utterance, on all cores."""
        results = parallel_map(read, self.utterances)
        self.digests.require_unchanged(source_file(u.audio) for u in self.utterances)
        return results


@dataclass(frozen=True, kw_only=True)
class Loaded(Utterance):
    """An utterance whose audio is decoded already, at the rate of all that will ask for it."""

    samples: np.ndarray = field(compare=False)


def read_samples(sample_rate: int, utterance: Utterance) -> np.ndarray:
    if isinstance(utterance, Loaded):
        return utterance.samples
    if is_feature_file(utterance.audio):
        raise InputError(f"{utterance.audio} holds features, so it has no audio to read.")
    return read_audio(utterance.audio, sample_rate, utterance.start, utterance.end)


@stage("computing features")
def read_cepstra(recordings: Recordings, sample_rate: int) -> Frames:
    """MFCCs or precomputed features. An utterance with no speaker is a speaker of its own."""
    cepstra, activity = zip(*recordings.map(partial(_cepstra, sample_rate)), strict=True)
    numbers: dict[str | int, int] = {}
    names = (u.speaker or place for place, u in enumerate(recordings.utterances))
    speakers = [numbers.setdefault(name, len(numbers)) for name in names]
    return Frames.join(cepstra, np.array(speakers), activity)


@stage("computing features")
def read_plp(recordings: Recordings, sample_rate: int) -> Frames:
    values = np.concatenate(recordings.map(partial(_plp, sample_rate)))
    return read_cepstra(recordings, sample_rate).with_values(values)


FRONT_ENDS: dict[str, Callable[[Recordings, int], Frames]] = {"mfcc": read_cepstra, "plp": read_plp}


def _plp(sample_rate: int, utterance: Utterance) -> np.ndarray:
    return plp(read_samples(sample_rate, utterance), sample_rate)


def _cepstra(sample_rate: int, utterance: Utterance) -> tuple[np.ndarray, np.ndarray]:
    if is_feature_file(utterance.audio):
        features = read_features(utterance.audio, utterance.frame_period)
        return features, repeated_frames(features)
    cepstra = mfcc(read_samples(sample_rate, utterance), sample_rate)
    return cepstra, detect_activity(cepstra)


def _joined(front_end: str, parts: tuple[Recordings, ...], sample_rate: int) -> Frames:
    first, *others = (FRONT_ENDS[front_end](part, sample_rate) for part in parts)
    return sum(others, first)


@stage("reading the corpus")
def usual_rate(recordings: Recordings) -> int:
    """The rate whose band nine in ten of these recordings fill, up to ``HIGHEST_RATE``."""
    some = recordings.utterances[:: 1 + len(recordings.utterances) // 100]
    rates = sorted(replace(recordings, utterances=some).map(_full_rate))
    return rates[len(rates) // 10]


def narrowness(sample_rate: int, training_mean: np.ndarray | None, utterance: Utterance) -> str:
    """The problem and its remedy, if the utterance lacks frequencies that a model needs.

    A model on an encoder alone needs none, and gives no ``training_mean``.
    """
    if training_mean is None or is_feature_file(utterance.audio):
        return ""
    hertz = _bandwidth(utterance, sample_rate)
    if not is_too_narrow(hertz, sample_rate, training_mean):
        return ""
    return (
        f"{utterance.audio} has no sound above {hertz:,.0f} Hz, and the model listens up to"
        f" {sample_rate // 2:,} Hz. Train with sample_rate={_rate_for(hertz)}."
    )


@stage("reading the corpus")
def narrow_band(
    recordings: Recordings, sample_rate: int, training_mean: np.ndarray | None
) -> list[int]:
    """The places of the utterances that lack frequencies that a model needs."""
    problems = recordings.map(partial(narrowness, sample_rate, training_mean))
    return [place for place, problem in enumerate(problems) if problem]


def _full_rate(utterance: Utterance) -> int:
    if is_feature_file(utterance.audio):
        return HIGHEST_RATE
    rate = min(audio_info(utterance.audio).sample_rate, HIGHEST_RATE)
    hertz = _bandwidth(utterance, rate)
    return min(rate, _rate_for(hertz)) if hertz < NARROW * rate / 2 else rate


def _bandwidth(utterance: Utterance, sample_rate: int) -> float:
    hertz = bandwidth(read_samples(sample_rate, utterance), sample_rate)
    return min(hertz, audio_info(utterance.audio).sample_rate / 2)


def _rate_for(hertz: float) -> int:
    """An edge near the telephone's is taken for it."""
    return 8000 if 3000 <= hertz < 4750 else int(2 * hertz) // 1000 * 1000

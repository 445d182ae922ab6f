"""From utterances on disk to cepstra."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from workbench.corpora.problems import kind_of_input, measure
from workbench.errors import InputError
from workbench.formats.audio import audio_info, read_audio
from workbench.formats.features import is_feature_file, read_features
from workbench.frontend.activity import detect_activity, repeated_frames
from workbench.frontend.bandwidth import NARROW, bandwidth, is_too_narrow
from workbench.frontend.mfcc import mfcc
from workbench.parallel import one_blas_thread, parallel_map
from workbench.progress import steps
from workbench.records.corpus import Utterance
from workbench.records.frames import Frames

Result = TypeVar("Result")
OnProblem = Callable[[list[str]], None]

HIGHEST_RATE = 16_000
_BATCH_SECONDS = 600
_SPEAKER_SECONDS = 7200  # a speaker with more speech than this is adapted in parts


class ModelInput(NamedTuple):
    """What a model was trained on."""

    sample_rate: int
    dimensions: int | None
    """Of precomputed features, or None for audio."""
    mean: np.ndarray
    """Of the training cepstra."""

    def narrowness(self, utterance: Utterance) -> str:
        """The problem and its remedy, if the utterance lacks frequencies that the model needs."""
        if self.dimensions:
            return ""
        hertz = _bandwidth(utterance, self.sample_rate)
        if not is_too_narrow(hertz, self.sample_rate, self.mean):
            return ""
        return (
            f"{utterance.audio} has no sound above {hertz:,.0f} Hz, and the model listens up to"
            f" {self.sample_rate // 2:,} Hz. Train with sample_rate={_rate_for(hertz)}."
        )


def usual_rate(utterances: Sequence[Utterance]) -> int:
    """The rate whose band nine in ten of these recordings fill, up to ``HIGHEST_RATE``."""
    sample = [u for u in utterances[:: 1 + len(utterances) // 100] if not is_feature_file(u.audio)]

    def rate_of(utterance: Utterance) -> int:
        rate = min(audio_info(utterance.audio).sample_rate, HIGHEST_RATE)
        hertz = _bandwidth(utterance, rate)
        return min(rate, _rate_for(hertz)) if hertz < NARROW * rate / 2 else rate

    rates = sorted(parallel_map(rate_of, sample, local=True)) or [HIGHEST_RATE]
    return rates[len(rates) // 10]


def _bandwidth(utterance: Utterance, sample_rate: int) -> float:
    samples = read_audio(utterance.audio, sample_rate, utterance.start, utterance.end)
    return min(bandwidth(samples, sample_rate), audio_info(utterance.audio).sample_rate / 2)


def _rate_for(hertz: float) -> int:
    """An edge near the telephone's is taken for it."""
    return 8000 if 3000 <= hertz < 4750 else int(2 * hertz) // 1000 * 1000


def read_cepstra(utterances: Sequence[Utterance], sample_rate: int) -> Frames:
    """MFCCs or precomputed features. An utterance with no speaker is a speaker of its own."""

    def cepstra_of(utterance: Utterance) -> tuple[np.ndarray, np.ndarray]:
        if is_feature_file(utterance.audio):
            features = read_features(utterance.audio)
            return features, repeated_frames(features)
        samples = read_audio(utterance.audio, sample_rate, utterance.start, utterance.end)
        cepstra = mfcc(samples, sample_rate)
        return cepstra, detect_activity(cepstra)

    cepstra, activity = zip(*parallel_map(cepstra_of, utterances), strict=True)
    numbers: dict[str | int, int] = {}
    speakers = [numbers.setdefault(u.speaker or i, len(numbers)) for i, u in enumerate(utterances)]
    return Frames.join(cepstra, np.array(speakers), activity)


def refuse(problems: list[str]) -> None:
    raise InputError("\n".join(problems))


def in_batches(
    work: Callable[[Sequence[Utterance], Frames], Iterable[Result]],
    utterances: Sequence[Utterance],
    expected: ModelInput,
    on_problem: OnProblem,
) -> list[Result]:
    """A result for each usable utterance, with only a few speakers' cepstra held at a time."""

    def seconds_or_problem(utterance: Utterance) -> float | str:
        try:
            found = measure(utterance)
        except InputError as error:
            return str(error)
        if found.dimensions != expected.dimensions:
            return (
                f"{utterance.audio} holds {kind_of_input(found.dimensions)}, and the run was"
                f" trained on {kind_of_input(expected.dimensions)}. Give the same kind."
            )
        return expected.narrowness(utterance) or found.seconds

    surveyed = parallel_map(seconds_or_problem, utterances)
    if problems := [found for found in surveyed if isinstance(found, str)]:
        on_problem(list(dict.fromkeys(problems)))
    seconds = {i: found for i, found in enumerate(surveyed) if not isinstance(found, str)}
    results: dict[int, Result] = {}
    batches = list(_batches(utterances, seconds))
    with one_blas_thread():
        for batch in steps(batches, "listening") if batches[1:] else batches:
            members = [utterances[i] for i in batch]
            done = work(members, read_cepstra(members, expected.sample_rate))
            results.update(zip(batch, done, strict=True))
    return [results[i] for i in seconds]


def _batches(utterances: Sequence[Utterance], seconds: dict[int, float]) -> Iterator[list[int]]:
    speakers: dict[str | int, list[int]] = {}
    for i in seconds:
        speakers.setdefault(utterances[i].speaker or i, []).append(i)
    batch: list[int] = []
    held = 0.0
    for own in speakers.values():
        for i in own:
            if held > (_BATCH_SECONDS if i == own[0] else _BATCH_SECONDS + _SPEAKER_SECONDS):
                yield batch
                batch, held = [], 0.0
            batch.append(i)
            held += seconds[i]
    if batch:
        yield batch

"""From utterances on disk to cepstra."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from workbench.corpora.problems import kind_of_input, measure
from workbench.errors import InputError
from workbench.formats.audio import read_audio
from workbench.formats.features import is_feature_file, read_features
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


def read_cepstra(utterances: Sequence[Utterance], sample_rate: int) -> Frames:
    """MFCCs or precomputed features. An utterance with no speaker is a speaker of its own."""

    def cepstra_of(utterance: Utterance) -> np.ndarray:
        if is_feature_file(utterance.audio):
            return read_features(utterance.audio)
        samples = read_audio(utterance.audio, sample_rate, utterance.start, utterance.end)
        return mfcc(samples, sample_rate)

    cepstra = parallel_map(cepstra_of, utterances)
    numbers: dict[str | int, int] = {}
    speakers = [numbers.setdefault(u.speaker or i, len(numbers)) for i, u in enumerate(utterances)]
    return Frames.join(cepstra, np.array(speakers))


def refuse(problems: list[str]) -> None:
    raise InputError("\n".join(problems))


def in_batches(
    work: Callable[[Sequence[Utterance], Frames], Iterable[Result]],
    utterances: Sequence[Utterance],
    sample_rate: int,
    dimensions: int | None,
    on_problem: OnProblem,
) -> list[Result]:
    """A result for each readable utterance, with only a few speakers' cepstra held at a time.

    ``dimensions`` is the size of the precomputed features that are expected, or None for audio.
    """

    def seconds_or_problem(utterance: Utterance) -> float | str:
        try:
            found = measure(utterance)
        except InputError as error:
            return str(error)
        if found.dimensions != dimensions:
            return (
                f"{utterance.audio} holds {kind_of_input(found.dimensions)}, and the run was"
                f" trained on {kind_of_input(dimensions)}. Give the same kind."
            )
        return found.seconds

    surveyed = parallel_map(seconds_or_problem, utterances)
    if problems := [found for found in surveyed if isinstance(found, str)]:
        on_problem(list(dict.fromkeys(problems)))
    seconds = {i: found for i, found in enumerate(surveyed) if not isinstance(found, str)}
    results: dict[int, Result] = {}
    batches = list(_batches(utterances, seconds))
    with one_blas_thread():
        for batch in steps(batches, "listening") if batches[1:] else batches:
            members = [utterances[i] for i in batch]
            done = work(members, read_cepstra(members, sample_rate))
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

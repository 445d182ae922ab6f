"""New speech, checked and then heard a few speakers at a time."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from workbench.corpora.problems import duration, kind_of_input, measure, naming_origin
from workbench.errors import InputError
from workbench.experiment.recordings import Loaded, Recordings, narrowness, read_samples
from workbench.experiment.stages import uncached
from workbench.formats.features import is_feature_file
from workbench.parallel import one_blas_thread, parallel_map
from workbench.progress import in_turn, step
from workbench.records.corpus import Utterance
from workbench.records.speech import Speech

OnProblem = Callable[[list[str]], None]

_BATCH_SECONDS = 600
_SPEAKER_SECONDS = 7200  # a speaker with more speech than this is adapted in parts
_MOST_CHANNELS = 64


class ModelInput(NamedTuple):
    """What a model was trained on."""

    sample_rate: int
    dimensions: int | None
    """Of precomputed features, or None for audio."""
    mean: np.ndarray | None
    """Of the training MFCCs, or None if narrow-band audio will do."""


def refuse(problems: list[str]) -> None:
    raise InputError("\n".join(problems))


def in_batches[Result](
    work: Callable[[Speech], Iterable[Result]],
    utterances: Sequence[Utterance],
    expected: ModelInput,
    on_problem: OnProblem,
) -> dict[int, Result]:
    """A result for each usable utterance, by its place. Nothing of them reaches the cache."""
    results: dict[int, Result] = {}
    batches = list(_batches(utterances, parallel_map(duration, utterances)))
    with one_blas_thread(), uncached(), step("listening"):
        for batch in in_turn(batches):
            results |= _heard(work, {i: utterances[i] for i in batch}, expected, on_problem)
    return results


def _heard[Result](
    work: Callable[[Speech], Iterable[Result]],
    batch: dict[int, Utterance],
    expected: ModelInput,
    on_problem: OnProblem,
) -> dict[int, Result]:
    loaded = parallel_map(partial(_loaded_or_problem, expected), batch.values())
    if problems := [found for found in loaded if isinstance(found, str)]:
        on_problem(list(dict.fromkeys(problems)))
    usable = {
        i: found for i, found in zip(batch, loaded, strict=True) if not isinstance(found, str)
    }
    if not usable:
        return {}
    speech = Recordings(tuple(usable.values())).speech(expected.sample_rate)
    return dict(zip(usable, work(speech), strict=True))


def _loaded_or_problem(expected: ModelInput, utterance: Utterance) -> Utterance | str:
    try:
        if is_feature_file(utterance.audio):
            dimensions = measure(utterance).dimensions
        else:
            with naming_origin(utterance):
                dimensions, samples = None, read_samples(expected.sample_rate, utterance)
            utterance = Loaded(**vars(utterance), samples=samples)
    except InputError as error:
        return str(error)
    if dimensions != expected.dimensions:
        return (
            f"{utterance.audio} holds {kind_of_input(dimensions)}, and the run was trained on"
            f" {kind_of_input(expected.dimensions)}. Give the same kind."
        )
    return narrowness(expected.sample_rate, expected.mean, utterance) or utterance


@contextmanager
def as_recording(samples: np.ndarray, sample_rate: int | None) -> Iterator[Path]:
    """Samples in a passing file, so that they are mixed, resampled and checked as any others."""
    if sample_rate is None or not 1000 <= sample_rate <= 1_000_000:
        raise InputError("Give the samples' rate in Hz too, as in transcribe(samples, 16000).")
    if samples.ndim == 2 and len(samples) < min(samples.shape[1], _MOST_CHANNELS):
        samples = samples.T
    shaped = samples.ndim == 1 or (samples.ndim == 2 and 0 < samples.shape[1] <= _MOST_CHANNELS)
    if not shaped or not (samples.dtype.kind == "f" or samples.dtype in (np.int16, np.int32)):
        raise InputError(
            f"The samples are {samples.dtype} of shape {samples.shape}. Give floats, int16 or"
            " int32, of shape (samples,) or (samples, channels)."
        )
    full_scale = 1 if samples.dtype.kind == "f" else np.iinfo(samples.dtype).max + 1
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "samples.wav")
        soundfile.write(path, (samples / full_scale).astype(np.float32), int(sample_rate), "FLOAT")
        try:
            yield path
        except InputError as error:
            raise InputError(str(error).replace(str(path), "The array")) from None


def _batches(utterances: Sequence[Utterance], seconds: list[float]) -> Iterator[list[int]]:
    speakers: dict[str | int, list[int]] = {}
    for i, utterance in enumerate(utterances):
        speakers.setdefault(utterance.speaker or i, []).append(i)
    batch: list[int] = []
    held = 0.0
    for spoken in speakers.values():
        for i in spoken:
            if held > (_BATCH_SECONDS if i == spoken[0] else _BATCH_SECONDS + _SPEAKER_SECONDS):
                yield batch
                batch, held = [], 0.0
            batch.append(i)
            held += seconds[i]
    if batch:
        yield batch

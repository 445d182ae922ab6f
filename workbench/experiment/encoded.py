"""The stages that turn speech into the ``encoder`` stream."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import soxr

from workbench.errors import InputError
from workbench.experiment import encoder_files
from workbench.experiment.stages import deferred, stage, stored_one_by_one
from workbench.frontend.encoder import RATE, Reduction, at_frames
from workbench.parallel import parallel_map
from workbench.records.frames import Frames
from workbench.records.speech import ENCODER, Speech, TrainingSet

_FITTED_STEPS = 40_000  # plenty for principal components


@dataclass(frozen=True)
class Encoder:
    """Some layers of a pretrained encoder. The network itself is loaded only to hear new audio.

    Attributes
    ----------
    name : str
        On Hugging Face, or a folder.
    weights : str
        A digest. Other weights under the same name are refused.
    layers : tuple of int
        0 is the input to the first transformer layer, and n the output of the nth.
    """

    name: str = field(compare=False)
    weights: str
    layers: tuple[int, ...]

    @classmethod
    def named(cls, name: str, layers: Sequence[int] | str) -> Encoder:
        """``layers`` may also be ``auto`` or ``all``."""
        weights, depth = encoder_files.describe(name)
        if isinstance(layers, str):
            layers = range(depth + 1) if layers == "all" else sorted({round(2 * depth / 3), depth})
        if max(layers) > depth:
            raise InputError(f"encoder_layers: {name} has the layers 0 to {depth}.")
        return cls(name, weights, tuple(layers))

    def hidden_states(self, samples: np.ndarray, rate: int, activity: np.ndarray) -> np.ndarray:
        """Of one utterance, shape (20 ms steps, layers * width)."""
        samples = soxr.resample(samples, rate, RATE) if rate != RATE else samples
        network = encoder_files.network(self.name, self.weights)
        return network.hidden_states(samples, activity, self.layers)

    def map(self, speech: Speech, use: Callable[[int, np.ndarray], np.ndarray]) -> list[np.ndarray]:
        """``use(place, states)`` for each utterance. All the states at once would fill the memory.

        They are cached by the audio, so that other folds, seeds and corpora find them.
        """
        cepstra = speech.frames("mfcc")
        states_of = stored_one_by_one("running the encoder", Encoder.hidden_states)

        def of_utterance(i: int) -> np.ndarray:
            samples = speech.samples(speech.utterances[i])
            return use(i, states_of(self, samples, speech.sample_rate, cepstra.activity_of(i)))

        return parallel_map(of_utterance, range(len(cepstra)), local=True)


@dataclass(frozen=True, eq=False)
class EncoderFrontEnd:
    """An encoder, and the principal components of its states on the training speech."""

    encoder: Encoder
    reduction: Reduction

    @classmethod
    def fit(cls, encoder: Encoder, training: TrainingSet, dimensions: int) -> EncoderFrontEnd:
        return cls(encoder, _fit_reduction(encoder, training.speech.only("mfcc"), dimensions))

    def added_to(self, speech: Speech) -> Speech:
        """The speech with an ``encoder`` stream, which is computed when it is first read."""
        return speech.with_stream(ENCODER, deferred(_encode, self, speech.only("mfcc")))


@stage("running the encoder")
def _fit_reduction(encoder: Encoder, speech: Speech, dimensions: int) -> Reduction:
    every = 1 + np.count_nonzero(speech.frames("mfcc").activity) // (2 * _FITTED_STEPS)
    rows = encoder.map(speech, lambda place, states: states[place % every :: every].copy())
    return Reduction.fit(np.concatenate(rows), dimensions)


@stage("running the encoder")
def _encode(front_end: EncoderFrontEnd, speech: Speech) -> Frames:
    cepstra = speech.frames("mfcc")

    def reduced(place: int, states: np.ndarray) -> np.ndarray:
        return at_frames(front_end.reduction(states), cepstra.activity_of(place))

    return cepstra.with_values(np.concatenate(front_end.encoder.map(speech, reduced)))

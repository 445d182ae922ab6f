"""The same classifiers on the first pass's features and on each layer of an encoder."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.experiment.classifiers import Examples, MachineSettings, fit_scaler
from workbench.experiment.encoded import Encoder
from workbench.experiment.stages import stage, uncached
from workbench.frontend.encoder import Reduction, at_frames
from workbench.hmm.alignment import Aligned
from workbench.progress import in_turn
from workbench.records.speech import ENCODER, FIRST_PASS, Speech

# Every layer of a whole corpus would take gigabytes.
_TRAINING_FRAMES, _DEV_FRAMES = 40_000, 20_000


class LayerDistances(NamedTuple):
    """Every phone's classifier on a sample of the dev set's segments, for each kind of features."""

    phones: np.ndarray
    """(segments,): each one's own phone."""
    first_pass: np.ndarray
    """(segments, phones): the distances on the first pass's features."""
    layers: dict[int, np.ndarray]
    """The same on each layer, where 0 is the input to the first."""


@stage("comparing the layers")
def layer_distances(
    encoder: Encoder,
    examples: Examples,
    dev: tuple[Speech, Aligned],
    *,
    dimensions: int,
    scaling: str,
    machine: MachineSettings,
) -> LayerDistances:
    """All learn from the same few minutes of the training set, with every negative."""
    speech, aligned = _sample(examples.training.speech, examples.aligned, _TRAINING_FRAMES)
    dev_speech, dev_aligned = _sample(*dev, _DEV_FRAMES)
    phones = range(len(examples.training.lexicon.phones))

    def tried(speech: Speech, dev_speech: Speech, stream: str) -> tuple[np.ndarray, np.ndarray]:
        training = replace(examples.training, speech=speech)
        scaler = fit_scaler(training, scaling, stream)
        sample = Examples(training, aligned, scaler, examples.features, stream)
        table = sample.describing(dev_speech, dev_aligned).table()
        return table.phones, sample.train(phones, None, machine).distances(table.rows)

    with uncached():
        states = [encoder.map(each, lambda _, found: found) for each in (speech, dev_speech)]
        width, layers = states[0][0].shape[1] // len(encoder.layers), {}
        for place in in_turn(range(len(encoder.layers))):
            train, held = ([s[:, place * width :][:, :width] for s in each] for each in states)
            reduction = Reduction.fit(np.concatenate(train), dimensions)
            heard = _heard(speech, train, reduction), _heard(dev_speech, held, reduction)
            layers[encoder.layers[place]] = tried(*heard, ENCODER)[1]
        return LayerDistances(*tried(speech, dev_speech, FIRST_PASS), layers)


def _sample(speech: Speech, aligned: Aligned, most: int) -> tuple[Speech, Aligned]:
    """Evenly spaced utterances, of about this many frames in all."""
    usable = [place for place, path in enumerate(aligned.utterances) if path]
    places = usable[:: 1 + len(speech.frames("mfcc").values) // most]
    streams = {name: speech.frames(name).take(places) for name in ("mfcc", FIRST_PASS)}
    paths = [aligned.utterances[place] for place in places]
    return replace(speech.take(places), streams=streams), Aligned.of(streams["mfcc"], paths)


def _heard(speech: Speech, states: list[np.ndarray], reduction: Reduction) -> Speech:
    cepstra = speech.frames("mfcc")
    values = [at_frames(reduction(each), cepstra.activity_of(i)) for i, each in enumerate(states)]
    return speech.with_stream(ENCODER, cepstra.with_values(np.concatenate(values)))

"""A multilayer perceptron that classifies frames into HMM states."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from operator import methodcaller

import numpy as np

from workbench.frontend.context import REACH, splice
from workbench.jit import jit
from workbench.parallel import parallel_map
from workbench.progress import in_turn, step
from workbench.records.frames import Frames

_BATCH = 128  # for each replica
_PEAK_RATE = 5e-3
_WEIGHT_DECAY = 0.1
_INPUT_NOISE = 0.6  # in standard deviations; small corpora are memorised without it
_STEP = 2  # frames between those of the window
_FEWEST_UPDATES = 300
_REPLICAS = 2  # whatever the number of cores, so that no result depends on it
_UPDATES_APART = 16


@dataclass(frozen=True, eq=False)
class Network:
    """Rectified linear layers over a window of nine frames, ending in a softmax over states."""

    mean: np.ndarray
    deviation: np.ndarray
    layers: list[np.ndarray]
    """Each is (inputs + 1, outputs), with the biases in its last row."""
    log_priors: np.ndarray

    def log_posteriors(self, values: np.ndarray) -> np.ndarray:
        """(frames, states) for one utterance."""
        alone = Frames.join([(values - self.mean) / self.deviation], np.zeros(1, int))
        logits = _forward(self.layers, splice(alone, np.arange(len(values)), _STEP))[-1]
        logits -= logits.max(axis=1, keepdims=True)
        return logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))

    def log_likelihoods(self, values: np.ndarray, states: np.ndarray | None = None) -> np.ndarray:
        """Posteriors divided by priors, which stand in for likelihoods in a search."""
        scores = self.log_posteriors(values) - self.log_priors
        return scores if states is None else scores[:, states]


@step("training an MLP")
def train_network(
    frames: Frames,
    rows: np.ndarray,
    states: np.ndarray,
    *,
    classes: int,
    width: int,
    epochs: float,
    seed: int,
    start: Network | None = None,
    narrow: int | None = None,
) -> Network:
    """Fit frame ``rows[i]`` to ``states[i]`` by Adam, afresh or from an earlier network.

    With ``narrow``, the network hears only that many features of its window's middle frame.
    """
    random = np.random.default_rng(seed)
    sample = frames.sample(50_000)
    mean, deviation = sample.mean(axis=0), sample.std(axis=0) + np.float32(1e-3)
    if start is not None:
        mean, deviation = start.mean, start.deviation
    scaled = frames.with_values((frames.values - mean) / deviation)
    inputs = splice(scaled, rows[:1]).shape[1]
    layers = [
        (random.normal(size=(fan_in + 1, fan_out)) / np.sqrt(fan_in)).astype(np.float32)
        for fan_in, fan_out in pairwise([inputs, width, width, classes])
    ]
    if start is not None:
        layers = start.layers

    input_mask = np.full(inputs, narrow is None, np.float32)
    input_mask[REACH * frames.dimensions :][:narrow] = 1

    # States far commoner than the rest, which means silence, are drawn less often.
    counts = np.bincount(states, minlength=classes)
    drawn = np.minimum(counts, 4 * len(rows) / np.count_nonzero(counts))
    chances = (drawn / np.maximum(counts, 1))[states]
    updates = max(_FEWEST_UPDATES, round(epochs * drawn.sum() / _BATCH / _REPLICAS))
    noise = _INPUT_NOISE * random.standard_normal((32 * _BATCH, inputs), np.float32)

    def batches(random: np.random.Generator) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        queue = np.empty(0, int)
        while True:
            while len(queue) < _BATCH:
                epoch = np.flatnonzero(random.random(len(rows)) < chances)
                queue = np.append(queue, random.permutation(epoch))
            batch, queue = queue[:_BATCH], queue[_BATCH:]
            windows = splice(scaled, rows[batch], _STEP)
            windows += noise[random.integers(len(noise) - _BATCH) :][:_BATCH]
            windows *= input_mask
            yield windows, states[batch]

    replicas = [_Replica(layers, batches(each), updates) for each in random.spawn(_REPLICAS)]
    for _ in in_turn(range(0, updates, _UPDATES_APART)):
        trained = parallel_map(methodcaller("trained_from", layers), replicas, local=True)
        layers = [np.mean(versions, axis=0) for versions in zip(*trained, strict=True)]
    layers[0][:-1] *= input_mask[:, None]
    # A state that was never seen keeps a prior that its tiny posterior cannot outgrow.
    priors = np.where(counts > 0, drawn + 1, drawn.mean())
    return Network(mean, deviation, layers, np.log(priors / priors.sum()).astype(np.float32))


class _Replica:
    """One of the copies that learn side by side, and are averaged every few updates."""

    def __init__(
        self, layers: list[np.ndarray], batches: Iterator[tuple[np.ndarray, ...]], updates: int
    ) -> None:
        self._moments = [np.zeros((2, layer.size), np.float32) for layer in layers]
        self._schedule, self._updates = zip(range(updates), batches, strict=False), updates

    def trained_from(self, start: list[np.ndarray]) -> list[np.ndarray]:
        layers = [layer.copy() for layer in start]
        for update, batch in islice(self._schedule, _UPDATES_APART):
            rate = _PEAK_RATE * min(20 * (update + 1) / self._updates, 1 - update / self._updates)
            slopes = gradients(layers, *batch)
            for layer, slope, moment in zip(layers, slopes, self._moments, strict=True):
                _adam(layer.ravel(), slope.ravel(), moment[0], moment[1], rate, update + 1)
        return layers


def gradients(layers: list[np.ndarray], inputs: np.ndarray, states: np.ndarray) -> list[np.ndarray]:
    """Of the mean cross-entropy, by each layer."""
    *activations, error = _forward(layers, inputs)
    error -= error.max(axis=1, keepdims=True)
    np.exp(error.clip(-30, out=error), out=error)  # tinier values would become slow denormals
    error /= len(states) * error.sum(axis=1, keepdims=True)
    error[np.arange(len(states)), states] -= 1 / len(states)
    slopes = [np.empty_like(layer) for layer in layers]
    for depth in reversed(range(len(layers))):
        np.matmul(activations[depth].T, error, out=slopes[depth][:-1])
        slopes[depth][-1] = error.sum(axis=0)
        if depth:
            error = error @ layers[depth][:-1].T
            error *= activations[depth] > 0
    return slopes


def _forward(layers: list[np.ndarray], inputs: np.ndarray) -> list[np.ndarray]:
    """The inputs, each hidden layer's outputs, and the logits."""
    outputs = [inputs]
    for layer in layers:
        sums = outputs[-1] @ layer[:-1]
        sums += layer[-1]
        outputs.append(sums if layer is layers[-1] else np.maximum(sums, 0, out=sums))
    return outputs


@jit
def _adam(
    weights: np.ndarray,
    slopes: np.ndarray,
    means: np.ndarray,
    squares: np.ndarray,
    rate: float,
    update: int,
) -> None:
    single = np.float32
    step = single(rate * np.sqrt(1 - 0.99**update) / (1 - 0.9**update))
    keep = single(1 - rate * _WEIGHT_DECAY)
    for i in range(len(weights)):
        slope = slopes[i] + single(1e-15)  # keeps a dead unit's averages out of the denormals
        means[i] += single(0.1) * (slope - means[i])
        squares[i] += single(0.01) * (slope * slope - squares[i])
        weights[i] = keep * weights[i] - step * means[i] / (np.sqrt(squares[i]) + single(1e-8))

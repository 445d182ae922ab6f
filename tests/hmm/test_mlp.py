import numpy as np
from pytest import approx
from scipy.special import log_softmax

from workbench.hmm.mlp import gradients, train_network
from workbench.records.frames import Frames


def test_gradients_equal_finite_differences():
    random = np.random.default_rng(0)
    layers = [random.normal(scale=0.5, size=shape) for shape in [(5, 6), (7, 6), (7, 3)]]
    inputs, states = random.normal(size=(8, 4)), random.integers(3, size=8)

    def loss():
        values = inputs
        for layer in layers:
            logits = values @ layer[:-1] + layer[-1]
            values = logits.clip(0)
        return -log_softmax(logits, axis=1)[np.arange(8), states].mean()

    for layer, slopes in zip(layers, gradients(layers, inputs, states), strict=True):
        for place in np.ndindex(layer.shape):
            before = loss()
            layer[place] += 1e-7
            assert (loss() - before) / 1e-7 == approx(slopes[place], abs=1e-5)
            layer[place] -= 1e-7


def test_a_network_learns_its_states_and_never_prefers_an_unseen_one():
    random = np.random.default_rng(0)
    states = random.integers(3, size=300).repeat(20)
    frames = Frames.join([3 * np.eye(3)[states] + random.normal(size=(6000, 3))], np.zeros(1, int))
    rows = np.arange(6000)
    network = train_network(frames, rows, states, classes=4, width=32, epochs=2, seed=0)
    named = network.log_likelihoods(frames[0]).argmax(axis=1)
    assert (named == states).mean() > 0.9
    assert named.max() < 3

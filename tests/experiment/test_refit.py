import numpy as np
import pytest

from workbench import Experiment
from workbench.hmm.model import Labels
from workbench.records.speech import FIRST_PASS


@pytest.mark.parametrize("first_pass", ["monophone", "triphone", "adapted"])
def test_a_refit_learns_from_dev_too(small, first_pass):
    builder = Experiment(**small, first_pass=first_pass).first_pass
    training, aligned = builder.aligned_training_set(refit=True)
    frames, known = training.speech.frames(FIRST_PASS), len(builder.training_set().words)

    added = list(zip(aligned.utterances, training.words, strict=True))[known:]
    assert sum(path is not None and path.words == words for path, words in added) > 0.9 * len(added)
    phone_edges = Labels.of(frames, aligned.utterances).bounds[:, [0, -1]]
    np.testing.assert_array_equal(aligned.labels.bounds[:, [0, -1]], phone_edges)

    def dev_likelihood(model):
        rows, states = aligned.labels.frame_states(model.tying)
        dev = rows >= frames.offsets[known]
        return model.scorer.accumulate(frames.values, rows[dev], states[dev])[1]

    before, after = (builder.trained(refit=refit).acoustics.model for refit in (False, True))
    assert dev_likelihood(after) > dev_likelihood(before)


def test_a_refit_leaves_the_dev_sets_network_as_it_was(small):
    second_pass = Experiment(**small, mlp_weight="auto", mlp_width=16).second_pass
    dev = second_pass.scorers("dev")[0]
    weights = dev.network.layers[0].copy()
    test = second_pass.scorers("test")[0]
    np.testing.assert_array_equal(dev.network.layers[0], weights)
    np.testing.assert_array_equal(test.states, dev.states)
    assert 0.5 < np.corrcoef(test.network.layers[0].ravel(), weights.ravel())[0, 1] < 0.9999

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from workbench.search.decoder import Weights
from workbench.segmental.combination import Combination, Prior, Scores, fit_combination
from workbench.segmental.lattice_errors import minimise_by_sampling

START = Combination({"acoustic_scale": 0.1, "duration_weight": 0.5})


def lists(utterances):
    """Ten hypotheses each. The acoustic score knows their errors, and the other is noise."""
    random = np.random.default_rng(0)
    errors = random.integers(3, size=10 * utterances)
    acoustic, noise = (
        -10 * errors + random.normal(0, 3, len(errors)),
        random.normal(0, 3, len(errors)),
    )
    columns = {
        "acoustic_scale": acoustic,
        "word_penalty": 0 * noise,
        "duration_weight": {(0, 0.0): noise},
    }
    return Scores(0.0 * errors, columns, 10 * np.arange(utterances + 1)), errors


def fit(scores, errors, **fixed):
    priors = {"duration_weight": Prior(0.5, 0.4, acoustic_share=1)}
    return fit_combination(scores, errors, priors, Weights(0.1), {"acoustic_scale": 0.1} | fixed)


def test_plenty_of_lists_silence_a_useless_score():
    scores, errors = lists(2000)
    tuned = fit(scores, errors)
    assert tuned.weights["duration_weight"] < 0.05
    assert errors[scores.winners(tuned)].sum() < errors[scores.winners(START)].sum() / 4


def test_two_lists_hardly_move_the_weights_and_a_set_weight_stays():
    assert fit(*lists(2)).weights["duration_weight"] > 0.35
    assert fit(*lists(200), duration_weight=0.5).weights["duration_weight"] == 0.5


@given(st.integers(0, 10**6))
def test_sampling_finds_the_floor_of_a_stepped_slanting_valley(seed):
    centre = np.random.default_rng(seed).uniform(-2.5, 2.5, 3)

    def loss(point):
        x, y, z = point - centre
        return np.floor(30 * (x + y) ** 2 + 4 * (x - y) ** 2 + 10 * z**2)

    assert minimise_by_sampling(loss, np.full(3, -np.inf))[1] <= 1
    assert minimise_by_sampling(loss, centre + 1)[0].min() >= (centre + 1).min() - 1e-9

import numpy as np

from workbench.segmental.combination import Combination, Scores, fit_weights

START = Combination({"acoustic_scale": 0.1, "duration_weight": 0.5})


def lists(utterances):
    """Ten hypotheses each. The acoustic score knows their errors, and the other is noise."""
    random = np.random.default_rng(0)
    errors = random.integers(3, size=10 * utterances)
    acoustic, noise = (
        -10 * errors + random.normal(0, 3, len(errors)),
        random.normal(0, 3, len(errors)),
    )
    columns = {"acoustic_scale": acoustic, "duration_weight": noise}
    return Scores(0.0 * errors, columns, {}, 10 * np.arange(utterances + 1)), errors


def test_plenty_of_lists_silence_a_useless_score():
    scores, errors = lists(2000)
    tuned = fit_weights(scores, errors, [START], {})
    assert tuned.weights["duration_weight"] < 0.05
    assert errors[scores.winners(tuned)].sum() < errors[scores.winners(START)].sum() / 4


def test_two_lists_hardly_move_the_weights_and_a_set_weight_stays():
    assert fit_weights(*lists(2), [START], {}).weights["duration_weight"] > 0.35
    assert (
        fit_weights(*lists(200), [START], {"duration_weight": 0.5}).weights["duration_weight"]
        == 0.5
    )

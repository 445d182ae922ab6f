"""Where the states of a phone begin, given the phone's own times."""

import numpy as np

from workbench.jit import jit
from workbench.search.decoder import STATES


def state_bounds(
    starts: np.ndarray,
    ends: np.ndarray,
    states: np.ndarray,
    scores: np.ndarray,
    transitions: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Viterbi inside phones whose times are fixed.

    Returns the four frame boundaries of each phone's three states, and its log likelihood.
    A phone of fewer than three frames, which only other recognisers produce, skips states.
    """
    by_state = np.ascontiguousarray(scores.T, np.float32)
    indices = (np.ascontiguousarray(array, np.int32) for array in (starts, ends, states))
    return _state_bounds(*indices, by_state, transitions)


@jit
def _state_bounds(
    starts: np.ndarray,
    ends: np.ndarray,
    states: np.ndarray,
    scores: np.ndarray,
    transitions: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    bounds, totals = np.empty((len(starts), STATES + 1), np.int64), np.empty(len(starts))
    for phone in range(len(starts)):
        start, end = starts[phone], ends[phone]
        a, b, c = states[phone, 0], states[phone, 1], states[phone, 2]
        in_a, in_b, in_c = np.float64(scores[a, start]), -np.inf, -np.inf
        b_began, b_began_for_c, c_began = start, start, start
        for time in range(start + 1, end):
            in_c += transitions[c, 0]
            if in_b + transitions[b, 1] > in_c:
                in_c, b_began_for_c, c_began = in_b + transitions[b, 1], b_began, time
            in_b += transitions[b, 0]
            if in_a + transitions[a, 1] > in_b:
                in_b, b_began = in_a + transitions[a, 1], time
            in_a += transitions[a, 0] + scores[a, time]
            in_b += scores[b, time]
            in_c += scores[c, time]
        if end - start < STATES:
            in_c, b_began_for_c, c_began = max(in_a, in_b), start + 1, end
        bounds[phone, 0], bounds[phone, 1] = start, b_began_for_c
        bounds[phone, 2], bounds[phone, 3] = c_began, end
        totals[phone] = in_c + transitions[c, 1]
    return bounds, totals

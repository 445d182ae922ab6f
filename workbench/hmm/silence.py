"""What the front end knows of pauses, applied to a search's frame scores."""

import numpy as np

from workbench.jit import jit
from workbench.records.frames import Activity
from workbench.search.decoder import STATES

_SPEECH_IN_PAUSE = -100.0  # a frame's log likelihood, where silence's is 0
_QUIET_MARGIN = 3.0  # the most by which a quiet frame may prefer a speech state to silence


@jit
def favour_silence(scores: np.ndarray, activity: np.ndarray) -> np.ndarray:
    """Edit and return an utterance's (frames, states) log likelihoods. Silence's states are first.

    A pause suits silence alone. A quiet frame suits it nearly as well as anything, so that a
    background unlike the training set's is not heard as fricatives. It also suits each of silence's
    states alike: they learn an order, such as breath and then stillness, that only a word could
    otherwise break.
    """
    for frame in range(len(activity)):
        if activity[frame] == Activity.PAUSE:
            scores[frame, STATES:] = _SPEECH_IN_PAUSE
            scores[frame, :STATES] = 0
        elif activity[frame] != Activity.SPEECH:
            row = scores[frame]
            row[:STATES] = max(row[:STATES].max(), row.max() - _QUIET_MARGIN)
    return scores

"""Where a long recording can be cut."""

import numpy as np

from workbench.records.frames import Activity

LONGEST_PIECE = 3000
"""In frames."""
_SHORTEST_PAUSE = 50


def cuts_at_pauses(activity: np.ndarray) -> list[int]:
    """The middle frame of each pause, and of lesser gaps where a piece would be too long."""
    quiet = np.diff(activity != Activity.SPEECH, prepend=False, append=False)
    starts, ends = np.flatnonzero(quiet).reshape(-1, 2).T
    inner = (starts > 0) & (ends < len(activity))
    middles, lengths = (starts + ends)[inner] // 2, (ends - starts)[inner]
    cuts = [0]
    for pause in [*middles[lengths >= _SHORTEST_PAUSE].tolist(), len(activity)]:
        while pause - cuts[-1] > LONGEST_PIECE:
            near = (middles > cuts[-1] + LONGEST_PIECE // 3) & (middles <= cuts[-1] + LONGEST_PIECE)
            gap = middles[near][lengths[near].argmax()] if near.any() else 0
            cuts.append(int(gap) or cuts[-1] + LONGEST_PIECE // 2)
        cuts.append(pause)
    return cuts[1:-1]

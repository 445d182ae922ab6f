"""Scoring every hypothesis on the best path's segments, as the original recipe does."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from workbench.jit import jit
from workbench.segmental.candidates import Lists
from workbench.segmental.combination import TYPICAL_FRAMES

_SKIP_COSTS = (2.0, 5.0, 10.0)  # what a phone that is left with no segment may pay


def on_first_pass_segments(
    lists: Lists, log_posteriors: Sequence[np.ndarray]
) -> dict[tuple[int, float], np.ndarray]:
    """Each hypothesis's score, by duration power and skip cost.

    ``log_posteriors`` has a table of shape (segments, phones) for each list's first entry.
    """
    columns = {}
    for power, skip_cost in product((0, 1), _SKIP_COSTS):
        column = []
        for entries, table in zip(lists, log_posteriors, strict=True):
            weighted = table * (entries[0].ends - entries[0].starts)[:, None] ** power
            cost = skip_cost * TYPICAL_FRAMES**power
            column += [assign_segments(weighted, h.phones.copy(), cost) for h in entries]
        columns[power, skip_cost] = np.array(column)
    return columns


@jit
def assign_segments(scores: np.ndarray, phones: np.ndarray, skip_cost: float) -> float:
    """The best total of ``scores[segment, phone]`` when the phones share the segments in order.

    Every segment goes to one phone. A phone may take several in a row, or pay for taking none.
    """
    if len(phones) == 0:
        return -skip_cost * len(scores)
    # done[j]: the first j phones are finished with. taking[j]: phone j took the latest segment.
    done, taking = np.zeros(len(phones) + 1), np.full(len(phones), -np.inf)
    for j in range(len(phones)):
        done[j + 1] = done[j] - skip_cost
    for segment in range(len(scores)):
        for j in range(len(phones)):
            taking[j] = max(taking[j], done[j]) + scores[segment, phones[j]]
        done[0] = -np.inf
        for j in range(len(phones)):
            done[j + 1] = max(taking[j], done[j] - skip_cost)
    return done[len(phones)]

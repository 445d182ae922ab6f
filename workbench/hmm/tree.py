"""Tying triphone states with decision trees whose questions come from the data."""

import heapq
from itertools import count

import numpy as np

from workbench.hmm.mixtures import Mixtures
from workbench.hmm.model import Labels, Tying
from workbench.jit import jit
from workbench.records.lexicon import SILENCE
from workbench.search.decoder import STATES

_FEWEST_FRAMES = 40  # in a tied state


def grow_trees(values: np.ndarray, labels: Labels, phones: int, leaves: int) -> Tying:
    """One tree for each state of each phone, split where the likelihood gains most.

    Silence keeps one model whatever its neighbours.
    """
    triphones, seen_as = np.unique(labels.contexts, axis=0, return_inverse=True)
    sums = _state_sums(values, labels.bounds, seen_as.ravel(), len(triphones))
    floor = Mixtures.flat(values, 1).variance_floor
    by_phone = np.zeros((phones, *sums.shape[1:]))
    np.add.at(by_phone, triphones[:, 1], sums)
    # A left neighbour matters by how it ends, and a right neighbour by how it begins.
    middles = _phone_sets(by_phone[:, 1], floor)
    sides = (_phone_sets(by_phone[:, end], floor) for end in (-1, 0))
    questions = [np.concatenate([sets, middles]) for sets in sides]

    table = np.tile(Tying.monophones(phones).table, (phones, 1, phones, 1))
    splits: list[tuple] = []
    arrival = count()

    def offer(phone: int, position: int, members: np.ndarray) -> None:
        member_sums = sums[members, position]
        for_side = [questions[side][:, triphones[members, 2 * side]] for side in (0, 1)]
        answers = np.concatenate(for_side)
        yes = answers @ member_sums
        no = member_sums.sum(axis=0) - yes
        gains = _likelihood(yes, floor) + _likelihood(no, floor) - _likelihood(yes + no, floor)
        gains[np.minimum(yes[:, 0], no[:, 0]) < _FEWEST_FRAMES] = 0
        best = int(gains.argmax())
        if gains[best] > 0:
            split = (phone, position, members, answers[best], *divmod(best, len(questions[0])))
            heapq.heappush(splits, (-gains[best], next(arrival), split))

    for phone in np.unique(triphones[:, 1]):
        for position in range(STATES if phone != SILENCE else 0):
            offer(phone, position, np.flatnonzero(triphones[:, 1] == phone))
    for new_state in range(STATES * phones, leaves):
        if not splits:
            break
        phone, position, members, answers, side, question = heapq.heappop(splits)[-1]
        left, _, right = triphones[members[0]]
        contexts = table[:, phone, :, position]
        asked = np.expand_dims(questions[side][question], 1 - side)
        contexts[(contexts == contexts[left, right]) & asked] = new_state
        offer(phone, position, members[answers])
        offer(phone, position, members[~answers])
    return Tying(table)


@jit
def _state_sums(values: np.ndarray, bounds: np.ndarray, kind: np.ndarray, kinds: int) -> np.ndarray:
    """(kinds, 3, 1 + 2 * dimensions): sums of (1, x, x²) over each kind's three states."""
    width = values.shape[1]
    sums = np.zeros((kinds, STATES, 1 + 2 * width))
    for phone in range(len(bounds)):
        for position in range(STATES):
            row = sums[kind[phone], position]
            for frame in values[bounds[phone, position] : bounds[phone, position + 1]]:
                row[0] += 1
                for j in range(width):
                    row[1 + j] += frame[j]
                    row[1 + width + j] += frame[j] * frame[j]
    return sums


def _phone_sets(sums: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """(sets, phones) bool: every cluster met while merging the most alike phones into one."""
    sums = sums * np.minimum(1, 200 / np.maximum(sums[:, :1], 1))  # common phones weigh no more
    clusters = np.eye(len(sums), dtype=bool)
    sets = list(clusters)
    while len(clusters) > 2:
        pooled = clusters @ sums
        alone = _likelihood(pooled, floor)
        pairs = _likelihood((pooled[:, None] + pooled).reshape(-1, sums.shape[1]), floor)
        losses = alone[:, None] + alone - pairs.reshape(len(alone), -1)
        np.fill_diagonal(losses, np.inf)
        pair = list(divmod(int(losses.argmin()), len(losses)))
        sets.append(clusters[pair[0]] | clusters[pair[1]])
        clusters = np.vstack([np.delete(clusters, pair, axis=0), sets[-1]])
    return np.array(sets)


@jit
def _likelihood(sums: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """Of each row's frames under their own Gaussian, less a term that no split changes."""
    likelihoods, width = np.zeros(len(sums)), len(floor)
    for i, row in enumerate(sums):
        count = max(row[0], 1e-10)
        for first in range(0, width, 8):  # a logarithm for each product of eight variances
            volume = 1.0
            for j in range(first, min(first + 8, width)):
                volume *= max(row[1 + width + j] / count - (row[1 + j] / count) ** 2, floor[j])
            likelihoods[i] -= 0.5 * row[0] * np.log(volume)
    return likelihoods

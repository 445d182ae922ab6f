"""Sums and maxima over a lattice's paths. Every function takes a score per arc."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.jit import jit
from workbench.records.hypothesis import Hypothesis
from workbench.records.lattice import ARC_FIELDS, NULL, Lattice
from workbench.records.lexicon import SILENCE

_MOST_LIST_ENTRIES = 20_000_000  # over all nodes; a longer job prunes its lattice first


class Posteriors(NamedTuple):
    log_total: float
    """The log of the sum over all paths."""
    arcs: np.ndarray
    """The probability of passing through each arc."""
    mean: float
    """The expected sum of ``values`` along a path."""
    arc_means: np.ndarray
    """The same, among the paths through each arc."""


def forward_backward(
    lattice: Lattice, scores: np.ndarray, values: np.ndarray | None = None
) -> Posteriors:
    """Each arc's posterior probability, by the forward-backward algorithm.

    Parameters
    ----------
    lattice : Lattice
    scores : ndarray, shape (arcs,)
        Log scores, as from ``Weights.of_arcs``.
    values : ndarray, shape (arcs,), optional
        A quantity, such as accuracy, whose expected sum along a path is wanted.

    Returns
    -------
    Posteriors
        Its ``arcs`` and ``arc_means`` have shape (arcs,).
    """
    values = np.zeros(len(lattice)) if values is None else np.asarray(values, np.float64)
    source, target, nodes = lattice.source, lattice.target, len(lattice.times)
    forward, value_before = _sum_paths(source, target, scores, values, nodes, backward=False)
    backward, value_after = _sum_paths(target, source, scores, values, nodes, backward=True)
    posteriors = np.exp(forward[source] + scores + backward[target] - forward[-1])
    arc_means = value_before[source] + values + value_after[target]
    return Posteriors(forward[-1], posteriors, value_before[-1], arc_means)


@jit
def _sum_paths(
    tail: np.ndarray,
    head: np.ndarray,
    scores: np.ndarray,
    values: np.ndarray,
    nodes: int,
    backward: bool,
) -> tuple[np.ndarray, np.ndarray]:
    totals, means = np.full(nodes, -np.inf), np.zeros(nodes)
    totals[nodes - 1 if backward else 0] = 0.0
    for step in range(len(tail)):
        arc = len(tail) - 1 - step if backward else step
        old, new = totals[head[arc]], totals[tail[arc]] + scores[arc]
        if new > -np.inf:
            ratio = math.exp(-abs(old - new))
            totals[head[arc]] = max(old, new) + math.log1p(ratio)
            share = (1.0 if new > old else ratio) / (1 + ratio)
            means[head[arc]] += share * (means[tail[arc]] + values[arc] - means[head[arc]])
    return totals, means


@jit
def _best_paths(
    tail: np.ndarray, head: np.ndarray, scores: np.ndarray, nodes: int, backward: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Each node's best score, and the best whole path, from its far end. Ties keep the first."""
    origin, node = (nodes - 1, 0) if backward else (0, nodes - 1)
    best, via = np.full(nodes, -np.inf), np.full(nodes, -1)
    best[origin] = 0.0
    for step in range(len(tail)):
        arc = len(tail) - 1 - step if backward else step
        if best[tail[arc]] + scores[arc] > best[head[arc]]:
            best[head[arc]], via[head[arc]] = best[tail[arc]] + scores[arc], arc
    path, length = np.empty(nodes, np.int64), 0
    while via[node] >= 0:
        path[length], node = via[node], tail[via[node]]
        length += 1
    return best, path[:length]


def best_path(lattice: Lattice, scores: np.ndarray) -> np.ndarray:
    """The lattice's path with the highest total score.

    Parameters
    ----------
    lattice : Lattice
    scores : ndarray, shape (arcs,)
        Log scores, as from ``Weights.of_arcs``.

    Returns
    -------
    ndarray of int
        Its arcs in order. ``hypothesis_of`` turns them into words and times.
    """
    nodes = len(lattice.times)
    return _best_paths(lattice.source, lattice.target, scores, nodes, backward=False)[1][::-1]


def prune(
    lattice: Lattice, scores: np.ndarray, *, beam: float = np.inf, most_arcs: int | None = None
) -> tuple[Lattice, np.ndarray]:
    """Keep the paths within a beam of the best, narrowed to leave about ``most_arcs`` arcs.

    Returns the smaller lattice and the scores of its arcs.
    """
    source, target, nodes = lattice.source, lattice.target, len(lattice.times)
    forward = _best_paths(source, target, scores, nodes, backward=False)[0]
    backward = _best_paths(target, source, scores, nodes, backward=True)[0]
    losses = forward[-1] - (forward[source] + scores + backward[target])
    if most_arcs is not None and most_arcs < len(lattice):
        beam = min(beam, np.partition(losses, most_arcs)[most_arcs])
    keep = np.isfinite(losses) & (losses <= beam + 1e-6)
    kept = lattice.take(keep)
    used = np.zeros(nodes, bool)
    used[kept.source] = used[kept.target] = True
    numbers = used.cumsum(dtype=np.int32) - np.int32(1)
    source, target = numbers[kept.source], numbers[kept.target]
    return replace(kept, times=lattice.times[used], source=source, target=target), scores[keep]


def hypothesis_of(lattice: Lattice, path: np.ndarray) -> Hypothesis:
    """What a path says, and when."""
    phone, word = lattice.phone[path], lattice.word[path]
    segments = np.empty((len(path), 4), np.int32)
    segments[:, 0] = phone
    segments[:, 1] = lattice.times[lattice.source[path]]
    segments[:, 2] = lattice.times[lattice.target[path]]
    segments[:, 3] = np.where(phone == SILENCE, 0, (word != NULL).cumsum()) - 1
    return Hypothesis(
        tuple(lattice.words[number] for number in word.tolist() if number != NULL),
        segments[phone != NULL],
        float(lattice.acoustic[path].sum()),
        float(lattice.language[path].sum()),
    )


def lattice_of(hypotheses: Sequence[Hypothesis]) -> tuple[Lattice, np.ndarray]:
    """A list's word strings side by side, and the first arc of each, which holds its scores."""
    words = tuple(sorted({word for hypothesis in hypotheses for word in hypothesis.words}))
    numbers = {word: number for number, word in enumerate(words)}
    word = np.array([w for h in hypotheses for w in (*map(numbers.get, h.words), NULL)], np.int32)
    lasts = np.flatnonzero(word == NULL)
    firsts = np.append(0, lasts[:-1] + 1)
    target = (word != NULL).cumsum(dtype=np.int32)
    source, final = np.roll(target, 1), target[-1] + 1
    source[firsts], target[lasts] = 0, final
    acoustic, language = np.zeros((2, len(word)))
    acoustic[firsts] = [hypothesis.acoustic for hypothesis in hypotheses]
    language[firsts] = [hypothesis.language for hypothesis in hypotheses]
    times, none = np.zeros(final + 1, np.int32), np.full(len(word), NULL, np.int32)
    return Lattice(words, times, source, target, none, none, none, word, acoustic, language), firsts


def union(lattices: Sequence[Lattice]) -> Lattice:
    """The paths of several lattices of one utterance, side by side from one start to one end."""
    words = tuple(sorted({word for lattice in lattices for word in lattice.words}))
    numbers = {word: number for number, word in enumerate(words)}
    times = np.concatenate([[0], *(each.times[1:-1] for each in lattices), lattices[0].times[-1:]])
    parts, used = [], 0
    for lattice in lattices:
        inner = used + np.arange(1, len(lattice.times) - 1)
        nodes = np.concatenate([[0], inner, [len(times) - 1]], dtype=np.int32)
        word = np.array([*(numbers[word] for word in lattice.words), NULL], np.int32)[lattice.word]
        parts.append(
            replace(lattice, source=nodes[lattice.source], target=nodes[lattice.target], word=word)
        )
        used += len(inner)
    arcs = {name: np.concatenate([getattr(part, name) for part in parts]) for name in ARC_FIELDS}
    return Lattice(words, times.astype(np.int32), **arcs)


def n_best(
    lattice: Lattice, scores: np.ndarray, n: int, same: Mapping[str, str] | None = None
) -> list[Hypothesis]:
    """The N-best list: the best path of each of the best word strings.

    Parameters
    ----------
    lattice : Lattice
    scores : ndarray, shape (arcs,)
        Log scores, as from ``Weights.of_arcs``.
    n : int
        The most strings to return.
    same : mapping of str to str, optional
        Strings that differ only in words that it maps together count as one.

    Returns
    -------
    list of Hypothesis
        Best first.
    """
    if len(lattice.times) * n > _MOST_LIST_ENTRIES:
        lattice, scores = prune(lattice, scores, most_arcs=_MOST_LIST_ENTRIES // n)
    labels = lattice.merging(same or {}).word
    paths = _n_best(lattice.source, lattice.target, labels, scores, len(lattice.times), n)
    return [hypothesis_of(lattice, path[path >= 0][::-1]) for path in paths]


# A word string that reaches a node: its score and hash, its last arc and its rank before that.
_PREFIX = np.dtype([("score", "f8"), ("hash", "u8"), ("arc", "i4"), ("rank", "i4")])


@jit
def _n_best(
    source: np.ndarray, target: np.ndarray, word: np.ndarray, scores: np.ndarray, nodes: int, n: int
) -> np.ndarray:
    """Carry the n best distinct strings to every node, merging sorted lists arc by arc."""
    lists, merged = np.empty((nodes, n), _PREFIX), np.empty(n + 1, _PREFIX)
    sizes, depths = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64)
    lists[0, 0].score, lists[0, 0].hash, sizes[0] = 0.0, 1, 1
    # An open hash table of the strings in `merged`. Stamping it with the arc saves clearing it.
    hashes, stamps = np.zeros(1 << 13, np.uint64), np.full(1 << 13, -1)
    for arc in range(len(source)):
        tail, head = source[arc], target[arc]
        depths[head] = max(depths[head], depths[tail] + 1)
        old = new = size = 0
        while size < n and (old < sizes[head] or new < sizes[tail]):
            score = lists[tail, new].score + scores[arc] if new < sizes[tail] else -np.inf
            if old < sizes[head] and lists[head, old].score >= score:
                merged[size] = lists[head, old]
                old += 1
            else:
                code = lists[tail, new].hash
                if word[arc] != NULL:
                    code = (code + np.uint64(word[arc])) * np.uint64(0x9E3779B97F4A7C15)
                    code ^= code >> np.uint64(29)
                entry = merged[size]
                entry.score, entry.hash, entry.arc, entry.rank = score, code, arc, new
                new += 1
            code = merged[size].hash
            slot = np.int64(code >> np.uint64(51))
            while stamps[slot] == arc and hashes[slot] != code:
                slot = (slot + 1) % len(stamps)
            size += stamps[slot] != arc
            hashes[slot], stamps[slot] = code, arc
        sizes[head] = size
        for rank in range(size):
            lists[head, rank] = merged[rank]

    paths = np.full((sizes[nodes - 1], depths[nodes - 1]), -1)
    for string in range(len(paths)):
        node, rank, step = nodes - 1, string, 0
        while node != 0:
            entry = lists[node, rank]
            paths[string, step], node, rank = entry.arc, source[entry.arc], entry.rank
            step += 1
    return paths

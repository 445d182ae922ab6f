"""The one search: time-synchronous Viterbi with a beam, over any graph and any frame scores."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.arrays import doubled
from workbench.jit import jit
from workbench.records.lattice import NULL, Lattice
from workbench.search.graph import Graph

STATES = 3
"""Every phone is this many states, left to right."""
_MOST_ACTIVE = 20_000
_TIDY_FROM = 1 << 15  # links held before dead ones are first swept out
_WIDENINGS = (1, 3, 12, 100)
_u = np.uint32  # an unsigned index saves numba a check for negative ones


class Weights(NamedTuple):
    """A path scores ``acoustic_scale * acoustic + language + word_penalty * words``."""

    acoustic_scale: float = 1 / 12
    word_penalty: float = 0.0

    def of_arcs(self, lattice: Lattice) -> np.ndarray:
        penalties = self.word_penalty * (lattice.word != NULL)
        return self.acoustic_scale * lattice.acoustic + lattice.language + penalties


@dataclass(frozen=True)
class Beams:
    """How far below the best score a path may fall, during the search and in the lattice."""

    search: float = 13.0
    lattice: float = 7.0


def decode(
    graph: Graph,
    arc_states: np.ndarray,
    scores: np.ndarray,
    transitions: np.ndarray,
    weights: Weights,
    beams: Beams,
) -> Lattice | None:
    """Viterbi beam search of one utterance, giving a phone lattice.

    Parameters
    ----------
    graph : Graph
        What may be said.
    arc_states : ndarray of int, shape (arcs, 3)
        Each arc's columns of ``scores``, and its rows of ``transitions``.
    scores : ndarray, shape (frames, states)
        Log likelihoods, unscaled.
    transitions : ndarray, shape (states, 2)
        The log probabilities of staying and of leaving.
    weights : Weights
        The acoustic scale and the word penalty.
    beams : Beams
        In weighted log score. The search beam is widened if no path survives it.

    Returns
    -------
    Lattice or None
        None if no path through the graph fits the frames.
    """
    scale = weights.acoustic_scale
    costs = graph.language
    if weights.word_penalty:
        costs = costs + weights.word_penalty * (graph.word != NULL)
    # The search runs in unscaled acoustic units, which saves a product per state and frame.
    network = (graph.first_arcs, graph.depths, graph.target, costs / scale, arc_states)
    by_state = np.ascontiguousarray(scores.T, np.float32)
    for widening in _WIDENINGS:
        limits = (widening * beams.search / scale, beams.lattice / scale, widening * _MOST_ACTIVE)
        times, source, target, arc, gain = _search(
            *network, by_state, transitions, *limits, _TIDY_FROM
        )
        if len(arc):
            phone = graph.phone[arc]
            acoustic = np.where(phone == NULL, 0, gain - network[3][arc])
            labels = (phone, graph.left[arc], graph.right[arc], graph.word[arc])
            return Lattice(
                graph.words, times, source, target, *labels, acoustic, graph.language[arc]
            )
    return None


# A token is a graph node reached at a frame, and a link is an arc that joins two tokens.
_TOKEN = np.dtype([("score", "f8"), ("node", "i4"), ("time", "i4")])
_LINK = np.dtype([("score", "f8"), ("source", "i4"), ("target", "i4"), ("arc", "i8")])
# A phone in progress: for each state, the best score and the token where that path entered.
_PHONE = np.dtype([("score", "f8", 3), ("origin", "i4", 3), ("state", "i4", 3), ("arc", "i8")])


@jit
def _search(
    first_arcs: np.ndarray,
    depths: np.ndarray,
    targets: np.ndarray,
    costs: np.ndarray,
    arc_states: np.ndarray,
    scores: np.ndarray,
    transitions: np.ndarray,
    beam: float,
    lattice_beam: float,
    most_active: int,
    tidy_at: int,
) -> tuple[np.ndarray, ...]:
    nodes, frames, deepest = len(depths), scores.shape[1], depths.max()
    # Room that is never written costs nothing, and growing does.
    tokens = np.empty(2 * (tidy_at + nodes), _TOKEN)
    links = np.empty(2 * tidy_at + len(targets), _LINK)
    active = np.empty(len(targets), _PHONE)
    token_at, slot_of = np.full(nodes, -1, np.int32), np.full(len(targets), -1, np.int32)
    tokens[0].score, tokens[0].node, tokens[0].time, token_at[0] = 0.0, 0, 0, 0
    queues, behind = np.empty(deepest + 1, np.int32), np.empty(nodes, np.int32)
    first, n_tokens, n_links, n_active = 0, 1, 0, 0
    cutoff, width = -beam, beam

    for time in range(frames + 1):
        if time == frames:
            cutoff = -np.inf
        # A frame adds at most a token per node and a link per arc.
        while len(tokens) < n_tokens + 2 * nodes + 1:
            tokens = doubled(tokens)
        while len(links) < n_links + len(targets):
            links = doubled(links)
        # A node's null links are followed only once all those into it have been.
        queued, queues[:] = first, -1
        for depth in range(deepest):
            for token in range(queued, n_tokens):
                queue = depths[_u(tokens[_u(token)].node)]
                behind[_u(token - first)], queues[_u(queue)] = queues[_u(queue)], token
            queued, token = n_tokens, int(queues[depth])
            while token >= 0:
                node, reached = tokens[_u(token)].node, tokens[_u(token)].score
                for arc in range(first_arcs[_u(2 * node + 1)], first_arcs[_u(2 * node + 2)]):
                    score = reached + costs[_u(arc)]
                    if score > cutoff:
                        step = (token, arc, targets[_u(arc)], time, score)
                        n_tokens, n_links = _arrive(
                            tokens, n_tokens, links, n_links, token_at, step, lattice_beam
                        )
                token = int(behind[_u(token - first)])
        if time == frames:
            break

        for token in range(first, n_tokens):
            node, reached = tokens[_u(token)].node, tokens[_u(token)].score
            token_at[_u(node)] = -1
            for arc in range(_u(first_arcs[_u(2 * node)]), _u(first_arcs[_u(2 * node + 1)])):
                score = reached + costs[arc]
                if score > cutoff:
                    if slot_of[arc] < 0:
                        slot_of[arc], phone = n_active, active[n_active]
                        n_active += 1
                        phone.arc = arc
                        for i in range(STATES):
                            phone.score[i], phone.origin[i] = -np.inf, 0
                            phone.state[i] = arc_states[arc, i]
                    phone = active[_u(slot_of[arc])]
                    if score > phone.score[0]:
                        phone.score[0], phone.origin[0] = score, token

        if n_links > tidy_at:
            n_tokens, n_links = _sweep(
                tokens, n_tokens, links, n_links, active, n_active, -1, lattice_beam
            )
            tidy_at = max(tidy_at, 2 * n_links)

        best = -np.inf
        for slot in range(n_active):
            phone = active[slot]
            for i in range(STATES):
                phone.score[i] += scores[_u(phone.state[i]), time]
                best = max(best, phone.score[i])
        width = 0.9 * width if n_active > most_active else min(beam, 1.05 * width)
        cutoff, first, kept = best - width, n_tokens, 0
        for slot in range(n_active):
            phone = active[slot]
            if max(phone.score[0], phone.score[1], phone.score[2]) <= cutoff:
                slot_of[_u(phone.arc)] = -1
                continue
            score = phone.score[2] + transitions[_u(phone.state[2]), 1]
            if score > cutoff:
                leaving = (phone.origin[2], phone.arc, targets[_u(phone.arc)], time + 1, score)
                n_tokens, n_links = _arrive(
                    tokens, n_tokens, links, n_links, token_at, leaving, lattice_beam
                )
            onward = active[_u(kept)]  # field by field, since numba copies a record in bytes
            for i in range(STATES - 1, -1, -1):
                stay = phone.score[i] + transitions[_u(phone.state[i]), 0]
                move = phone.score[i - 1] + transitions[_u(phone.state[i - 1]), 1] if i else stay
                onward.origin[i] = phone.origin[_u(i - (move > stay))]
                onward.score[i], onward.state[i] = max(stay, move), phone.state[i]
            onward.arc, slot_of[_u(phone.arc)] = phone.arc, kept
            kept += 1
        n_active = kept

    final = np.int64(token_at[nodes - 1])
    n_tokens, n_links = _sweep(tokens, n_tokens, links, n_links, active, 0, final, lattice_beam)
    times, gains = np.empty(n_tokens, np.int32), np.empty(n_links)
    ends = np.empty((3, n_links), np.int32)
    for token in range(n_tokens):
        times[token] = tokens[token].time
    for i in range(n_links):
        ends[0, i], ends[1, i], ends[2, i] = links[i].source, links[i].target, links[i].arc
        gains[i] = links[i].score - tokens[links[i].source].score
    return times, ends[0], ends[1], ends[2], gains


@jit
def _arrive(
    tokens: np.ndarray,
    n_tokens: int,
    links: np.ndarray,
    n_links: int,
    token_at: np.ndarray,
    step: tuple[int, int, int, int, float],
    lattice_beam: float,
) -> tuple[int, int]:
    """Record that a path from the token ``origin`` reaches ``node``."""
    origin, arc, node, time, score = step
    # Whether the node is new cannot be predicted, so a spare token is made either way.
    spare, known = tokens[_u(n_tokens)], token_at[_u(node)]
    spare.score, spare.node, spare.time = score, node, time
    token_at[_u(node)] = target = min(_u(known), _u(n_tokens))
    token, link = tokens[target], links[_u(n_links)]
    token.score = max(token.score, score)
    link.score, link.source, link.target, link.arc = score, origin, target, arc
    return n_tokens + (known < 0), n_links + (score >= token.score - lattice_beam)


@jit
def _sweep(
    tokens: np.ndarray,
    n_tokens: int,
    links: np.ndarray,
    n_links: int,
    active: np.ndarray,
    n_active: int,
    final: int,
    lattice_beam: float,
) -> tuple[int, int]:
    """Keep what lies within the beam of a best path to the final token or to an active phone."""
    slack = np.full(n_tokens, np.inf)
    for slot in range(n_active):
        for i in range(STATES):
            slack[active[slot].origin[i]] = 0.0
    if final >= 0:
        slack[final] = 0.0
    for i in range(n_links - 1, -1, -1):
        link = links[i]
        loss = slack[link.target] + (tokens[link.target].score - link.score)
        if loss <= lattice_beam + 1e-6:
            slack[link.source] = min(slack[link.source], loss)
        else:
            link.arc = -1

    numbers, kept_tokens, kept_links = np.empty(n_tokens, np.int32), 0, 0
    for token in range(n_tokens):
        if slack[token] < np.inf and token != final:
            tokens[kept_tokens], numbers[token] = tokens[token], kept_tokens
            kept_tokens += 1
        elif token == final:
            time = tokens[token].time
    if final >= 0:  # a lattice ends at its last node
        tokens[kept_tokens].time, numbers[final] = time, kept_tokens
        kept_tokens += 1
    for i in range(n_links):
        link = links[i]
        if link.arc >= 0:
            link.source, link.target = numbers[link.source], numbers[link.target]
            links[kept_links] = link
            kept_links += 1
    for slot in range(n_active):
        for i in range(STATES):
            active[slot].origin[i] = numbers[active[slot].origin[i]]
    return kept_tokens, kept_links

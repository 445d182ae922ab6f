"""Search graphs: word networks, spelled out in phones, with their cross-word contexts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.arrays import offsets_of, ranges
from workbench.records.corpus import Words
from workbench.records.lattice import NULL
from workbench.records.lexicon import SILENCE, Lexicon
from workbench.search.language import Automaton

UNTRANSCRIBED_COST = -8.0
"""Marks the silence arcs of a transcript's graph that stand for speech which it leaves out."""


@dataclass(frozen=True, eq=False)
class Graph:
    """Phone arcs and null links from node 0 to the last node. Only the null links are acyclic.

    The fields mean what a lattice's do. Arcs are sorted by source, each node's phones first.
    """

    words: Words
    nodes: int
    source: np.ndarray
    target: np.ndarray
    phone: np.ndarray
    left: np.ndarray
    right: np.ndarray
    word: np.ndarray
    language: np.ndarray

    @classmethod
    def of(cls, words: Words, nodes: int, **arcs: np.ndarray) -> Graph:
        """From arcs in any order. Contexts that are not given are silence."""
        order = np.argsort(2 * arcs["source"] + (arcs["phone"] == NULL), kind="stable")
        language = arcs.pop("language")[order].astype(np.float64)
        silent = np.full(len(order), SILENCE, np.int32)
        numbers = {name: values[order].astype(np.int32) for name, values in arcs.items()}
        return cls(words, nodes, language=language, **{"left": silent, "right": silent, **numbers})

    @cached_property
    def first_arcs(self) -> np.ndarray:
        """Node n's phone arcs begin at entry 2n and its null links at entry 2n + 1."""
        kinds = 2 * self.source + (self.phone == NULL)
        return offsets_of(np.bincount(kinds, minlength=2 * self.nodes))

    @cached_property
    def depths(self) -> np.ndarray:
        """The longest chain of null links into each node."""
        null = self.phone == NULL
        source, target = self.source[null], self.target[null]
        depths = np.zeros(self.nodes, np.int32)
        while (depths[source] >= depths[target]).any():
            np.maximum.at(depths, target, depths[source] + 1)
        return depths


class GraphCompiler:
    """Turns networks of words into graphs of phones, with optional silence around every word."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        variants = [lexicon.pronunciations[word] for word in lexicon.words]
        spellings = [spelling for word in variants for spelling in word]
        self._variant_counts = np.array([len(word) for word in variants])
        self._first_variants = offsets_of(self._variant_counts)
        self._lengths = np.array([len(spelling) for spelling in spellings])
        self._first_phones = offsets_of(self._lengths)
        self._phones = np.array([lexicon.phone_numbers[p] for s in spellings for p in s])

    def transcript(self, words: Words, *, gaps: bool = False) -> Graph:
        """The graph for forced alignment: these words, in any of their pronunciations.

        With ``gaps``, each optional silence has a twin that costs ``UNTRANSCRIBED_COST``.
        """
        numbers = [*(self.lexicon.word_numbers[word] for word in words), NULL]
        states = np.arange(len(numbers))
        arcs = (states, states + 1, np.array(numbers), np.zeros(len(numbers)))
        return self.network(*arcs, gaps=gaps)

    def grammar(self, model: Automaton) -> Graph:
        """The graph for recognition."""
        states = np.arange(len(model.endings))
        sources, words = np.divmod(model.keys, model.words)
        # A null link leads in to the start state, and others back off and end the sentence.
        return self.network(
            np.r_[-1, sources, states[1:], states] + 1,
            np.r_[model.start, model.targets, model.backoff_targets[1:], 0 * states + len(states)]
            + 1,
            np.r_[NULL, words, np.full(2 * len(states) - 1, NULL)],
            np.r_[0, model.log_probabilities, model.backoffs[1:], model.endings],
        )

    def network(
        self,
        source: np.ndarray,
        target: np.ndarray,
        word: np.ndarray,
        language: np.ndarray,
        *,
        gaps: bool = False,
    ) -> Graph:
        """Spell out word arcs and null links that run from state 0 to the highest state."""
        # State s is node 2s before its optional silence, and node 2s + 1 after.
        states = target.max() + 1
        links, spoken = np.flatnonzero(word == NULL), np.flatnonzero(word != NULL)
        pauses = 2 * np.unique(np.append(target[spoken], 0))
        variant, arc = ranges(
            self._first_variants[word[spoken]], self._variant_counts[word[spoken]]
        )
        arc = spoken[arc]

        # Arcs that say the same thing into the same state share all but their first phone.
        tails, tail = np.unique(target[arc] * len(self._lengths) + variant, return_inverse=True)
        tail_end, tail_variant = np.divmod(tails, len(self._lengths))
        lengths = self._lengths[tail_variant] - 1
        later_phones, owner = ranges(self._first_phones[tail_variant] + 1, lengths)
        inner = 2 * states + np.arange(len(owner))
        first_inner = 2 * states + offsets_of(lengths)
        onward = np.where(inner + 1 == first_inner[owner + 1], 2 * tail_end[owner], inner + 1)
        entry = np.where(lengths > 0, first_inner[:-1], 2 * tail_end)
        final = 2 * states + len(inner)
        first_phones = self._phones[self._first_phones[variant]]

        groups: list[tuple] = [  # source, target, phone, word, language
            (2 * source[arc] + 1, entry[tail], first_phones, word[arc], language[arc]),
            (inner, onward, self._phones[later_phones], NULL, 0),
            (pauses, pauses + 1, SILENCE, NULL, 0),
            (pauses, pauses + 1, NULL, NULL, 0),
            (2 * source[links] + 1, 2 * target[links] + 1, NULL, NULL, language[links]),
            (np.array([2 * states - 1]), final, NULL, NULL, 0),
        ]
        if gaps:
            groups.append((pauses, pauses + 1, SILENCE, NULL, UNTRANSCRIBED_COST))
        table = np.empty((5, sum(len(group[0]) for group in groups)))
        for group, end in zip(groups, np.cumsum([len(g[0]) for g in groups]), strict=True):
            for column, values in zip(table, group, strict=True):
                column[end - len(group[0]) : end] = values
        names = ("source", "target", "phone", "word", "language")
        return Graph.of(self.lexicon.words, int(final) + 1, **dict(zip(names, table, strict=True)))


def with_contexts(graph: Graph, *, right: bool = True) -> Graph:
    """Copy each arc for every phone that can precede it and, with ``right``, that can follow.

    A node becomes one node per pair of phones that can meet there, so contexts cross word
    boundaries and null links alike. Silence lies beyond both ends of an utterance. Monophones
    use the left copies too: the decoder keeps one start time per arc, and this way each
    preceding phone keeps its own best boundary in the lattice.
    """
    null = graph.phone == NULL
    announced = graph.phone if right else np.where(null, NULL, SILENCE)
    before = _meeting_phones(graph, graph.source, graph.target, graph.phone, 0)
    after = _meeting_phones(graph, graph.target, graph.source, announced, graph.nodes - 1)
    lefts, rights = before.sum(axis=1), after.sum(axis=1)

    pair, arc = ranges(np.zeros(len(null), int), lefts[graph.source] * rights[graph.target])
    source, target, null = graph.source[arc], graph.target[arc], null[arc]
    nth_left, nth_right = np.divmod(pair, rights[target])
    left = before.nonzero()[1][offsets_of(lefts)[source] + nth_left]
    following = after.nonzero()[1][offsets_of(rights)[target] + nth_right]

    first_copy = 1 + offsets_of(lefts * rights)
    left_rank, right_rank = before.cumsum(axis=1) - 1, after.cumsum(axis=1) - 1

    def copy_of(node: np.ndarray, previous: np.ndarray, coming: np.ndarray) -> np.ndarray:
        return (
            first_copy[node] + left_rank[node, previous] * rights[node] + right_rank[node, coming]
        )

    # Null links join a new first and last node to the copies of the old ones.
    final = first_copy[-1]
    entries, exits = np.arange(1, first_copy[1]), np.arange(first_copy[-2], final)
    sources = copy_of(source, left, np.where(null, following, announced[arc]))
    targets = copy_of(target, np.where(null, left, graph.phone[arc]), following)

    def with_links(values: np.ndarray, fill: int) -> np.ndarray:
        return np.concatenate([values, np.full(len(entries) + len(exits), fill)])

    return Graph.of(
        graph.words,
        int(final) + 1,
        source=np.concatenate([sources, 0 * entries, exits]),
        target=np.concatenate([targets, entries, 0 * exits + final]),
        phone=with_links(graph.phone[arc], NULL),
        left=with_links(left, SILENCE),
        right=with_links(following, SILENCE),
        word=with_links(graph.word[arc], NULL),
        language=with_links(graph.language[arc], 0),
    )


def sharing_models(graph: Graph, arc_states: np.ndarray) -> Graph:
    """Let copies of a phone that tying has made alike be searched once.

    Arcs that differ only in where they lead become one arc, followed by null links. It keeps the
    first one's contexts, which select the same states.
    """
    spoken = np.flatnonzero(graph.phone != NULL)
    keys = np.column_stack([graph.source, graph.word, graph.language, arc_states])[spoken]
    _, first, group, size = np.unique(
        keys, axis=0, return_index=True, return_inverse=True, return_counts=True
    )
    # The new nodes go before the last one, which must stay last.
    joints = graph.nodes - 2 + (size > 1).cumsum()
    final = graph.nodes - 1 + np.count_nonzero(size > 1)
    target = np.where(graph.target == graph.nodes - 1, final, graph.target)
    merged = size[group] > 1
    onward = target[spoken[merged]]
    target[spoken[merged]] = joints[group[merged]]
    kept = np.sort(np.append(spoken[first], np.flatnonzero(graph.phone == NULL)))
    fills = {"phone": NULL, "left": SILENCE, "right": SILENCE, "word": NULL, "language": 0}
    labels = {n: np.append(getattr(graph, n)[kept], 0 * onward + v) for n, v in fills.items()}
    source = np.append(graph.source[kept], joints[group[merged]])
    return Graph.of(
        graph.words, int(final) + 1, source=source, target=np.append(target[kept], onward), **labels
    )


def _meeting_phones(
    graph: Graph, tail: np.ndarray, head: np.ndarray, phone: np.ndarray, boundary: int
) -> np.ndarray:
    """(nodes, phones): which phones can be the last one met on the way to each node."""
    null = phone == NULL
    met = np.zeros((graph.nodes, max(graph.phone.max(), SILENCE) + 1), bool)
    met[head[~null], phone[~null]] = met[boundary, SILENCE] = True
    tail, head = tail[null], head[null]
    while (news := met[tail] & ~met[head]).any():
        link, phones = news.nonzero()
        met[head[link], phones] = True
    return met

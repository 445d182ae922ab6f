"""Joining a lattice's phones into whole words, which is what other tools expect on a link."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from workbench.records.lattice import NULL, Lattice
from workbench.records.lexicon import SILENCE

Arcs = list[int]


def word_links(lattice: Lattice) -> list[Arcs]:
    """The arcs of each word or pause.

    Words that share phones each get a copy. Of paths that differ only in the times of a word's
    inner boundaries, the likeliest is kept.
    """
    sources, targets = lattice.source.tolist(), lattice.target.tolist()
    onward: defaultdict[int, Arcs] = defaultdict(list)
    beginnings: defaultdict[tuple[int, int], Arcs] = defaultdict(list)
    for arc in reversed(range(len(lattice))):
        # A pause or a null arc is inside a word if more of the word follows it.
        spoken = lattice.phone[arc] not in (NULL, SILENCE) or targets[arc] in onward
        if lattice.word[arc] == NULL and spoken and sources[arc] != 0:
            onward[sources[arc]].append(arc)
        else:
            beginnings[sources[arc], lattice.word[arc]].append(arc)
    boundaries = {len(lattice.times) - 1, *(node for node, _ in beginnings)}
    return [
        arcs
        for firsts in reversed(beginnings.values())
        for arcs in _best_paths(lattice, firsts, onward)
        if targets[arcs[-1]] in boundaries
    ]


def _best_paths(lattice: Lattice, firsts: Arcs, onward: Mapping[int, Arcs]) -> Iterator[Arcs]:
    """From these arcs to each node, one path for each string of phones and language score."""
    best: defaultdict[int, dict[tuple, Arcs]] = defaultdict(dict)
    waiting = set(firsts)
    while waiting:
        waiting.remove(arc := min(waiting))  # so every arc into a node is met before any out of it
        source, target = int(lattice.source[arc]), int(lattice.target[arc])
        for before in [[]] if arc in firsts else best[source].values():
            path = [*before, arc]
            key = (lattice.phone[path].tobytes(), round(lattice.language[path].sum(), 6))
            rival = best[target].setdefault(key, path)
            if lattice.acoustic[path].sum() > lattice.acoustic[rival].sum():
                best[target][key] = path
        waiting.update(onward.get(target, ()))
    return (path for paths in best.values() for path in paths.values())

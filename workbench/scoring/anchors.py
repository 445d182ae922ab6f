"""The places where a long recognised text agrees with its transcript."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence

RUN = 4
"""Words in a row that must agree."""
_MOST_REPEATS = 500  # a run that the transcript has more often tells little, and costs much


def anchors(heard: Sequence[str], transcript: Sequence[str]) -> dict[int, int]:
    """From where a shared run begins in ``heard`` to where it does in the transcript.

    They are the longest common subsequence of the runs, by Hunt and Szymanski's method, whose cost
    grows with the number of matches and not with the product of the lengths.
    """
    places = defaultdict(list)
    for place, run in enumerate(_runs(transcript)):
        places[run].append(place)
    ends: list[int] = []  # the earliest place at which a chain of each length can end
    chains: list[tuple] = [()]
    for position, run in enumerate(_runs(heard)):
        for place in reversed(places[run]) if len(places[run]) <= _MOST_REPEATS else ():
            length = bisect_left(ends, place)
            if ends[length : length + 1] != [place]:
                ends[length : length + 1] = [place]
                chains[length + 1 : length + 2] = [(position, place, chains[length])]
    found, chain = {}, chains[-1]
    while chain:
        position, found[position], chain = chain
    return dict(reversed(found.items()))


def _runs(words: Sequence[str]) -> Iterator[tuple[str, ...]]:
    return (tuple(words[first : first + RUN]) for first in range(len(words) - RUN + 1))

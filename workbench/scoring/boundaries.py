"""How near an alignment's phone boundaries are to a reference's."""

from collections.abc import Sequence

from workbench.records.hypothesis import Interval
from workbench.scoring.edits import align_words

TOLERANCES_MS = (10, 20, 50)


def boundary_errors(
    reference: Sequence[Interval], aligned: Sequence[Interval]
) -> tuple[list[float], int]:
    """Each boundary's lateness in milliseconds, and the number of phones that were compared.

    The phones are paired by the cheapest edits, and those of the same label are compared at both
    ends. A boundary that two of them share counts once.
    """
    said, heard = iter(reference), iter(aligned)
    times, compared = set(), 0
    for first, second in align_words([p.label for p in reference], [p.label for p in aligned]):
        truth, found = first is not None and next(said), second is not None and next(heard)
        if truth and found and first == second:
            times |= {(round(a, 6), round(b, 6)) for a, b in zip(truth[1:], found[1:], strict=True)}
            compared += 1
    return [round(1000 * (ours - theirs), 3) for theirs, ours in sorted(times)], compared

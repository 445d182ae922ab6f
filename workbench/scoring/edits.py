"""The cheapest edits that turn one string of tokens into another, as NIST's sclite finds them."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from workbench.errors import InputError
from workbench.jit import jit

SUBSTITUTION_COST = 4
GAP_COST = 3
"""Of an insertion or a deletion."""

_MOST_PAIRS = 10**9  # aligning takes a byte for each pair of words

_SUBSTITUTE, _DELETE, _INSERT, _MATCH = range(4)


def equivalence(groups: Iterable[Iterable[str]]) -> dict[str, str]:
    """Map each word to the first in order of those it counts as. Groups that overlap merge.

    >>> equivalence([["OH", "O"]])
    {'O': 'O', 'OH': 'O'}
    """
    same: dict[str, str] = {}
    for group in groups:
        words = set(group)
        heads = {same[word] for word in words & same.keys()}
        words |= {word for word, head in same.items() if head in heads}
        same |= {word: min(words) for word in sorted(words)}
    return same


def align_words(
    reference: Sequence[str], hypothesis: Sequence[str], same: Mapping[str, str] | None = None
) -> list[tuple[str | None, str | None]]:
    """Align two word strings by the cheapest edits, with sclite's costs and ties.

    Parameters
    ----------
    reference, hypothesis : sequence of str
    same : mapping of str to str, optional
        Words that it maps together count as equal.

    Returns
    -------
    list of tuple
        Pairs of a reference word and a hypothesis word as given, with None opposite a gap.

    Examples
    --------
    >>> align_words(["A", "B"], ["B", "C"])
    [('A', None), ('B', 'B'), (None, 'C')]
    """
    tokens, ends = _numbered([reference, hypothesis], same)
    said, heard = iter(reference), iter(hypothesis)
    return [
        (None if edit == _INSERT else next(said), None if edit == _DELETE else next(heard))
        for edit in _edits(tokens[: ends[0]], tokens[ends[0] :]).tolist()
    ]


def count_errors(
    reference: Sequence[str],
    hypotheses: Sequence[Sequence[str]],
    same: Mapping[str, str] | None = None,
) -> np.ndarray:
    """Count the word errors of several hypotheses against one reference.

    Parameters
    ----------
    reference : sequence of str
    hypotheses : sequence of sequence of str
    same : mapping of str to str, optional
        Words that it maps together count as equal.

    Returns
    -------
    ndarray of int, shape (hypotheses, 3)
        Substitutions, deletions and insertions.

    Examples
    --------
    >>> count_errors(["A", "B"], [["A"], ["A", "C", "D"]]).tolist()
    [[0, 1, 0], [1, 0, 1]]
    """
    return _count(*_numbered([reference, *hypotheses], same))


def _numbered(
    strings: Sequence[Sequence[str]], same: Mapping[str, str] | None
) -> tuple[np.ndarray, np.ndarray]:
    """The tokens of a reference, then of its hypotheses, as numbers, and where each ends."""
    reference, longest = strings[0], max(map(len, strings[1:]), default=0)
    if len(reference) * longest > _MOST_PAIRS:
        raise InputError(
            f"The utterance that begins '{' '.join(reference[:5])}' is too long to score:"
            f" {len(reference):,} words against {longest:,}. Cut it into parts of under 30,000."
        )
    same = same or {}
    tokens = [token for string in strings for token in string]
    classes: dict[str, int] = {}
    number = {t: classes.setdefault(same.get(t, t), len(classes)) for t in set(tokens)}
    numbers = np.fromiter(map(number.__getitem__, tokens), np.int64, len(tokens))
    return numbers, np.fromiter(map(len, strings), np.int64, len(strings)).cumsum()


@jit
def _count(tokens: np.ndarray, ends: np.ndarray) -> np.ndarray:
    counts = np.zeros((len(ends) - 1, 3), np.int64)
    for row in range(len(counts)):
        for edit in _edits(tokens[: ends[0]], tokens[ends[row] : ends[row + 1]]):
            if edit != _MATCH:
                counts[row, edit] += 1
    return counts


@jit
def _edits(reference: np.ndarray, hypothesis: np.ndarray) -> np.ndarray:
    """The edits in order. The order of the comparisons is sclite's rule for ties."""
    rows, columns = len(reference), len(hypothesis)
    last_edit = np.empty((rows + 1, columns + 1), np.int8)
    last_edit[:, 0] = _DELETE
    last_edit[0, :] = _INSERT
    costs = np.arange(columns + 1) * GAP_COST
    for i in range(1, rows + 1):
        diagonal, costs[0] = costs[0], i * GAP_COST
        for j in range(1, columns + 1):
            if reference[i - 1] == hypothesis[j - 1]:
                cost, edit = diagonal, _MATCH
            else:
                cost, edit = diagonal + SUBSTITUTION_COST, _SUBSTITUTE
            if costs[j - 1] + GAP_COST < cost:
                cost, edit = costs[j - 1] + GAP_COST, _INSERT
            if costs[j] + GAP_COST < cost:
                cost, edit = costs[j] + GAP_COST, _DELETE
            diagonal, costs[j], last_edit[i, j] = costs[j], cost, edit

    edits = np.empty(rows + columns, np.int8)
    i, j, first = rows, columns, len(edits)
    while i or j:
        first -= 1
        edits[first] = last_edit[i, j]
        i -= edits[first] != _INSERT
        j -= edits[first] != _DELETE
    return edits[first:]

"""Adding up a hypothesis's scores, and fitting their weights on held-out speakers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
lazy from scipy.optimize import minimize

from workbench.arrays import offsets_of, ranges
from workbench.records.hypothesis import Hypothesis
from workbench.records.lattice import NULL, Lattice
from workbench.search.decoder import Weights
from workbench.segmental.lattice_errors import LatticeErrors, minimise_by_sampling

Column = np.ndarray | dict[tuple[int, float], np.ndarray]
"""A score for each row. The classifiers' comes in variants, by duration power and skip cost."""
Errors = np.ndarray | LatticeErrors
"""The word errors of each hypothesis of some lists, or what counts them for lattices."""

TYPICAL_FRAMES = 10
_FIRST_PASS_SPREADS = {"acoustic_scale": 0.03, "word_penalty": 3.0}
_LOWEST = {"acoustic_scale": 1e-3, "word_penalty": -np.inf}  # any other weight's is 0
_POWER_HANDICAP = 3.0  # expected errors; weighting by duration seldom wins on new speakers


class Prior(NamedTuple):
    """What is believed of a scorer's weight before tuning."""

    start: float
    spread: float | None
    """How far it may stray for the price of one expected error. None goes by the scores' size."""
    acoustic_share: float = 0.7
    """How much of its own scale the HMM's score starts with, beside this scorer."""


@dataclass(frozen=True)
class Combination:
    """The language score plus each other score times its weight.

    Attributes
    ----------
    weights : dict
        ``acoustic_scale``, ``word_penalty``, and ``NAME_weight`` for each scorer.
    duration_power : int
        k, in the classifiers' score ``sum(frames ** k * log posterior)``.
    skip_cost : float
        What a phone pays if first-pass segmentation leaves it no segment.
    """

    weights: dict[str, float]
    duration_power: int = 0
    skip_cost: float = 0.0

    def with_weights(self, **weights: float) -> Combination:
        return replace(self, weights=self.weights | weights)


@dataclass(frozen=True, eq=False)
class Scores:
    """Every score of some hypotheses, or of a lattice's arcs, before weighting.

    Attributes
    ----------
    language : ndarray, shape (rows,)
        Natural log probabilities.
    columns : dict
        Each other score, shape (rows,), by the name of its weight.
    offsets : ndarray, shape (utterances + 1,)
        Where each utterance's rows begin.
    """

    language: np.ndarray
    columns: dict[str, Column]
    offsets: np.ndarray

    @classmethod
    def of_lists(cls, lists: Sequence[Sequence[Hypothesis]]) -> Scores:
        """What the first pass knows."""
        rows = [(h.language, h.acoustic, len(h.words)) for entries in lists for h in entries]
        language, acoustic, words = np.transpose(rows)
        offsets = offsets_of(np.array([len(entries) for entries in lists]))
        return cls(language, {"acoustic_scale": acoustic, "word_penalty": words}, offsets)

    @classmethod
    def of_lattices(cls, lattices: Sequence[Lattice]) -> Scores:
        """The same, for each arc."""
        word, acoustic, language = (
            np.concatenate([getattr(lattice, field) for lattice in lattices])
            for field in ("word", "acoustic", "language")
        )
        offsets = offsets_of(np.array([len(lattice) for lattice in lattices]))
        return cls(language, {"acoustic_scale": acoustic, "word_penalty": word != NULL}, offsets)

    def with_columns(self, columns: Mapping[str, Column]) -> Scores:
        return replace(self, columns={**self.columns, **columns})

    def column(self, name: str, combination: Combination) -> np.ndarray:
        column = self.columns[name]
        if isinstance(column, dict):
            return column[combination.duration_power, combination.skip_cost]
        return column

    def totals(self, combination: Combination) -> np.ndarray:
        """The weighted sums, shape (rows,)."""
        weighted = (w * self.column(n, combination) for n, w in combination.weights.items() if w)
        return sum(weighted, self.language)

    def by_utterance(self, combination: Combination) -> list[np.ndarray]:
        return np.split(self.totals(combination), self.offsets[1:-1])

    def winners(self, combination: Combination) -> np.ndarray:
        """The row of each utterance's best hypothesis. A tie goes to the earlier in the list."""
        totals, firsts = self.totals(combination), self.offsets[:-1]
        best = np.maximum.reduceat(totals, firsts).repeat(np.diff(self.offsets))
        ties = np.flatnonzero(totals == best)
        return ties[ties.searchsorted(firsts)]

    def take(self, utterances: np.ndarray, most: int | None = None) -> tuple[Scores, np.ndarray]:
        """These utterances' lists, cut to ``most`` entries, and the rows that they were."""
        sizes = np.diff(self.offsets)[utterances].clip(max=most)
        rows = ranges(self.offsets[utterances], sizes)[0]
        columns = {
            name: {v: c[rows] for v, c in column.items()}
            if isinstance(column, dict)
            else column[rows]
            for name, column in self.columns.items()
        }
        return Scores(self.language[rows], columns, offsets_of(sizes)), rows


def fit_first_pass(scores: Scores, errors: Errors, usual_scale: float) -> Weights:
    """The acoustic scale and word penalty with the fewest expected errors."""
    start = Combination(Weights(usual_scale, -3.0)._asdict())
    return Weights(**_fit(scores, errors, start, _FIRST_PASS_SPREADS, 1.0)[1].weights)


def starting_points(
    scores: Scores, priors: Mapping[str, Prior], first_pass: Weights, fixed: Mapping[str, float]
) -> list[Combination]:
    """Untuned combinations, one for each way of summing the classifiers' scores.

    Fitting is pulled toward these, and the first is used where there is nothing to fit on.
    """
    weights = first_pass._asdict() | {name: prior.start for name, prior in priors.items()}
    weights["acoustic_scale"] *= min(prior.acoustic_share for prior in priors.values())
    settled = {name: value for name, value in fixed.items() if name != "duration_power"}
    variants = [column for column in scores.columns.values() if isinstance(column, dict)]
    return [
        Combination(_per_frame(weights, scores, power) | settled, power, skip_cost)
        for power, skip_cost in variants[0]
        if fixed.get("duration_power", power) == power
    ]


def fit_combination(
    scores: Scores,
    errors: Errors,
    priors: Mapping[str, Prior],
    first_pass: Weights,
    fixed: Mapping[str, float],
) -> Combination:
    """Minimise the errors, plus a penalty for leaving the starting point.

    A list's errors are the expected ones, which are smooth, so that a few hundred words place the
    weights far more steadily than counting would. A hybrid that still loses to the first pass
    becomes the first pass.

    Parameters
    ----------
    scores : Scores
        Of N-best lists or of lattices.
    errors : ndarray of shape (rows,), or LatticeErrors
        The word errors of each hypothesis, or what counts those of the lattices' best paths.
    priors : mapping
        Each scorer's, by the name of its weight.
    first_pass : Weights
        As tuned for the first pass alone.
    fixed : mapping
        The weights that are not tuned, and perhaps ``duration_power``.
    """
    # The hybrid starts near its best, and has more weights for a small dev set to mislead.
    regularisation = 1.0 if "acoustic_scale" in fixed else 2.0
    spreads = _FIRST_PASS_SPREADS | {name: prior.spread for name, prior in priors.items()}
    free = {name: spread for name, spread in spreads.items() if name not in fixed}
    starts = starting_points(scores, priors, first_pass, fixed)
    fitted = [_fit(scores, errors, start, free, regularisation) for start in starts]
    tuned = min(fitted, key=lambda pair: pair[0] + _POWER_HANDICAP * pair[1].duration_power)[1]
    alone = Combination(first_pass._asdict())
    loses = _count(scores, errors, tuned) > _count(scores, errors, alone)
    if loses and not any(fixed.values()) and "acoustic_scale" not in fixed:
        return tuned.with_weights(**dict.fromkeys(tuned.weights, 0.0) | alone.weights)
    return tuned


def _count(scores: Scores, errors: Errors, combination: Combination) -> int:
    if isinstance(errors, LatticeErrors):
        return errors(scores.totals(combination))
    return errors[scores.winners(combination)].sum()


def _per_frame(values: Mapping[str, float], scores: Scores, power: int) -> dict[str, float]:
    """A score that is multiplied by frame counts needs a smaller weight."""
    return {
        name: value / TYPICAL_FRAMES ** (power * isinstance(scores.columns[name], dict))
        for name, value in values.items()
    }


def _fit(
    scores: Scores,
    errors: Errors,
    start: Combination,
    spreads: Mapping[str, float | None],
    regularisation: float,
) -> tuple[float, Combination]:
    """Tune the weights that have a spread. Returns the loss too."""
    names, base = list(spreads), scores.totals(start)
    table = np.reshape([scores.column(name, start) for name in names], (len(names), len(base)))
    if not isinstance(errors, LatticeErrors):
        table = table - table[:, scores.offsets[:-1]].repeat(np.diff(scores.offsets), 1)
    rows = zip(names, table, strict=True)
    known = {n: (spreads[n] or 1 / (row.std() or 1)) / regularisation for n, row in rows}
    units = np.array(list(_per_frame(known, scores, start.duration_power).values()))
    table, origin = units[:, None] * table, np.array([start.weights[name] for name in names])
    lowest = (np.array([_LOWEST.get(name, 0.0) for name in names]) - origin) / units
    if isinstance(errors, LatticeErrors):
        moves, loss = minimise_by_sampling(lambda m: errors(base + m @ table) + m @ m, lowest)
    else:
        moves, loss = _minimise_expected_errors(base, table, scores.offsets, errors, lowest)
    weights = (origin + units * moves).round(5).tolist()
    return loss, start.with_weights(**dict(zip(names, weights, strict=True)))


def _minimise_expected_errors(
    base: np.ndarray, table: np.ndarray, offsets: np.ndarray, errors: np.ndarray, lowest: np.ndarray
) -> tuple[np.ndarray, float]:
    """Of lists that score ``base + moves @ table``, plus the moves' squares."""
    firsts, sizes = offsets[:-1], np.diff(offsets)

    def loss(moves: np.ndarray) -> tuple[float, np.ndarray]:
        totals = base + moves @ table
        shares = np.exp(totals - np.maximum.reduceat(totals, firsts).repeat(sizes))
        shares /= np.add.reduceat(shares, firsts).repeat(sizes)
        expected = np.add.reduceat(shares * errors, firsts)
        slopes = table @ (shares * (errors - expected.repeat(sizes)))
        return expected.sum() + moves @ moves, slopes + 2 * moves

    moves = np.zeros(len(table))
    if len(table):
        moves = minimize(loss, moves, jac=True, bounds=[(low, None) for low in lowest]).x
    return moves, loss(moves)[0]

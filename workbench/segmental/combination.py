"""Adding up a hypothesis's scores, and fitting their weights on held-out speakers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.arrays import offsets_of, ranges
from workbench.records.hypothesis import Hypothesis
from workbench.search.decoder import Weights

# A weight may stray this far from its starting value for the price of one expected error.
_LEEWAY = {
    "acoustic_scale": 0.03,
    "word_penalty": 3.0,
    "classifier_weight": 0.5,
    "mlp_weight": 0.05,
    "duration_weight": 0.4,
    "word_class_weight": 0.2,
}
_TYPICAL_FRAMES = 10
_POWER_HANDICAP = 3.0  # expected errors; weighting by duration seldom wins on new speakers
SKIP_COSTS = (2.0, 5.0, 10.0)
"""What a phone left with no first-pass segment may pay."""


@dataclass(frozen=True)
class Combination:
    """The language score plus each other score times its weight."""

    weights: dict[str, float]
    """By the name of the parameter that sets each."""
    duration_power: int = 0
    """k, in the classifiers' score ``sum(frames ** k * log posterior)``."""
    skip_cost: float = 0.0

    @property
    def first_pass_weights(self) -> Weights:
        return Weights(self.weights["acoustic_scale"], self.weights["word_penalty"])

    def with_weights(self, **weights: float) -> "Combination":
        return replace(self, weights=self.weights | weights)


@dataclass(frozen=True, eq=False)
class Scores:
    """Every score of some hypotheses, or of a lattice's arcs, before weighting."""

    language: np.ndarray
    columns: dict[str, np.ndarray]
    """By the name of the weight."""
    classifier: dict[tuple[int, float], np.ndarray]
    """By duration power and skip cost."""
    offsets: np.ndarray
    """Where each utterance's rows begin."""

    @classmethod
    def of_lists(cls, lists: Sequence[Sequence[Hypothesis]]) -> "Scores":
        """What the first pass knows."""
        rows = [(h.language, h.acoustic, len(h.words)) for entries in lists for h in entries]
        language, acoustic, words = np.transpose(rows)
        columns = {"acoustic_scale": acoustic, "word_penalty": words}
        return cls(language, columns, {}, offsets_of(np.array([len(own) for own in lists])))

    def column(self, name: str, combination: Combination) -> np.ndarray:
        if name == "classifier_weight":
            return self.classifier[combination.duration_power, combination.skip_cost]
        return self.columns[name]

    def totals(self, combination: Combination) -> np.ndarray:
        weighted = (w * self.column(n, combination) for n, w in combination.weights.items() if w)
        return sum(weighted, self.language)

    def winners(self, combination: Combination) -> np.ndarray:
        """The row of each utterance's best hypothesis. A tie goes to the earlier in the list."""
        totals, firsts = self.totals(combination), self.offsets[:-1]
        best = np.maximum.reduceat(totals, firsts).repeat(np.diff(self.offsets))
        ties = np.flatnonzero(totals == best)
        return ties[ties.searchsorted(firsts)]

    def take(self, utterances: np.ndarray, most: int | None = None) -> tuple["Scores", np.ndarray]:
        """These utterances' lists, cut to ``most`` entries, and the rows that they were."""
        sizes = np.diff(self.offsets)[utterances].clip(max=most)
        rows = ranges(self.offsets[utterances], sizes)[0]
        columns = {name: column[rows] for name, column in self.columns.items()}
        classifier = {variant: column[rows] for variant, column in self.classifier.items()}
        return Scores(self.language[rows], columns, classifier, offsets_of(sizes)), rows


def starting_points(
    scores: Scores, first_pass: Weights, fixed: Mapping[str, float]
) -> list[Combination]:
    """Untuned combinations, one for each way of summing the classifiers' scores.

    Fitting is pulled toward these, and the first is used where there is nothing to fit on.
    """
    weights = first_pass._asdict()
    scale = first_pass.acoustic_scale
    others = {"mlp_weight": 0.8 * scale, "duration_weight": 0.9, "word_class_weight": 0.5}
    weights |= {name: weight for name, weight in others.items() if name in scores.columns}
    weights["acoustic_scale"] *= 0.6 if "mlp_weight" in weights else 0.7
    settled = {name: value for name, value in fixed.items() if name in _LEEWAY}
    return [
        Combination(
            {**weights, "classifier_weight": 0.8 / _TYPICAL_FRAMES**power, **settled}, power, skip
        )
        for power, skip in scores.classifier
        if fixed.get("duration_power", power) == power
    ]


def fit_weights(
    scores: Scores,
    errors: np.ndarray,
    starts: Sequence[Combination],
    fixed: Mapping[str, float],
    leeway: float = 1.0,
) -> Combination:
    """Minimise the lists' expected errors, plus a penalty for leaving the starting point.

    Expected errors are smooth, so a few hundred words place the weights far more steadily than
    counting errors would. The starting point that ends best wins. ``leeway`` scales how far
    the weights may stray.
    """
    fitted = [_fit(scores, errors, start, fixed, leeway) for start in starts]
    return min(fitted, key=lambda pair: pair[0] + _POWER_HANDICAP * pair[1].duration_power)[1]


def _fit(
    scores: Scores,
    errors: np.ndarray,
    start: Combination,
    fixed: Mapping[str, float],
    leeway: float,
) -> tuple[float, Combination]:
    from scipy.optimize import minimize

    names = [name for name in start.weights if name not in fixed]
    firsts, sizes = scores.offsets[:-1], np.diff(scores.offsets)
    units = leeway * np.array([_LEEWAY[name] for name in names])
    units[[name == "classifier_weight" for name in names]] /= _TYPICAL_FRAMES**start.duration_power
    table = np.reshape([scores.column(name, start) for name in names], (len(names), len(errors)))
    table, base = units[:, None] * (table - table[:, firsts].repeat(sizes, 1)), scores.totals(start)

    def loss(moves: np.ndarray) -> tuple[float, np.ndarray]:
        totals = base + moves @ table
        shares = np.exp(totals - np.maximum.reduceat(totals, firsts).repeat(sizes))
        shares /= np.add.reduceat(shares, firsts).repeat(sizes)
        expected = np.add.reduceat(shares * errors, firsts)
        slopes = table @ (shares * (errors - expected.repeat(sizes)))
        return expected.sum() + moves @ moves, slopes + 2 * moves

    origin = np.array([start.weights[name] for name in names])
    if not names:
        return loss(origin)[0], start
    lowest = [
        None if name == "word_penalty" else (1e-3 * (name == "acoustic_scale") - weight) / unit
        for name, weight, unit in zip(names, origin, units, strict=True)
    ]
    found = minimize(loss, 0 * origin, jac=True, bounds=[(low, None) for low in lowest])
    weights = (origin + units * found.x).round(5).tolist()
    return found.fun, start.with_weights(**dict(zip(names, weights, strict=True)))

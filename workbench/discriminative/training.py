"""The passes of discriminative training, and how the dev set steers them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from workbench.discriminative.baum_welch import candidates
from workbench.discriminative.lattices import Batch, Statistics, collect
from workbench.discriminative.mce import Loss, Model
from workbench.discriminative.strings import Strings
from workbench.progress import in_turn
from workbench.scoring.wer import Score
from workbench.search.decoder import Weights

_LEAST_GAIN = 0.002  # MCE stops once a pass changes the loss by a smaller share than this


class Criterion(Protocol):
    """A way of training. ``propose`` goes on from the model that was last measured."""

    def measure(self, model: Model) -> dict[str, float]:
        """The model's objectives on the training set."""

    def propose(self) -> dict[str, Model]:
        """The candidates for the next model, by name. There are none once training has ended."""

    def allows(self, name: str, number: int) -> bool:
        """Whether this candidate may win this pass."""


@dataclass(eq=False)
class LatticeCriterion:
    """MMI, MPE, MPFE, or MMI and MPE in turn."""

    batches: Sequence[Batch]
    criterion: str
    scale: float
    boost: float
    e: float
    tau: float
    _model: Model = field(init=False)
    _statistics: Statistics = field(init=False)

    @property
    def _accuracy(self) -> str:
        return "mpfe" if self.criterion == "mpfe" else "mpe"

    def measure(self, model: Model) -> dict[str, float]:
        self._model = model
        self._statistics = collect(model, self.batches, [self._accuracy], self.scale, self.boost)
        return self._statistics.objectives

    def propose(self) -> dict[str, Model]:
        updates = candidates(self._model.scorer, self._statistics, self._accuracy, self.e, self.tau)
        return {name: replace(self._model, scorer=mixtures) for name, mixtures in updates.items()}

    def allows(self, name: str, number: int) -> bool:
        turns = ("mmi", "mpe") if self.criterion == "alternating" else (self.criterion,)
        return name.partition("+")[0] == turns[number % len(turns)]


@dataclass(eq=False)
class ErrorCriterion:
    """MCE. Each pass has one candidate, the optimiser's next model."""

    groups: Sequence[Strings]
    loss: Loss
    models: Iterator[Model]
    _losses: list[float] = field(default_factory=lambda: [0.0])

    def measure(self, model: Model) -> dict[str, float]:
        d, wrong = self.loss.survey(model, self.groups)
        self._losses.append(self.loss.of(d).sum())
        return {"mce": self._losses[-1], "wrong": wrong}

    def propose(self) -> dict[str, Model]:
        before, now = self._losses[-2:]
        return {"mce": next(self.models)} if abs(before - now) > _LEAST_GAIN * now else {}

    def allows(self, name: str, number: int) -> bool:
        return True


@dataclass(frozen=True, eq=False)
class Trial:
    """The dev set as one model recognises it. Rescoring its lists judges the next models."""

    score: Score
    strings: Strings
    errors: np.ndarray
    words: np.ndarray
    """With ``errors``, a count for each string."""
    weights: Weights

    def expected_errors(self, model: Model) -> float:
        """Far steadier than a count of errors on a small dev set."""
        scale, penalty = self.weights
        scores = scale * self.strings.align(model)[0] + self.strings.language + penalty * self.words
        return float(self.strings.softmax(scores)[0] @ self.errors)


@dataclass(frozen=True, eq=False)
class Pass:
    """One model on the way. The first is the starting model."""

    name: str
    objectives: dict[str, float]
    dev: Score
    expected_errors: float
    candidates: dict[str, float]
    """The expected dev errors of each candidate of the pass that gave this model."""


@dataclass(frozen=True, eq=False)
class Training:
    passes: list[Pass]
    kept: int
    """The number of the pass that gave ``model``."""
    model: Model

    @property
    def choices(self) -> list[str]:
        """The candidates that lead to ``model``."""
        return [pass_.name for pass_ in self.passes[1 : self.kept + 1]]


def train(
    start: Model, criterion: Criterion, try_on_dev: Callable[[Model], Trial], most: int
) -> Training:
    """Each pass's best candidate seeds the next. What is kept is never worse on dev than start."""
    passes: list[Pass] = []
    expected: dict[str, float] = {}
    name, model, kept, best = "ml", start, 0, start
    for number in in_turn(range(most + 1)):
        trial = try_on_dev(model)
        this = Pass(
            name, criterion.measure(model), trial.score, trial.expected_errors(model), expected
        )
        passes.append(this)
        no_worse = this.dev.errors <= passes[0].dev.errors
        if no_worse and this.expected_errors < passes[kept].expected_errors:
            kept, best = number, model
        if number == most or not (offered := criterion.propose()):
            break
        expected = {label: trial.expected_errors(candidate) for label, candidate in offered.items()}
        allowed = [label for label in expected if criterion.allows(label, number)]
        name = min(allowed, key=expected.__getitem__)
        model = offered[name]
    return Training(passes, kept, best)


def replay(model: Model, criterion: Criterion, choices: Sequence[str]) -> Model:
    """Make the same choices on other training data, which may hold the dev set."""
    for name in in_turn(choices):
        criterion.measure(model)
        model = criterion.propose().get(name, model)
    return model

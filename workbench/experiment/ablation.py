"""What each scorer is worth: added alone to the first pass, and left out of the hybrid."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from workbench.experiment.evaluation import pooled
from workbench.experiment.experiment import Experiment
from workbench.scoring.wer import Score

FIRST_PASS, ALL = "first pass", "all scorers"


@dataclass(frozen=True, eq=False)
class Row:
    """One system's test errors at each seed, and the row that it is compared with."""

    name: str
    against: str | None
    scores: Sequence[Score]

    @property
    def score(self) -> Score:
        """Each speaker's errors over all the seeds, so that repeats add no speakers to a test."""
        return pooled(self.scores)


def ablate(experiment: Experiment, seeds: int) -> list[Row]:
    """Every row's weights are tuned afresh. Seeds count up from the experiment's own."""
    scorers = _scorers(experiment)
    systems: dict[str, tuple[str | None, str, dict[str, Any]]] = {FIRST_PASS: (None, "hmm", {})}
    if len(scorers) > 1:
        systems |= {f"with {n}": (FIRST_PASS, "hybrid", _only({n}, scorers)) for n in scorers}
    systems[ALL] = FIRST_PASS, "hybrid", {}
    if len(scorers) > 1:
        others = {name: _only(scorers.keys() - {name}, scorers) for name in scorers}
        systems |= {f"without {name}": (ALL, "hybrid", others[name]) for name in scorers}

    scores: dict[str, list[Score]] = {name: [] for name in systems}
    for repeat in range(seeds):  # Seed by seed, so that its models stay in memory.
        seeded = experiment.replace(seed=experiment.parameters.seed + repeat)
        for name, (_, system, changes) in systems.items():
            scores[name].append(seeded.replace(**changes).score(system))
    return [Row(name, against, scores[name]) for name, (against, _, _) in systems.items()]


def _scorers(experiment: Experiment) -> dict[str, Any]:
    """Those in use by name, each with its entry in ``scorers``, or None if it is the package's."""
    settings = experiment.parameters
    *names, classifiers = (s.name for s in experiment.second_pass.scorers("test"))
    first_own = len(names) - len(settings.scorers)
    ours = [classifiers] * (settings.classifier_weight != 0) + names[:first_own]
    return dict.fromkeys(ours) | dict(zip(names[first_own:], settings.scorers, strict=True))


def _only(kept: set[str], scorers: dict[str, Any]) -> dict[str, Any]:
    """The settings that turn the other scorers off."""
    off = {f"{name}_weight": 0 for name, own in scorers.items() if not own and name not in kept}
    return off | {"scorers": [own for name, own in scorers.items() if own and name in kept]}

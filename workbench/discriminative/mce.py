"""String-level minimum classification error, by online descent (GPD) or by Quickprop."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
lazy from scipy.special import expit

from workbench.discriminative.baum_welch import standardised
from workbench.discriminative.strings import Strings
from workbench.hmm.mixtures import Mixtures
from workbench.hmm.model import AcousticModel, Tying
from workbench.parallel import parallel_map
from workbench.records.frames import Frames
from workbench.records.hypothesis import Hypothesis
from workbench.records.lattice import Lattice
from workbench.records.lexicon import SILENCE
from workbench.records.ngram import NGram
from workbench.search.decoder import Weights
from workbench.search.paths import n_best

Model = AcousticModel[Mixtures]

_RIVALS = 20
_GROUP = 16  # GPD steps after this many utterances
_GPD_RATE = 0.02
_RATE_DECAY = 0.25  # GPD's rate is divided by 1 plus this much for each pass
_GROWTH = 1.75  # Quickprop's limit on a step, as a multiple of the last
_LONGEST = 0.3  # and on any step, in deviations or log units


def competitors(reference: Hypothesis, lattice: Lattice, language: NGram) -> list[Hypothesis]:
    """The reference, then its best rivals. A string that sounds the same is no rival."""

    def differs(other: Hypothesis) -> bool:
        sounds = [path.phones[path.phones != SILENCE] for path in (reference, other)]
        return other.words != reference.words and not np.array_equal(*sounds)

    strings = n_best(lattice, Weights().of_arcs(lattice), _RIVALS + 1)
    rivals = [string for string in strings if len(string.segments) and differs(string)]
    return [replace(reference, language=language.score(reference.words)), *rivals[:_RIVALS]]


def grouped(
    tying: Tying, frames: Frames, lists: Sequence[list[Hypothesis]], seed: int
) -> list[Strings]:
    """The utterances that have a rival, in small random groups."""
    order = np.random.default_rng(seed).permutation(len(lists))
    with_rivals = [i for i in order.tolist() if len(lists[i]) > 1]
    groups = [with_rivals[first : first + _GROUP] for first in range(0, len(with_rivals), _GROUP)]
    return [Strings(tying, frames.take(group), [lists[i] for i in group]) for group in groups]


@dataclass(frozen=True)
class Loss:
    """The minimum classification error (MCE) loss: a smoothed count of wrong strings.

    It is the sum over utterances of ``sigmoid(alpha * d)``, where ``d`` is a soft maximum of the
    rivals' log scores less the reference's.

    Parameters
    ----------
    scale : float
        Multiplies the acoustic log likelihoods.
    alpha : float
        The sigmoid's steepness, per unit of log score.
    eta : float
        The soft maximum's sharpness. When it is large, only the best rival counts.
    """

    scale: float
    alpha: float
    eta: float

    def measure(self, strings: Strings, acoustic: np.ndarray) -> tuple[np.ndarray, ...]:
        """For each list, ``d`` and whether a rival wins; for each string, its slope in the loss."""
        scores, references = self.scale * acoustic + strings.language, strings.firsts
        rivals = scores - scores[references].repeat(strings.sizes)
        rivals[references] = -np.inf
        shares, log_totals = strings.softmax(self.eta * rivals)
        d = (log_totals - np.log(strings.sizes - 1)) / self.eta
        shares[references] = -1
        steepness = 4 * self.of(d) * (1 - self.of(d))
        wrong = np.maximum.reduceat(rivals, references) > 0
        return d, wrong, shares * steepness.repeat(strings.sizes)

    def survey(self, model: Model, groups: Sequence[Strings]) -> tuple[np.ndarray, int]:
        """Every utterance's ``d``, and the number that a rival wins."""
        measured = parallel_map(lambda group: self.measure(group, group.align(model)[0]), groups)
        measures = np.concatenate([[], *(d for d, _, _ in measured)])
        return measures, sum(wrong.sum() for _, wrong, _ in measured)

    def of(self, d: np.ndarray) -> np.ndarray:
        return expit(self.alpha * d)

    def gradient(self, model: Model, strings: Strings) -> np.ndarray:
        """The loss's slopes in the parameters that ``moved`` changes, over ``alpha * scale / 4``.

        Leaving that factor out lets one step size suit every alpha and scale.
        """
        acoustic, bounds = strings.align(model)
        mixtures, weights = model.scorer, self.measure(strings, acoustic)[2]
        count, first, second = standardised(mixtures, strings.accumulate(mixtures, bounds, weights))
        in_state = np.add.reduceat(count, mixtures.offsets[:-1])[mixtures.owners]
        return np.hstack(
            [count - mixtures.weights[:, None] * in_state, first, (second - count) / 2]
        )


def moved(model: Model, step: np.ndarray) -> Model:
    """Add to the weights' logits, the means in deviations, and the log variances."""
    mixtures, (shifts, widenings) = model.scorer, np.split(step[:, 1:], 2, axis=1)
    weights = mixtures.weights * np.exp(step[:, 0])
    mixtures = replace(
        mixtures,
        weights=mixtures.normalised(weights),
        means=mixtures.means + shifts * np.sqrt(mixtures.variances),
        variances=np.maximum(mixtures.variances * np.exp(widenings), mixtures.variance_floor),
    )
    return replace(model, scorer=mixtures)


def gpd(
    model: Model, groups: Sequence[Strings], loss: Loss, size: float, seed: int
) -> Iterator[Model]:
    """Step after each small group, in random order and ever more gently. Yields after a pass."""
    random, seen = np.random.default_rng(seed), 0
    while True:
        for group in random.permutation(len(groups)):
            rate = size * _GPD_RATE / (1 + _RATE_DECAY * seen / len(groups))
            step = -rate * loss.gradient(model, groups[group])
            model, seen = moved(model, step.clip(-_LONGEST, _LONGEST)), seen + 1
        yield model


def quickprop(model: Model, groups: Sequence[Strings], loss: Loss, size: float) -> Iterator[Model]:
    """Step once a pass, from the whole set's gradient."""
    rate = size * len(model.scorer) / sum(group.frames for group in groups)
    step = before = np.zeros(())
    while True:
        gradient = np.sum([loss.gradient(model, group) for group in groups], axis=0)
        step = quickprop_step(gradient, before, step, rate).clip(-_LONGEST, _LONGEST)
        model, before = moved(model, step), gradient
        yield model


def quickprop_step(
    gradient: np.ndarray, before: np.ndarray, last: np.ndarray, rate: float
) -> np.ndarray:
    """Newton's step for each parameter, with the curvature that the ``last`` step revealed."""
    change = gradient - before
    convex = change * last > 0
    limit = _GROWTH * np.abs(last)
    newton = (-gradient * last / np.where(convex, change, np.inf)).clip(-limit, limit)
    # Once the slope has changed sign the minimum is bracketed, and Newton's step needs no help.
    return newton - rate * gradient * (~convex | (gradient * before > 0))

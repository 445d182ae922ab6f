"""Extended Baum-Welch with I-smoothing, and the six models that one pass yields."""

from dataclasses import replace

import numpy as np

from workbench.discriminative.lattices import Statistics
from workbench.hmm.mixtures import Mixtures, moments

# Where the reference wins, numerator and denominator cancel. Some of those frames, and a few more,
# still count toward D, or a Gaussian with no rivals left would leap to a few doubtful frames.
_SETTLED_SHARE = 0.1
_SPARE_FRAMES = 3.0


def update(
    mixtures: Mixtures,
    net: np.ndarray,
    damping: np.ndarray,
    prior: Mixtures | None = None,
    tau: float = 0.0,
) -> Mixtures:
    """Re-estimate from the numerator's sums less the denominator's, plus ``tau`` frames of a prior.

    A Gaussian's D is the larger of its ``damping`` and twice what keeps its variances positive.
    """
    counts = net[:, 0]
    if prior is not None:
        net = net + tau * _one_frame(prior)
        counts = counts + tau * prior.weights * prior.sizes[prior.owners]

    d = np.maximum(2 * least_d(mixtures, net), damping)
    means, variances = moments(net + d[:, None] * _one_frame(mixtures))

    # The weights take the same kind of step, with one constant for each state.
    firsts, owners = mixtures.offsets[:-1], mixtures.owners
    least = np.maximum.reduceat(-counts / mixtures.weights, firsts)
    constants = np.maximum(2 * least, np.add.reduceat(damping, firsts))
    weights = counts + constants[owners] * mixtures.weights
    return replace(
        mixtures,
        means=means,
        variances=np.maximum(variances, mixtures.variance_floor),
        weights=mixtures.normalised(weights),
    )


def least_d(mixtures: Mixtures, sums: np.ndarray) -> np.ndarray:
    """The D above which all of a Gaussian's new variances are positive: a quadratic's root."""
    count, first, second = standardised(mixtures, sums)
    return (np.hypot(second - count, 2 * first) - second - count).max(axis=1) / 2


def standardised(mixtures: Mixtures, sums: np.ndarray) -> tuple[np.ndarray, ...]:
    """Sums of (1, x, x²) as sums of 1, z and z², where z = (x - mean) / deviation."""
    count, (first, second), means = sums[:, :1], np.split(sums[:, 1:], 2, axis=1), mixtures.means
    centred = second - 2 * means * first + count * means**2
    return (
        count,
        (first - count * means) / np.sqrt(mixtures.variances),
        centred / mixtures.variances,
    )


def candidates(
    mixtures: Mixtures, statistics: Statistics, accuracy: str, e: float, tau: float
) -> dict[str, Mixtures]:
    """MMI and ``accuracy`` (mpe or mpfe): alone, and with a prior, named as in ``mpe+mmi``."""
    settled = _SETTLED_SHARE * statistics.ml[:, 0]
    # MPE's weights are far smaller than MMI's and MPFE's are larger, so each has its own unit.
    totals = {name: sums[1, :, 0].sum() + 1 for name, sums in statistics.sums.items()}

    def step(name: str, prior: Mixtures | None = None) -> Mixtures:
        numerator, denominator = statistics.sums[name]
        damping = e * (denominator[:, 0] + settled * totals[name] / totals["mmi"] + _SPARE_FRAMES)
        return update(mixtures, numerator - denominator, damping, prior, tau)

    ml, models = mixtures.reestimate(statistics.ml), {}
    for name in ("mmi", accuracy):
        models[name], models[f"{name}+ml"] = step(name), step(name, ml)
    for name, other in (("mmi", accuracy), (accuracy, "mmi")):
        models[f"{name}+{other}"] = step(name, models[f"{other}+ml"])
    return models


def _one_frame(mixtures: Mixtures) -> np.ndarray:
    """The sums that one frame drawn from each Gaussian is expected to give."""
    squares = mixtures.variances + mixtures.means**2
    return np.column_stack([np.ones(len(mixtures)), mixtures.means, squares])

"""A diagonal Gaussian mixture for each HMM state: scoring, statistics and re-estimation."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.arrays import fast_exp, offsets_of, ranges
from workbench.jit import jit
from workbench.parallel import parallel_map

BLOCK = 512  # frames scored at a time, so that the Gaussians' scores stay in the cache
_JOB = 32 * BLOCK  # labelled frames that a core takes at a time
_FEWEST_FRAMES = 3.0  # below this a Gaussian keeps its mean and variance
_FRAMES_PER_GAUSSIAN = 20
_SPLIT_DEVIATIONS = 0.2
# A variance is smoothed toward its whole state's, which counts for this many frames.
_VARIANCE_PRIOR = 10.0
# In adapting a copy of a mixture, what the original counts for, in frames.
_COPIED_MEAN, _COPIED_VARIANCE, _COPIED_WEIGHTS = 10.0, 100.0, 40.0


@dataclass(frozen=True, eq=False)
class Mixtures:
    """A diagonal Gaussian mixture (GMM) for each HMM state, all in one table.

    Parameters
    ----------
    means, variances : ndarray, shape (Gaussians, dimensions)
    weights : ndarray, shape (Gaussians,)
        They sum to one in each state.
    offsets : ndarray, shape (states + 1,)
        State s has the rows ``offsets[s]:offsets[s + 1]``.
    variance_floor : ndarray, shape (dimensions,)
        The least that re-estimation may give.
    """

    means: np.ndarray
    variances: np.ndarray
    weights: np.ndarray
    offsets: np.ndarray
    variance_floor: np.ndarray

    @classmethod
    def flat(cls, values: np.ndarray, states: int) -> Mixtures:
        """One Gaussian a state, each with the mean and variance of all the frames."""
        sample = values[:: 1 + len(values) // 50_000].astype(np.float64)
        mean, variance = sample.mean(axis=0), sample.var(axis=0) + 1e-6
        means, variances = np.tile(mean, (states, 1)), np.tile(variance, (states, 1))
        return cls(means, variances, np.ones(states), np.arange(states + 1), 0.01 * variance)

    def __len__(self) -> int:
        return len(self.weights)

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.diff(self.offsets)

    @cached_property
    def owners(self) -> np.ndarray:
        """The state of each Gaussian."""
        return np.arange(len(self.sizes)).repeat(self.sizes)

    @cached_property
    def coefficients(self) -> np.ndarray:
        """A weighted Gaussian's log density is linear in (1, x, x²)."""
        precisions = 1 / self.variances
        volumes = np.log(2 * np.pi * self.variances) + self.means**2 * precisions
        constants = np.log(self.weights) - 0.5 * volumes.sum(axis=1)
        table = np.column_stack([constants, self.means * precisions, -0.5 * precisions])
        return table.astype(np.float32)

    def log_likelihoods(self, values: np.ndarray, states: np.ndarray | None = None) -> np.ndarray:
        """The natural log of each state's density at each frame.

        Parameters
        ----------
        values : ndarray, shape (frames, dimensions)
        states : ndarray of int, optional
            The states to score. By default, all.

        Returns
        -------
        ndarray, shape (frames, states)
            float32.
        """
        coefficients, sizes = self.coefficients, self.sizes
        if states is not None:
            sizes = sizes[states]
            coefficients = coefficients.take(ranges(self.offsets[states], sizes)[0], axis=0)
        scores = np.empty((len(sizes), len(values)), np.float32)
        for first in range(0, len(values), BLOCK):
            powers = powers_of(values, np.arange(first, min(first + BLOCK, len(values))))
            peaks, sums = exponentiate(coefficients @ powers.T, sizes)
            np.add(peaks, np.log(sums, out=sums), out=scores[:, first : first + BLOCK])
        return scores.T

    def accumulate(
        self,
        values: np.ndarray,
        rows: np.ndarray,
        states: np.ndarray,
        weights: np.ndarray | None = None,
    ) -> tuple[np.ndarray, float]:
        """The E step: each Gaussian's sums of (1, x, x²) over frames with known states.

        Parameters
        ----------
        values : ndarray, shape (frames, dimensions)
        rows, states : ndarray of int, shape (labels,)
            Frame ``rows[i]`` is in ``states[i]``.
        weights : ndarray, shape (kinds, labels), optional
            Each kind of weight gives a table of sums.

        Returns
        -------
        sums : ndarray, shape (Gaussians, 1 + 2 * dimensions)
            With ``weights``, it has a first axis of kinds.
        total : float
            The log likelihood of the labelled frames, unweighted.
        """
        kinds = np.ones((1, len(rows)), np.float32) if weights is None else weights
        table = values, rows, kinds.astype(np.float32, copy=False), self.coefficients, self.offsets
        order = _by_state(states)
        jobs = [order[first : first + _JOB] for first in range(0, len(order), _JOB)]
        results = parallel_map(lambda job: _accumulate(job, states[job], *table), jobs, local=True)
        sums, total = np.zeros((len(kinds), *self.coefficients.shape)), 0.0
        for first, part, score in results:
            sums[:, first : first + part.shape[1]] += part
            total += score
        return (sums[0] if weights is None else sums), total

    def best_gaussians(
        self, values: np.ndarray, rows: np.ndarray, states: np.ndarray
    ) -> np.ndarray:
        """The likeliest Gaussian of ``states[i]`` for each frame ``rows[i]``."""
        best = np.empty(len(rows), np.int64)
        ends = np.bincount(states).cumsum()
        for state, chosen in enumerate(np.split(_by_state(states), ends[:-1])):
            coefficients = self.coefficients[self.offsets[state] : self.offsets[state + 1]]
            scores = powers_of(values, rows[chosen]) @ coefficients.T
            best[chosen] = self.offsets[state] + scores.argmax(axis=1)
        return best

    def reestimate(self, sums: np.ndarray) -> Mixtures:
        """The M step: new means, variances and weights.

        Variances are smoothed toward their state's. A Gaussian that saw under three frames keeps
        its mean and variance.

        Parameters
        ----------
        sums : ndarray, shape (Gaussians, 1 + 2 * dimensions)
            From ``accumulate``.
        """
        counts = sums[:, :1]
        means, variances = moments(sums)
        pooled = np.add.reduceat(counts * variances, self.offsets[:-1])[self.owners]
        totals = np.add.reduceat(counts, self.offsets[:-1])[self.owners] + 1e-10
        variances = counts * variances + _VARIANCE_PRIOR * pooled / totals
        variances = np.maximum(variances / (counts + _VARIANCE_PRIOR), self.variance_floor)
        seen = counts >= _FEWEST_FRAMES
        return replace(
            self,
            means=np.where(seen, means, self.means),
            variances=np.where(seen, variances, self.variances),
            weights=self.normalised(counts[:, 0] + 0.01),
        )

    def adapted(self, sums: np.ndarray) -> Mixtures:
        """The maximum a posteriori update from ``accumulate``'s sums, with these as the prior."""
        counts, (firsts, seconds) = sums[:, :1], np.split(sums[:, 1:], 2, axis=1)
        means = (firsts + _COPIED_MEAN * self.means) / (counts + _COPIED_MEAN)
        scatter = seconds - 2 * means * firsts + counts * means**2
        variances = (scatter + _COPIED_VARIANCE * self.variances) / (counts + _COPIED_VARIANCE)
        weights = self.normalised(counts[:, 0] + _COPIED_WEIGHTS * self.weights)
        variances = np.maximum(variances, self.variance_floor)
        return replace(self, means=means, variances=variances, weights=weights)

    def merged(self) -> Mixtures:
        """One Gaussian for each state, with its mixture's mean and variance."""
        terms = np.column_stack([np.ones(len(self)), self.means, self.variances + self.means**2])
        sums = np.add.reduceat(self.weights[:, None] * terms, self.offsets[:-1])
        return Mixtures(*moments(sums), sums[:, 0], np.arange(len(sums) + 1), self.variance_floor)

    def copies(self, states: np.ndarray) -> Mixtures:
        """A new state for each one listed, with the same mixture."""
        return self._of(*ranges(self.offsets[states], self.sizes[states]))

    def thinned(self, total: int, sums: np.ndarray) -> Mixtures:
        """The ``total`` Gaussians that these sums would use most, and at least one a state."""
        occupancies = np.add.reduceat(sums[:, 0], self.offsets[:-1])
        worth = self.adapted(sums).weights * np.sqrt(1 + occupancies[self.owners])
        worth[np.lexsort((-worth, self.owners))[self.offsets[:-1]]] = np.inf
        kept = np.sort(np.argsort(-worth, kind="stable")[: max(total, len(self.sizes))])
        return self._of(kept, self.owners[kept])

    def _of(self, rows: np.ndarray, owners: np.ndarray) -> Mixtures:
        weights = self.weights[rows] / np.bincount(owners, self.weights[rows])[owners]
        offsets = offsets_of(np.bincount(owners))
        return Mixtures(
            self.means[rows], self.variances[rows], weights, offsets, self.variance_floor
        )

    def normalised(self, amounts: np.ndarray) -> np.ndarray:
        """Weights in proportion to these (Gaussians,) amounts, summing to one in each state."""
        return amounts / np.add.reduceat(amounts, self.offsets[:-1])[self.owners]

    def split(self, total: int, occupancies: np.ndarray, random: np.random.Generator) -> Mixtures:
        """Grow the mixtures by splitting their heaviest Gaussians in two.

        Parameters
        ----------
        total : int
            The number of Gaussians to grow toward. A state at most doubles in one call.
        occupancies : ndarray, shape (states,)
            In frames. Busier states get more, and none grows past a Gaussian for 20 frames.
        random : numpy.random.Generator
            Draws the directions in which the halves part.
        """
        most = np.maximum(self.sizes, (occupancies // _FRAMES_PER_GAUSSIAN).astype(int))
        # Each new Gaussian goes to the state with the most occupancy (to a power) for its size.
        sizes, states = ranges(self.sizes, np.minimum(most, 2 * self.sizes) - self.sizes)
        order = np.argsort(-(occupancies[states] ** 0.25) / (sizes + 0.5), kind="stable")
        extra = np.bincount(states[order[: max(0, total - len(self))]], minlength=len(self.sizes))
        heaviest = np.lexsort((-self.weights, self.owners))
        copies = np.ones(len(self), int)
        copies[heaviest[ranges(self.offsets[:-1], extra)[0]]] = 2
        steps = _SPLIT_DEVIATIONS * np.sqrt(self.variances) * random.normal(size=self.means.shape)
        nth, parent = ranges(0 * copies, copies)
        signs = (copies[parent] - 1) * (2 * nth - 1)
        return Mixtures(
            self.means[parent] + signs[:, None] * steps[parent],
            self.variances[parent],
            (self.weights / copies)[parent],
            offsets_of(self.sizes + extra),
            self.variance_floor,
        )


def moments(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Means and variances from sums of (1, x, x²) along the last axis."""
    means, squares = np.split(sums[..., 1:] / np.maximum(sums[..., :1], 1e-10), 2, axis=-1)
    return means, squares - means**2


def _by_state(states: np.ndarray) -> np.ndarray:
    """The order that sorts them."""
    return np.argsort(states.astype(np.uint16), kind="stable")  # a radix sort at this width


@jit
def _accumulate(
    labels: np.ndarray,
    states: np.ndarray,
    values: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    coefficients: np.ndarray,
    offsets: np.ndarray,
) -> tuple[int, np.ndarray, float]:
    """Of labels whose ``states`` are sorted. Returns the first Gaussian, the sums and the total."""
    lowest, total, start = offsets[states[0]], 0.0, 0
    sums = np.zeros((len(weights), offsets[states[-1] + 1] - lowest, coefficients.shape[1]))
    while start < len(labels):
        end = start + 1
        while end < min(len(labels), start + BLOCK) and states[end] == states[start]:
            end += 1
        first, last = offsets[states[start]], offsets[states[start] + 1]
        powers = powers_of(values, rows[labels[start:end]])
        shares = coefficients[first:last] @ powers.T
        peaks, totals = exponentiate(shares, np.array([last - first]))
        for kind in range(len(weights)):
            scales = weights[kind][labels[start:end]] / totals[0]
            part = _scaled(shares, scales) @ powers
            for gaussian in range(last - first):
                for j in range(part.shape[1]):
                    sums[kind, first - lowest + gaussian, j] += part[gaussian, j]
        for frame in range(end - start):
            total += peaks[0, frame] + np.log(totals[0, frame])
        start = end
    return lowest, sums, total


@jit
def _scaled(table: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """``table * scales``, which numba would not vectorise."""
    product = np.empty_like(table)
    for i in range(len(table)):
        for j in range(len(scales)):
            product[i, j] = table[i, j] * scales[j]
    return product


@jit
def powers_of(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """(1, x, x²) for these rows."""
    width = values.shape[1]
    powers = np.empty((len(rows), 1 + 2 * width), np.float32)
    for i in range(len(rows)):
        powers[i, 0] = 1
        frame, plain, squared = values[rows[i]], powers[i, 1:], powers[i, 1 + width :]
        for j in range(width):
            plain[j] = frame[j]
        for j in range(width):
            squared[j] = frame[j] * frame[j]
    return powers


@jit
def exponentiate(scores: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Turn each run of rows into exp(score - peak), in place. Returns the runs' peaks and sums."""
    single, frames = np.float32, scores.shape[1]
    peaks, sums = np.empty((len(sizes), frames), single), np.zeros((len(sizes), frames), single)
    first = 0
    for state in range(len(sizes)):
        peak, total = peaks[state], sums[state]
        for t in range(frames):
            peak[t] = scores[first, t]
        # Rows are taken by number, because a loop over a slice's rows does not vectorise.
        for gaussian in range(first + 1, first + sizes[state]):
            row = scores[gaussian]
            for t in range(frames):
                peak[t] = row[t] if row[t] > peak[t] else peak[t]
        for gaussian in range(first, first + sizes[state]):
            row = scores[gaussian]
            for t in range(frames):
                row[t] = fast_exp(row[t] - peak[t])
                total[t] += row[t]
        first += sizes[state]
    return peaks, sums

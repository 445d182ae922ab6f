"""Phones with fixed times: scoring them, and turning their weights into frames' weights."""

from typing import NamedTuple

import numpy as np

from workbench.arrays import ranges
from workbench.hmm.mixtures import Mixtures
from workbench.hmm.model import AcousticModel, Tying
from workbench.search.decoder import STATES
from workbench.search.states import state_bounds

NEGLIGIBLE = 1e-4
"""A weight that is not worth collecting statistics for."""


class Occupancy(NamedTuple):
    """Frame ``rows[i]`` is in ``states[i]`` with the weights ``weights[:, i]``."""

    rows: np.ndarray
    states: np.ndarray
    weights: np.ndarray


class Segments:
    """Many arcs over the same frames. Those with the same states and times are scored once."""

    def __init__(
        self, values: np.ndarray, tying: Tying, contexts: np.ndarray, times: np.ndarray
    ) -> None:
        """``contexts`` is (arcs, 3), as in ``Labels``, and ``times`` is (arcs, 2), in rows."""
        self.values = values
        phones, states = contexts[:, 1], tying.states(*contexts.T)
        starts, lengths = times[:, 0], times[:, 1] - times[:, 0]
        model = np.unique(_keys(phones, *states.T), return_inverse=True)[1]
        _, firsts, self._of_arc = np.unique(
            _keys(model, starts, lengths), return_index=True, return_inverse=True
        )
        self._states, self._starts = states[firsts], starts[firsts]

        # A phone's states are scored only on the frames that its arcs cover, laid end to end.
        self._phones = []
        for arcs in np.split(firsts, np.flatnonzero(np.diff(phones[firsts])) + 1):
            rows, places = _cover(starts[arcs], starts[arcs] + lengths[arcs])
            used, columns = np.unique(states[arcs], return_inverse=True)
            self._phones.append((rows, used, places, places + lengths[arcs], columns))

    def align(self, model: AcousticModel[Mixtures]) -> tuple[np.ndarray, np.ndarray]:
        """Each arc's log likelihood, and the state boundaries that ``spread`` needs."""
        found = []
        for rows, used, starts, ends, columns in self._phones:
            scores = model.scorer.log_likelihoods(self.values.take(rows, axis=0), used)
            found.append(state_bounds(starts, ends, columns, scores, model.transitions[used]))
        bounds, totals = map(np.concatenate, zip(*found, strict=True))
        return totals[self._of_arc], bounds + (self._starts - bounds[:, 0])[:, None]

    def spread(self, bounds: np.ndarray, weights: np.ndarray) -> Occupancy:
        """Add up (kinds, arcs) weights for each frame and state that the arcs pass through."""
        merged = np.array([np.bincount(self._of_arc, kind) for kind in weights])
        kept = np.flatnonzero(np.abs(merged).max(axis=0) > NEGLIGIBLE)
        frames, lengths = len(self.values), np.diff(bounds[kept]).ravel()
        starts = (self._states[kept].astype(np.int64) * frames + bounds[kept, :-1]).ravel()
        pairs, places = _cover(starts, starts + lengths)
        size = len(pairs) + 1
        changes = [
            np.bincount(places, kind, size) - np.bincount(places + lengths, kind, size)
            for kind in merged[:, kept].repeat(STATES, axis=1)
        ]
        states, rows = np.divmod(pairs, frames)
        return Occupancy(rows, states, np.cumsum(changes, axis=1)[:, :-1].astype(np.float32))


def _keys(*columns: np.ndarray) -> np.ndarray:
    """One number for each row, which sorts as the rows do."""
    return np.ravel_multi_index(columns, [int(column.max()) + 1 for column in columns])


def _cover(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The numbers that lie in any of these ranges, in order, and the place of each start."""
    order = starts.argsort()
    reach = np.maximum.accumulate(ends[order])
    fresh = np.maximum(starts[order], np.append(0, reach[:-1]))
    covered = ranges(fresh, reach - fresh)[0]
    return covered, covered.searchsorted(starts)

"""Two first passes that adapt to each other's words, and the combination of their lattices."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.hmm.first_pass import Acoustics, Decoded, Listener, Search, best_guesses
from workbench.hmm.model import FrameScorer, Tying
from workbench.hmm.silence import favour_silence
from workbench.parallel import parallel_map
from workbench.records.frames import Frames
from workbench.records.lattice import NULL, Lattice
from workbench.search.paths import union
from workbench.search.states import state_bounds


def cross_adapt(
    acoustics: Acoustics, features: Frames, own: Decoded, other: Decoded, *, mllr: bool
) -> Listener:
    """Adapt one branch to the other's best paths. A system learns little from its own errors."""
    plain = acoustics.frames(features)
    return acoustics.adapted_to(best_guesses(other.lattices), plain, own.frames, mllr=mllr)


def branch_lattices(search: Search, listeners: Sequence[Listener]) -> list[list[Lattice]]:
    """Each branch's lattices, with contexts on the arcs that hold for every branch's states."""
    tyings: list[Tying] = [listener.model.tying for listener in listeners]
    return [
        search.lattices(each.model, each.frames, scorers=each.scorers, tyings=tyings)
        for each in listeners
    ]


def combine(listeners: Sequence[Listener], lattices: Sequence[Sequence[Lattice]]) -> list[Lattice]:
    """For each utterance, every branch's paths, with the mean of the branches' acoustic scores."""

    def of_utterance(i: int) -> Lattice:
        joined = union([branch[i] for branch in lattices])
        scores = [_acoustic(joined, each, i, each.scorers[i]) for each in listeners]
        return replace(joined, acoustic=np.mean(scores, axis=0))

    return parallel_map(of_utterance, range(len(lattices[0])), local=True)


def _acoustic(lattice: Lattice, listener: Listener, i: int, scorer: FrameScorer) -> np.ndarray:
    """Each arc's log likelihood within its own times."""
    model, frames, timed = listener.model, listener.frames, lattice.phone != NULL
    scores = favour_silence(scorer.log_likelihoods(frames[i]), frames.activity_of(i))
    arcs, totals = lattice.take(timed), np.zeros(len(lattice))
    states = model.tying.of_arcs(arcs)
    totals[timed] = state_bounds(arcs.starts, arcs.ends, states, scores, model.transitions)[1]
    return totals

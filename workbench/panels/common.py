"""Controls and pieces that several notebooks' panels share."""

import numpy as np

from workbench.experiment.experiment import Experiment
from workbench.panels.panel import Pick


def phone_pick(experiment: Experiment) -> Pick:
    """The phones by name. It starts at a common one, though not the commonest and slowest."""
    spoken = np.concatenate([own.phones for own in experiment.alignments("train") if own])
    counts = np.bincount(spoken, minlength=len(experiment.phones))
    by_count = 1 + np.argsort(-counts[1:], kind="stable")
    numbers = {name: number for number, name in enumerate(experiment.phones)}
    return Pick("phone", numbers, int(by_count[len(by_count) // 5]))

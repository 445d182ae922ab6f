"""One class against all others: the two-class task that each machine is trained on."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from workbench.errors import InputError

Subsets = Mapping[Any, np.ndarray]


class Task(NamedTuple):
    """The rows that one class's machine trains on, and which of them belong to the class."""

    members: np.ndarray
    in_class: np.ndarray


def split_tasks(
    rows: np.ndarray, labels: np.ndarray, classes: Iterable[Any], subsets: Subsets | None
) -> list[Task]:
    """One task per class. A class that ``subsets`` does not name trains on every row."""
    labels, everything = np.asarray(labels), np.arange(len(rows))
    if labels.shape != everything.shape:
        raise InputError(f"there are {len(rows)} rows but labels of shape {labels.shape}")
    tasks = []
    for label in classes:
        members = np.asarray((subsets or {}).get(label, everything))
        if len(members) and not (
            members.dtype.kind in "iu" and members.min() >= 0 and members.max() < len(rows)
        ):
            raise InputError(f"class {label}'s subset must be row numbers, 0 to {len(rows) - 1}")
        members = members.astype(np.intp, copy=False)
        tasks.append(Task(members, labels[members] == label))
    return tasks

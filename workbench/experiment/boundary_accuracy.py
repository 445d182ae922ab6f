"""Alignments against phone times from elsewhere."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.errors import InputError
from workbench.formats.alignments import entries_for
from workbench.formats.labels import phone_number
from workbench.formats.phone_times import from_utterance_start
from workbench.records.corpus import Utterance
from workbench.records.hypothesis import FRAME_SECONDS, Hypothesis, Interval
from workbench.records.lexicon import SILENCE, SILENCE_NAME
from workbench.scoring.boundaries import TOLERANCES_MS, boundary_errors


@dataclass(frozen=True, eq=False)
class BoundaryAccuracy:
    errors: np.ndarray
    """How late each boundary is, in milliseconds."""
    compared: int
    phones: int
    """Of the reference, silence apart."""
    unlabelled: list[str]
    """The utterances that the reference lacks."""

    def __str__(self) -> str:
        sizes = abs(self.errors)
        rows = {
            "phones compared": f"{self.compared} of {self.phones}",
            "boundaries": len(sizes),
            "mean error": f"{sizes.mean():.1f} ms",
            "mean lateness": f"{self.errors.mean():+.1f} ms",
            **{f"within {ms} ms": f"{np.mean(sizes <= ms):.1%}" for ms in TOLERANCES_MS},
        }
        return "\n".join(f"{name:<17}{value}" for name, value in rows.items())


def boundary_accuracy(
    aligned: Sequence[tuple[Utterance, Hypothesis]],
    reference: Mapping[str, list[Interval]],
    phones: tuple[str, ...],
) -> BoundaryAccuracy:
    entries = entries_for([utterance for utterance, _ in aligned], reference)
    errors, compared, total, unlabelled = list[float](), 0, 0, []
    for (utterance, path), entry in zip(aligned, entries, strict=True):
        if not entry:
            unlabelled.append(utterance.id)
            continue
        truth = [
            each._replace(label=phones[number] if number else each.label)
            for each in from_utterance_start(entry, utterance, path.ends[-1] * FRAME_SECONDS)
            if (number := phone_number(each.label, phones)) != SILENCE
        ]
        found = [each for each in path.phone_intervals(phones) if each.label != SILENCE_NAME]
        lateness, count = boundary_errors(truth, found)
        errors += lateness
        compared, total = compared + count, total + len(truth)
    if not errors:
        raise InputError(
            "The reference shares no phone with the alignments. Give phone times in the run's"
            f" phones, under the corpus's ids: its own begin {next(iter(reference), 'nothing')}."
        )
    return BoundaryAccuracy(np.array(errors), compared, total, unlabelled)

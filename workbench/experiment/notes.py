"""What a reader of an experiment's results should know."""

from collections.abc import Iterator, Sequence, Sized

import numpy as np

from workbench.experiment import added_reference
from workbench.experiment.first_pass_builder import FirstPassBuilder
from workbench.experiment.second_pass_builder import SecondPassBuilder
from workbench.segmental.pool import FEWEST_HELD_OUT

_ALIGNED = ("train", "dev")


def notes_on(folds: Sequence[SecondPassBuilder]) -> list[str]:
    """Of the data of every fold, and of the first one's training."""
    first_passes = [fold.first_pass for fold in folds]
    notes = [*_on_protocol(first_passes), *_on_utterances(first_passes), *_on_phones(folds[0])]
    return list(dict.fromkeys(notes))


def _on_protocol(folds: Sequence[FirstPassBuilder]) -> Iterator[str]:
    first, settings = folds[0], folds[0].parameters
    if settings.add_reference:
        yield added_reference.NOTE
    yield from first.data.corpus.notes
    yield from (note for fold in folds for note in fold.data.splits.notes)
    if settings.folds:
        yield f"Test figures pool {settings.folds} folds of held-out training speakers."
    if settings.tune_on_test:
        yield "Weights were tuned on the test set, leaving out each speaker in turn."
    elif "dev" not in first.splits:
        yield "There are no dev lists, so the weights are untuned defaults."
    for split in first.splits:
        yield from first.alternatives(split).notes


def _on_utterances(folds: Sequence[FirstPassBuilder]) -> Iterator[str]:
    misfits = {
        fold.data.utterances(split)[place].id
        for fold in folds
        for split in _ALIGNED
        for place in fold.aligned(split)[1].misfits
    }
    if misfits:
        fault = "do not fit their transcripts, and were"
        if len(misfits) == 1:
            fault = "does not fit its transcript, and was"
        named = ", ".join(sorted(misfits))
        yield f"{_counted(misfits, 'utterance')} {fault} left out of training: {named}."
    narrow = [f.data.utterances("test")[place].id for f in folds for place in f.narrow_band()]
    if narrow:
        yield f"The audio is narrow-band in {_counted(narrow, 'test utterance')}: {_some(narrow)}."
    for split in _ALIGNED:
        utterances, aligned = folds[0].data.utterances(split), folds[0].aligned(split)[1]
        pairs = zip(utterances, aligned.utterances, strict=True)
        if failed := [u.id for u, path in pairs if path is None and u.id not in misfits]:
            counted = _counted(failed, f"{split} utterance")
            yield f"There is no alignment of {counted}: {_some(failed)}."


def _on_phones(fold: SecondPassBuilder) -> Iterator[str]:
    names = fold.first_pass.data.lexicon.phones
    train, dev = (
        np.bincount(fold.first_pass.aligned(split)[1].labels.contexts[:, 1], minlength=len(names))
        for split in _ALIGNED
    )
    if rare := [f"{name} ({count})" for name, count in zip(names, train, strict=True) if count < 5]:
        yield f"Phones with under 5 training segments: {', '.join(rare)}."
    if few := [name for name, count in zip(names, dev, strict=True) if count < FEWEST_HELD_OUT]:
        yield f"Phones that borrow the pooled sigmoid: {' '.join(few)}."
    if fold.parameters.ratio_class != "all":
        shortfalls = ((name, fold.choice(phone).shortfall) for phone, name in enumerate(names))
        yield from (f"{name} {shortfall}." for name, shortfall in shortfalls if shortfall)


def _counted(items: Sized, noun: str) -> str:
    return f"{len(items)} {noun}{'s' * (len(items) != 1)}"


def _some(ids: Sequence[str]) -> str:
    return ", ".join(ids[:10]) + (" and more" if ids[10:] else "")

"""A run's ``model`` folder: ``model.npz`` holds the records, and ``model.json`` vouches for it."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.experiment import model_records, store
from workbench.experiment.encoded import Encoder
from workbench.experiment.recordings import FRONT_ENDS
from workbench.formats.nbest import MAX_N_BEST
from workbench.formats.version import FORMAT_VERSION, require_version
from workbench.frontend.encoder import Reduction
from workbench.frontend.normalise import Background
from workbench.hmm.first_pass import Acoustics
from workbench.hmm.mixtures import Mixtures
from workbench.hmm.model import AcousticModel
from workbench.kernels.expansion import KernelExpansion
from workbench.records.speech import ENCODER
from workbench.search.decoder import STATES, Beams
from workbench.segmental.decision import Rule
from workbench.segmental.frame_scores import FrameScores
from workbench.segmental.places import PLACES
from workbench.segmental.pool import Pool
from workbench.segmental.word_classes import WordClasses


def write(folder: Path, fields: dict[str, Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    store.save(folder / "model.npz", fields, model_records.tag_of)
    label = {"format": FORMAT_VERSION, "sha256": _checksum(folder)}
    (folder / "model.json").write_bytes(json.dumps(label, indent=2).encode() + b"\n")


def read[Model](run: Path, kind: type[Model]) -> Model:
    folder = run / "model" if (run / "model").is_dir() else run
    if not (folder / "model.json").is_file():
        raise InputError(f"{run} has no model/model.json. Give a folder that `workbench run` made.")
    try:
        if (results := run / "results.json").is_file():
            require_version(run, json.loads(results.read_bytes())["format"])
        label = json.loads((folder / "model.json").read_bytes())
        require_version(folder, label["format"])
        if label["sha256"] != _checksum(folder):
            raise ValueError("model.npz has changed since it was saved")
        fields = store.load(folder / "model.npz", model_records.build)
        model: Any = kind(**model_records.completed(fields))
        phones = len(model.phones)
        for part in _parts(model):
            if not _is_sound(part, phones):
                raise ValueError(f"a part of type {type(part).__name__} is inconsistent")
        return model
    except InputError:
        raise
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{run} is damaged ({error}). Copy it again, or repeat the run.") from None


def _checksum(folder: Path) -> str:
    with (folder / "model.npz").open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _parts(item: Any) -> Iterator[Any]:
    """Every record and array in a model, inner ones first."""
    fields = [getattr(item, name) for name in store.field_names(type(item))]
    for part in fields or (item if isinstance(item, list | tuple) else ()):
        yield from _parts(part)
    yield item


def _is_sound(part: Any, phones: int) -> bool:
    """Compiled loops check no bounds, so whatever they index by or loop over is checked here."""
    match part:
        case np.ndarray() | float():
            return bool(np.isfinite(part).all())
        case Mixtures(offsets=offsets):
            covering = offsets[0] == 0 and offsets[-1] == len(part.means) == len(part.weights)
            return covering and offsets.dtype.kind == "i" and part.sizes.min() > 0
        case AcousticModel(tying=tying, scorer=scorer):
            states = len(scorer.sizes if isinstance(scorer, Mixtures) else scorer.log_priors)
            contexts = phones if tying.uses_context else 1
            return (
                tying.table.shape == (contexts, phones, contexts, STATES)
                and tying.table.dtype.kind == "u"
                and len(tying) <= states
                and part.transitions.shape == (states, 2)
            )
        case FrameScores(states=states):
            count = len(part.network.log_priors)
            fits = states.shape == (PLACES, phones, STATES) and part.transitions.shape == (count, 2)
            return fits and states.dtype.kind == "u" and states.max() < count
        case WordClasses(moves=moves):
            models, _, classes = moves.shape
            shapes = (models, classes + 1, classes), (models, len(part.words) + 2, classes)
            return (moves.shape, part.emissions.shape) == shapes
        case Acoustics():
            return part.front_end in (*FRONT_ENDS, ENCODER)
        case Encoder():
            return min(part.layers) >= 0
        case Reduction():
            return len(part.mean) == len(part.matrix)
        case KernelExpansion():
            return part.degree in range(11)
        case Background():
            return bool((part.deviation >= 0).all())
        case Pool():
            return len(part.sigmoids) == phones
        case Rule():
            return 1 <= part.n_best <= MAX_N_BEST
        case Beams():
            return part.search > 0 and part.lattice >= 0
    return True

"""The records that a saved model may hold, by tags that stay when code moves, in every format."""

from dataclasses import replace
from typing import Any

from workbench.experiment.encoded import Encoder, EncoderFrontEnd
from workbench.experiment.first_pass import TrainedFirstPass
from workbench.experiment.second_pass import SCORERS, SecondPass
from workbench.experiment.store import NotPlainDataError
from workbench.frontend.encoder import Reduction
from workbench.frontend.normalise import Background, SpeakerNormaliser
from workbench.hmm.embedded import Tandem
from workbench.hmm.first_pass import Acoustics, Search
from workbench.hmm.mixtures import Mixtures
from workbench.hmm.mlp import Network
from workbench.hmm.model import AcousticModel, Tying
from workbench.kernels.expansion import KernelExpansion
from workbench.records.frames import Activity
from workbench.records.grammar import Grammar
from workbench.records.lexicon import Lexicon
from workbench.records.ngram import NGram
from workbench.search.decoder import Beams, Weights
from workbench.segmental.combination import Combination
from workbench.segmental.decision import Rule
from workbench.segmental.features import MinMaxScaler, PartMeans
from workbench.segmental.pool import Pool

RECORDS: dict[str, Any] = {
    "AcousticModel": AcousticModel,
    "Acoustics": Acoustics,
    "Background": Background,
    "Beams": Beams,
    "Combination": Combination,
    "Encoder": Encoder,
    "EncoderFrontEnd": EncoderFrontEnd,
    "Grammar": Grammar,
    "KernelExpansion": KernelExpansion,
    "Lexicon": Lexicon,
    "MinMaxScaler": MinMaxScaler,
    "Mixtures": Mixtures,
    "NGram": NGram,
    "Network": Network,
    "PartMeans": PartMeans,
    "Reduction": Reduction,
    "Rule": Rule,
    "Search": Search,
    "SecondPass": SecondPass,
    "SpeakerNormaliser": SpeakerNormaliser,
    "Tandem": Tandem,
    "TrainedFirstPass": TrainedFirstPass,
    "Tying": Tying,
    "Weights": Weights,
    **{f"{kind.name} scorer": kind for kind in (Pool, *SCORERS)},
}
_TAGS = {kind: tag for tag, kind in RECORDS.items()}
_VERSION_1_SCORERS = {
    "Pool": "classifier scorer",
    "FrameScores": "mlp scorer",
    "Durations": "duration scorer",
    "WordClasses": "word_class scorer",
}


def tag_of(kind: type) -> str:
    if kind not in _TAGS:
        raise NotPlainDataError(kind.__name__)
    return _TAGS[kind]


def build(version: int, tag: str, fields: dict[str, Any]) -> Any:
    """The record that a tag stands for. Only these can be built, so a file runs no code."""
    return _from_version_1(tag, fields) if version == 1 else RECORDS[tag](**fields)


def completed(fields: dict[str, Any]) -> dict[str, Any]:
    """A whole model's fields. Before version 3 every first pass heard MFCCs, and had their mean."""
    if "mean_cepstra" in fields or fields["first_pass"] is None:
        return fields
    return fields | {"mean_cepstra": fields["first_pass"].acoustics.normaliser.mean}


def _from_version_1(path: str, fields: dict[str, Any]) -> Any:
    """Its tags were ``module:Class``. Inner records are built first."""
    name = path.rpartition(":")[2]
    match name:
        case "SpeakerNormaliser":  # its models expect quiet frames to count in a speaker's mean
            fields["least_activity"] = Activity.QUIET.value
        case "Pool":
            fields["features"] = fields.pop("describe")
        case "Rescorer":
            return [fields[part] for part in ("network", "durations", "word_classes", "pool")]
        case "SecondPass":
            *others, pool = filter(None, fields.pop("rescorer"))
            pool = replace(pool, first_pass_segments=fields.pop("first_pass_segments"))
            fields["scorers"] = (*others, pool)
        case "Recogniser":
            search, acoustics = fields.pop("search"), fields.pop("acoustics")
            first_pass = TrainedFirstPass(search, acoustics) if acoustics else None
            return fields | {"phones": search.lexicon.phones, "first_pass": first_pass}
    return RECORDS[_VERSION_1_SCORERS.get(name, name)](**fields)

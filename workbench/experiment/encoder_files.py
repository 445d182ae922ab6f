"""Finding a pretrained encoder's files, and loading them without running any code of theirs."""

import json
import threading
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

lazy import torch
lazy import transformers
lazy from huggingface_hub import constants, snapshot_download, try_to_load_from_cache

from workbench.corpora.named import data_folder
from workbench.errors import InputError
from workbench.experiment.files import FileDigests
from workbench.experiment.keys import digest
from workbench.frontend.encoder import EncoderNetwork

_CONFIGS = ("config.json", "preprocessor_config.json")
_WEIGHTS = "model*.safetensors"
_WAV2VEC_FAMILY = ("wav2vec2", "hubert", "wavlm", "data2vec-audio", "unispeech", "unispeech-sat")
_DAY = 86_400
_loading = threading.Lock()


def describe(name: str) -> tuple[str, int]:
    """The digest of an encoder's weights, and its number of layers."""
    folder = _folder(name)
    config = _config(folder)
    depth = config.get("encoder_layers") or config.get("num_hidden_layers")
    if not isinstance(depth, int):
        raise InputError(f"{folder / 'config.json'} gives no number of layers. Copy it again.")
    return _weights(folder), depth


def network(name: str, weights: str) -> EncoderNetwork:
    """The encoder of this name, if its weights have this digest. It is loaded once."""
    with _loading:
        return _network(name, weights)


@lru_cache(maxsize=1)
def _network(name: str, weights: str) -> EncoderNetwork:
    folder = _folder(name)
    if _weights(folder) != weights:
        raise InputError(
            f"The weights in {folder} are not those of the {name} that this model was trained on."
            f" Put a copy of the earlier ones in {_local_copy(name)}, or train again."
        )
    transformers.logging.set_verbosity_error()  # it would list the weights of unused heads
    transformers.logging.disable_progress_bar()
    is_whisper = _config(folder)["model_type"] == "whisper"
    reader = (
        transformers.WhisperFeatureExtractor
        if is_whisper
        else transformers.Wav2Vec2FeatureExtractor
    )
    try:
        extractor = reader.from_pretrained(folder)
        model, loaded = transformers.AutoModel.from_pretrained(
            folder,
            use_safetensors=True,
            trust_remote_code=False,
            # A config could otherwise name an implementation to download.
            attn_implementation="sdpa" if is_whisper else "eager",
            dtype=torch.float32,
            output_loading_info=True,
        )
    except Exception as error:  # damage surfaces as any error of safetensors', torch's or JSON's
        raise InputError(
            f"The encoder in {folder} did not load ({error}). If it is damaged, copy it again."
        ) from error
    unused = ("decoder.", "masked_spec_embed")
    if missing := [key for key in loaded["missing_keys"] if not key.startswith(unused)]:
        raise InputError(f"The weights in {folder} lack {min(missing)}. Copy the encoder again.")
    device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
    return EncoderNetwork((model.encoder if is_whisper else model).to(device).eval(), extractor)


def _require_extra() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise InputError(
            "An encoder needs torch and transformers. In the workbench's folder, run:"
            ' pip install ".[pretrained]"'
        )


def _local_copy(name: str) -> Path:
    return data_folder() / name.replace("\\", "/").rpartition("/")[2]


def _folder(name: str) -> Path:
    """A copy among the corpora comes first, so that a run can be taken to another computer."""
    _require_extra()
    is_path = Path(name).is_absolute()
    folder = Path(name) if is_path and Path(name).is_dir() else _local_copy(name)
    remedy = (
        f"Put its {', '.join(_CONFIGS)} and model.safetensors in {_local_copy(name)}, or set"
        " encoder to a folder that holds them."
    )
    if not folder.is_dir():
        if is_path:
            raise InputError(f"There is no encoder at {name}. {remedy}")
        folder = _download(name, remedy)
    for pattern in (*_CONFIGS, _WEIGHTS):
        if not any(folder.glob(pattern)):
            raise InputError(
                f"The encoder {name} has no {pattern.replace('*', '')}. Weights are read only from"
                f" safetensors, since other formats can run code. {remedy}"
            )
    return folder


def _download(name: str, remedy: str) -> Path:
    """Once a model is in Hugging Face's cache it is not asked for again, so it stays the same."""
    wanted = [*_CONFIGS, _WEIGHTS, "model.safetensors.index.json"]
    try:
        held = [try_to_load_from_cache(name, file) for file in (*_CONFIGS, "model.safetensors")]
        if all(isinstance(path, str) for path in held):
            return Path(str(held[0])).parent
        # Behind a mirror people set a timeout of years, which overflows the hub's HTTP client.
        constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _DAY)
        return Path(snapshot_download(name, allow_patterns=wanted))
    except (OSError, ValueError) as error:
        reason = str(error).strip().splitlines()[0]
        raise InputError(f"Could not get {name} from Hugging Face: {reason}\n{remedy}") from None


def _config(folder: Path) -> dict:
    try:
        config = json.loads((folder / "config.json").read_bytes())
        kind = config["model_type"]
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"{folder / 'config.json'} is damaged ({error}). Copy it again.") from None
    if kind not in ("whisper", *_WAV2VEC_FAMILY):
        raise InputError(
            f"{folder} holds a model of type {kind}. Choose an encoder of type whisper,"
            f" {', '.join(_WAV2VEC_FAMILY)}."
        )
    # Each makes transformers read more than the weights that were checked.
    redirects = config.keys() & {"quantization_config", "transformers_weights"}
    if redirects or (folder / "adapter_config.json").exists():
        raise InputError(f"{folder} holds a quantised or patched model. Give the plain one.")
    return config


def _weights(folder: Path) -> str:
    return digest(FileDigests().of(sorted(folder.glob(_WEIGHTS))))

import csv
import os
from pathlib import Path

import pytest
from hypothesis import settings

from workbench.corpora.named import DEMO_FOLDER

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def stage_cache(tmp_path_factory):
    """One cache for all tests and all their workers, away from the user's."""
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "cache"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WORKBENCH_CACHE", str(folder))
        yield folder


@pytest.fixture(scope="session")
def write_manifest():
    def write(path, rows):
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        return {"corpus": str(path), "lexicon": str(DEMO_FOLDER / "lexicon.txt")}

    return write


@pytest.fixture(scope="session")
def small_rows():
    """Manifest rows for ten of the demo's voices: six to train on, two dev and two test."""
    with (DEMO_FOLDER / "manifest.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["speaker"] <= "voice10"]
    return [row | {"audio": str(DEMO_FOLDER / row["audio"])} for row in rows]


@pytest.fixture(scope="session")
def small(tmp_path_factory, small_rows, write_manifest):
    """Settings for an experiment that takes a few seconds."""
    return write_manifest(tmp_path_factory.mktemp("small") / "small.csv", small_rows)


def folder_or_skip(variable, *parts):
    folder = Path(os.environ.get(variable, ""), *parts)
    if variable not in os.environ or not folder.is_dir():
        pytest.skip(f"set {variable} to a folder that holds {'/'.join(parts) or 'the samples'}")
    return folder


@pytest.fixture(scope="session")
def an4():
    return folder_or_skip("WORKBENCH_DATA", "an4")


@pytest.fixture(scope="session")
def fsdd():
    return folder_or_skip("WORKBENCH_DATA", "fsdd")


@pytest.fixture(scope="session")
def vowels():
    return folder_or_skip("WORKBENCH_DATA", "vowels") / "deterding.csv"


@pytest.fixture(scope="session")
def format_samples():
    """Files written by HTK, Kaldi, Sphinx, Praat and SCTK, in a subfolder per format."""
    return folder_or_skip("WORKBENCH_FORMAT_SAMPLES")


@pytest.fixture(scope="session")
def random_encoder():
    """Builds a tiny untrained ``whisper`` or ``wav2vec2`` model, and its feature extractor."""
    torch = pytest.importorskip("torch", reason='pip install ".[pretrained]"')
    hub = pytest.importorskip("transformers", reason='pip install ".[pretrained]"')

    def build(kind, seed=0):
        torch.manual_seed(seed)
        if kind == "whisper":
            sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 16}
            both = {f"{p}_{n}": size for p in ("encoder", "decoder") for n, size in sizes.items()}
            config = hub.WhisperConfig(d_model=16, init_std=0.2, **both)
            return hub.WhisperModel(config).eval(), hub.WhisperFeatureExtractor()
        sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
        sizes |= {"intermediate_size": 16, "conv_dim": [16] * 7, "num_conv_pos_embeddings": 2}
        config = hub.AutoConfig.for_model(kind, **sizes)
        return hub.AutoModel.from_config(config).eval(), hub.Wav2Vec2FeatureExtractor()

    return build

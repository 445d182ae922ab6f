import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soxr

from workbench import Experiment, InputError, Recogniser
from workbench.experiment import encoder_files, stages
from workbench.experiment.encoded import Encoder
from workbench.experiment.settings_file import read_settings
from workbench.frontend.encoder import EncoderNetwork
from workbench.scoring.detection import equal_error_rate

TINY = "openai/whisper-tiny"


@pytest.fixture(scope="module")
def few(small_rows, write_manifest, tmp_path_factory, random_encoder):
    rows = small_rows[::3]
    return write_manifest(tmp_path_factory.mktemp("few") / "few.csv", rows) | {"refit": False}


@pytest.fixture(scope="module")
def heard(few):
    return Experiment(**few, encoder=TINY, front_end="encoder", encoder_dimensions=48, context=0)


@pytest.fixture
def folder(tmp_path, random_encoder):
    def save(kind="whisper", seed=0):
        for part in random_encoder(kind, seed):
            part.save_pretrained(tmp_path / "encoder")
        encoder_files._network.cache_clear()
        return tmp_path / "encoder"

    return save


@pytest.fixture
def encoded(monkeypatch):
    """The length of each utterance that a network has heard."""
    lengths, hidden_states = [], EncoderNetwork.hidden_states
    monkeypatch.setattr(
        EncoderNetwork, "hidden_states", lambda *j: lengths.append(len(j[1])) or hidden_states(*j)
    )
    return lengths


def test_classifiers_on_an_encoder_tell_phones_apart_better_than_on_mfccs(few):
    def error_rate(**settings):
        experiment = Experiment(**few, **settings)
        phones = experiment.segments("dev").phones
        in_class = phones[:, None] == np.arange(len(experiment.phones))
        return equal_error_rate(experiment.distances().ravel(), in_class.ravel())

    assert error_rate(encoder=TINY) < 0.8 * error_rate()


def test_a_saved_run_hears_as_the_experiment_did_and_encodes_once(heard, tmp_path, encoded):
    tested, expected = heard.utterances("test"), heard.hypotheses("hybrid")
    Recogniser.of(heard).save(tmp_path)
    recogniser, encoded[:] = Recogniser.load(tmp_path), []
    assert {t.utterance.id: t.words for t in recogniser.transcribe(tested)} == expected
    assert len(encoded) == len(tested) and heard.score("hybrid").wer < 50
    assert all(alignment.fits for _, alignment in recogniser.align(tested[:3]))


def test_only_a_model_on_an_encoder_alone_takes_telephone_speech(heard, few):
    said = max(heard.utterances("test"), key=lambda utterance: len(utterance.words))
    samples = soxr.resample(heard.data.speech("test").samples(said), 16000, 8000)
    assert Recogniser.of(heard).transcribe(samples, 8000)[0].words
    with pytest.raises(InputError, match="no sound above"):
        Recogniser.of(Experiment(**few, encoder=TINY)).transcribe(samples, 8000)


def test_other_folds_and_dimensions_find_the_states_in_the_cache(heard, encoded):
    heard.score("hmm")
    stages.release_memory()
    encoded.clear()
    other = heard.replace(folds=2, seed=1, encoder_dimensions=20)
    assert other.first_pass.speech("test").frames("encoder").dimensions == 20
    assert not encoded


def test_each_layer_has_distances_for_the_same_segments(heard):
    found = heard.replace(front_end="mfcc").second_pass.layer_distances()
    assert list(found.layers) == [0, 1, 2, 3, 4]
    right = [np.mean(table.argmax(axis=1) == found.phones) for table in found.layers.values()]
    assert found.first_pass.shape == found.layers[0].shape and max(right[1:]) > max(right[0], 0.6)


def test_a_run_refuses_other_weights_and_takes_a_copy_of_its_own(
    few, folder, tmp_path, monkeypatch
):
    experiment = Experiment(**few, encoder=folder("wav2vec2"), encoder_layers="0")
    Recogniser.of(experiment).save(tmp_path / "model")
    said = experiment.utterances("test")[0]
    before = Recogniser.load(tmp_path).transcribe(said)[0].words
    shutil.copytree(tmp_path / "encoder", tmp_path / "data" / "encoder")
    folder("wav2vec2", seed=1)
    with pytest.raises(InputError, match="not those of"):
        Recogniser.load(tmp_path).transcribe(said)
    assert Recogniser.load(tmp_path).transcribe(said, rescore=False)
    shutil.rmtree(tmp_path / "encoder")
    with pytest.raises(InputError, match=r"no encoder at .* Put its config\.json"):
        Recogniser.load(tmp_path).transcribe(said)
    monkeypatch.setenv("WORKBENCH_DATA", str(tmp_path / "data"))
    assert Recogniser.load(tmp_path).transcribe(said)[0].words == before


def states_of(folder):
    return Encoder.named(str(folder), "auto").hidden_states(np.ones(4000), 8000, np.full(48, 3))


@pytest.mark.parametrize("kind", ["whisper", "hubert", "wavlm"])
def test_each_family_loads_from_a_folder_whose_code_is_never_run(kind, folder):
    saved = folder(kind)
    (saved / "own.py").write_text("raise SystemExit('it was run')")
    config = json.loads((saved / "config.json").read_text())
    config["auto_map"] = {"AutoModel": "own.Model", "AutoConfig": "own.Config"}
    (saved / "config.json").write_text(json.dumps(config))
    assert states_of(saved).shape == (25, 32)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: (f / "model.safetensors").rename(f / "pytorch_model.bin"), "only from safet"),
        (lambda f: (f / "model.safetensors").write_text("cut short"), "damaged"),
        (lambda f: (f / "config.json").write_text("{"), "damaged"),
        (lambda f: (f / "config.json").write_text('{"model_type": "bert"}'), "type bert"),
        (lambda f: (f / "adapter_config.json").write_text("{}"), "patched"),
    ],
)
def test_a_bad_folder_is_explained(folder, spoil, message):
    spoil(saved := folder())
    with pytest.raises(InputError, match=message):
        states_of(saved)


def test_weights_that_lack_a_layer_are_refused(folder):
    config = json.loads(((saved := folder()) / "config.json").read_text())
    (saved / "config.json").write_text(json.dumps(config | {"encoder_layers": 3}))
    with pytest.raises(InputError, match=r"lack encoder\.layers\.2"):
        states_of(saved)
    with pytest.raises(InputError, match="layers 0 to 3"):
        Encoder.named(str(saved), (4,))


def test_with_no_network_and_no_copy_the_message_says_how_to_supply_one(few, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match=r"Could not get nobody/nothing(.|\n)*Put its config"):
        Experiment(**few, encoder="nobody/nothing").score("hmm")


def test_without_the_extra_the_message_names_the_command(small, monkeypatch):
    monkeypatch.setattr(encoder_files, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r'pip install "\.\[pretrained\]"'):
        Experiment(**small, front_end="encoder").score("hmm")


def test_a_params_file_names_a_folder_beside_it_or_else_a_model(tmp_path):
    (tmp_path / "models/mine").mkdir(parents=True)
    for text, expected in [("models/mine", tmp_path / "models/mine"), (TINY, TINY)]:
        (tmp_path / "p.yaml").write_text(f"encoder: {text}")
        assert read_settings(tmp_path / "p.yaml") == {"encoder": str(expected)}


@pytest.mark.parametrize(
    ("arguments", "needed"),
    [("best", False), ("pretrained", True), ("demo --out x --set front_end=encoder", True)],
)
def test_make_knows_when_to_install_the_extra(arguments, needed):
    script = Path(__file__).parents[2] / "scripts" / "needs_encoder.py"
    assert subprocess.run([sys.executable, script, *arguments.split()]).returncode == (not needed)

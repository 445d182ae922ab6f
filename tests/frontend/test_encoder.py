import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.decomposition import PCA

from workbench.frontend import encoder
from workbench.frontend.encoder import EncoderNetwork, Reduction, at_frames
from workbench.records.frames import Activity

torch = pytest.importorskip("torch", reason='pip install ".[pretrained]"')
transformers = pytest.importorskip("transformers", reason='pip install ".[pretrained]"')


@pytest.fixture(scope="module", params=["whisper", "wav2vec2"])
def network(request, random_encoder):
    model, extractor = random_encoder(request.param)
    return EncoderNetwork(model.encoder if request.param == "whisper" else model, extractor)


def noise(frames):
    samples = np.random.default_rng(0).normal(0, 0.05, 240 + 160 * frames).astype(np.float32)
    return samples, np.full(frames, Activity.SPEECH, np.int8)


def test_whispers_layers_equal_its_own_forward_pass(random_encoder):
    model, extractor = random_encoder("whisper")
    samples = np.random.default_rng(0).normal(size=480_000 - 4120).astype(np.float32)
    samples *= 0.05 / np.sqrt(np.square(samples).mean())
    spectra = extractor(np.pad(samples, (120, 0)), sampling_rate=16000, return_tensors="pt")
    with torch.no_grad():
        own = model.encoder(spectra.input_features, output_hidden_states=True)
    expected = torch.cat([*own.hidden_states[:2], own.last_hidden_state], dim=2)[0, 1:]
    found = EncoderNetwork(model.encoder, extractor)._encode(samples, [0, 1, 2])
    assert found == approx(expected.numpy(), abs=1e-3)


@pytest.mark.parametrize("frames", [0, 1, 2, 101, 2001, 3100])
def test_any_length_gives_a_finite_row_for_each_frame(network, frames):
    samples, activity = noise(frames)
    rows = at_frames(network.hidden_states(samples, activity, [1, 2]), activity)
    assert rows.shape == (frames, 32) and np.isfinite(rows).all()


@pytest.mark.parametrize("frame", [40, 1990, 2300])
def test_a_click_shows_in_its_own_frame_in_any_window(network, frame):
    samples, activity = noise(2400)
    clicked = samples.copy()
    clicked[160 * frame + 170 :][:60] = 0.5
    plain, changed = (network.hidden_states(s, activity, [0]) for s in (samples, clicked))
    change = np.abs(at_frames(changed, activity) - at_frames(plain, activity)).sum(axis=1)
    assert abs(change.argmax() - frame) <= 2


def test_a_tightly_cut_clip_is_heard_as_if_silence_came_first(network):
    samples, activity = noise(100)
    led = np.append([Activity.QUIET] * 20, activity)
    expected = network.hidden_states(np.pad(samples, (20 * 160, 0)), led, [2])[10:]
    assert np.array_equal(network.hidden_states(samples, activity, [2]), expected)


def test_a_click_at_the_start_gets_no_lead_in():
    assert not encoder._starts_at_once(np.repeat([Activity.SPEECH, Activity.QUIET], [6, 40]))


def test_pauses_and_loudness_change_nothing(network):
    samples, activity = noise(100)
    paused = np.insert(activity, 40, [Activity.PAUSE] * 333)
    longer = np.insert(samples / 8, 40 * 160, np.ones(333 * 160))
    plain = at_frames(network.hidden_states(samples, activity, [2]), activity)
    rows = at_frames(network.hidden_states(longer, paused, [2]), paused)
    assert rows[paused != Activity.PAUSE] == approx(plain, abs=0.01)


def test_a_long_recording_is_heard_a_window_at_a_time(network, monkeypatch):
    heard, encode = [], EncoderNetwork._encode
    monkeypatch.setattr(
        EncoderNetwork, "_encode", lambda *job: heard.append(len(job[1])) or encode(*job)
    )
    network.hidden_states(*noise(7000), [0])
    assert len(heard) == 4 and max(heard) <= 25 * encoder.RATE


@given(st.integers(0, 10**6), st.integers(1, 6))
def test_the_reduction_is_standardising_and_pca(seed, components):
    random = np.random.default_rng(seed)
    rows = (random.normal(size=(1500, 8)) @ random.normal(size=(8, 8)) + 5).astype(np.float32)
    pca = PCA(components).fit(standard := (rows - rows.mean(axis=0)) / rows.std(axis=0))
    expected = pca.transform(standard) / pca.explained_variance_**0.25
    assert np.abs(Reduction.fit(rows, components)(rows)) == approx(np.abs(expected), abs=0.02)


def test_constant_states_reduce_to_zero():
    rows = np.full((3, 5), 2, np.float16)
    assert Reduction.fit(rows, 9)(rows).tolist() == [[0] * 5] * 3

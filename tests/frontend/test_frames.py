import numpy as np
from pytest import approx

from workbench.frontend.context import delta_projection, project
from workbench.frontend.normalise import SpeakerNormaliser
from workbench.records.frames import Activity, Frames


def test_deltas_of_a_parabola_are_its_derivatives_and_stop_at_an_utterances_end():
    time = np.arange(20.0)
    frames = Frames.join([time[:, None] ** 2, np.full((6, 1), 7)], np.zeros(2, int))
    parabola, level = project(frames, delta_projection(1))
    assert parabola[4:-4] == approx(np.transpose([time**2, 2 * time, 0 * time + 2])[4:-4], abs=1e-3)
    assert level == approx(np.tile([7, 0, 0], (6, 1)), abs=1e-5)


def test_a_long_speaker_is_normalised_by_their_own_speech_and_a_short_one_by_the_training_set():
    random = np.random.default_rng(0)
    normalise = SpeakerNormaliser(np.zeros(2), np.ones(2))
    long, short = random.normal(3, 2, (20_000, 2)), random.normal(1, 1, (2, 2))
    found = normalise(Frames.join([long, short], np.arange(2)))
    assert found[0] == approx((long - long.mean(axis=0)) / long.std(axis=0), abs=0.05)
    assert found[1] == approx(short, abs=0.1)


def test_only_speech_is_measured_and_unknown_silence_becomes_the_usual_kind():
    random = np.random.default_rng(0)
    speech, quiet = random.normal(50, 3, (3000, 2)), random.normal(20, 1, (1000, 2))
    kinds = np.repeat([Activity.SPEECH, Activity.QUIET, Activity.PAUSE], [3000, 1000, 9000])
    clean = Frames.join([np.vstack([speech, quiet])], np.zeros(1), [kinds[:4000]])
    padded = Frames.join([np.vstack([speech, quiet, np.zeros((9000, 2))])], np.zeros(1), [kinds])
    normalise = SpeakerNormaliser.fit(clean, variance=False, background=True)
    found = normalise(padded).values
    assert found[:3000] == approx(speech - speech.mean(axis=0), abs=1e-3)
    assert found[4000:].mean(axis=0) == approx([-30, -30], abs=1)

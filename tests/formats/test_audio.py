import numpy as np
import pytest
import soundfile

from workbench.errors import InputError
from workbench.formats.audio import MAX_SECONDS, audio_info, read_audio


def tone(rate, seconds=1.0):
    return 0.4 * np.sin(2 * np.pi * 440 * np.arange(int(rate * seconds)) / rate)


@pytest.mark.parametrize(
    ("name", "options", "rate", "tolerance"),
    [
        ("a.wav", {"subtype": "PCM_16"}, 8000, 1e-3),
        ("é b.wav", {"subtype": "PCM_24"}, 44100, 1e-3),
        ("a.wav", {"subtype": "FLOAT"}, 48000, 1e-3),
        ("a.flac", {}, 22050, 1e-3),
        ("a.sph", {"format": "NIST"}, 16000, 1e-3),
        ("a.ogg", {}, 32000, 0.03),
        ("a.mp3", {}, 44100, 0.03),
    ],
)
def test_stereo_is_mixed_down_and_resampled(tmp_path, name, options, rate, tolerance):
    soundfile.write(tmp_path / name, np.outer(tone(rate), [1.5, 0.5]), rate, **options)
    samples = read_audio(tmp_path / name, 16000)
    assert samples.dtype == np.float32
    assert audio_info(tmp_path / name) == (rate, 1.0)
    np.testing.assert_allclose(samples[800:-800], tone(16000)[800:-800], atol=tolerance)


@pytest.mark.parametrize("suffix", ["wav", "flac", "ogg", "mp3"])
def test_a_part_equals_the_same_samples_of_the_whole(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    soundfile.write(path, np.random.default_rng(0).normal(0, 0.05, 160000), 16000)
    whole = read_audio(path, 16000)
    for first in range(0, 156000, 4000):
        part = read_audio(path, 16000, first / 16000, first / 16000 + 0.25)
        np.testing.assert_allclose(part, whole[first : first + 4000], atol=1e-6)


def test_floats_past_full_scale_are_scaled_not_clipped(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.array([100.0, -400.0, 200.0]), 16000, "FLOAT")
    assert read_audio(tmp_path / "a.wav", 16000).tolist() == [0.25, -1, 0.5]


@pytest.mark.parametrize("length", [0, 1, 8000])
def test_digital_silence_stays_silent(tmp_path, length):
    soundfile.write(tmp_path / "a.wav", np.zeros(length), 8000)
    assert read_audio(tmp_path / "a.wav", 16000).tolist() == [0] * 2 * length


def test_only_an_utterance_is_limited_in_length(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(10 * (MAX_SECONDS + 1)), 10)
    assert len(read_audio(tmp_path / "a.wav", 10, 100, 400)) == 3000
    with pytest.raises(InputError, match="over the limit of 1800 s"):
        read_audio(tmp_path / "a.wav", 16000)


def test_times_may_be_rounded_up_but_not_outside_the_recording(tmp_path):
    soundfile.write(tmp_path / "a.wav", tone(8000), 8000)
    assert len(read_audio(tmp_path / "a.wav", 8000, 0.5, 1.1)) == 4000
    for start, end in [(0, 900), (2, None), (-1, 1)]:
        with pytest.raises(InputError, match=r"lasts 1\.00 s"):
            read_audio(tmp_path / "a.wav", 8000, start, end)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("nan.wav", "NaN"),
        ("text.wav", "not readable as audio"),
        ("a.raw", "no header"),
        ("absent.wav", "no such file"),
        (".", "cannot be read"),
    ],
)
def test_refusals(tmp_path, name, message):
    soundfile.write(tmp_path / "nan.wav", np.array([0, np.nan] * 400), 8000, "FLOAT")
    (tmp_path / "text.wav").write_bytes(b"not a recording")
    (tmp_path / "a.raw").write_bytes(bytes(100))
    with pytest.raises(InputError, match=message):
        read_audio(tmp_path / name, 16000)


@pytest.mark.parametrize(
    ("coding", "tolerance"), [("pcm_le", 0), ("pcm_be", 0), ("ulaw", 0.01), ("ulaw_nist", 0.01)]
)
def test_sphere_equals_the_wav_that_it_came_from(format_samples, an4, coding, tolerance):
    original = read_audio(an4 / "wav/an4test_clstk/fcaw/an406-fcaw-b.wav", 16000)
    samples = read_audio(format_samples / f"sphere/made_an4_{coding}.sph", 16000)
    np.testing.assert_allclose(samples, original, atol=tolerance)


@pytest.mark.parametrize(
    ("name", "rate", "channels"), [("lhotse__stereo", 8000, 2), ("pocketsphinx__chan3", 11025, 1)]
)
def test_sphere_equals_its_bytes(format_samples, name, rate, channels):
    path = format_samples / f"sphere/{name}.sph"
    expected = np.fromfile(path, "<i2", offset=1024).reshape(-1, channels).mean(axis=1) / 32768
    np.testing.assert_allclose(read_audio(path, rate), expected, atol=1e-7)


@pytest.mark.parametrize("coding", ["pcm_le", "ulaw_nist"])
def test_shorten_is_refused_with_the_command_that_converts_it(format_samples, coding):
    with pytest.raises(InputError, match=r"shorten.*sph2pipe"):
        read_audio(format_samples / f"sphere/made_an4_{coding}_shorten.sph", 16000)


def test_advice_on_shorten_names_no_file_to_write(tmp_path):
    fields = "sample_rate -i 8000\nsample_coding -s27 ulaw,embedded-shorten-v2.00\nend_head\n"
    (tmp_path / "a.wav").write_bytes(f"NIST_1A\n   1024\n{fields}".ljust(1040).encode())
    with pytest.raises(InputError, match=r"sph2pipe.*new folder") as error:
        read_audio(tmp_path / "a.wav", 8000)
    assert str(error.value).count("a.wav") == 1

import av
import kaldiio
import numpy as np
import pytest
import soundfile

from workbench.errors import InputError
from workbench.formats.addresses import with_channel
from workbench.formats.audio import AUDIO_SUFFIXES, MAX_SECONDS, audio_info, read_audio
from workbench.formats.features import is_feature_file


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
    ("coding", "tolerance"),
    [("pcm_le", 0), ("pcm_be", 0), ("pcm_le_shorten", 0), ("ulaw", 0.01), ("ulaw_nist", 0.01)],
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


def test_advice_on_shorten_names_no_file_to_write(tmp_path):
    fields = "sample_rate -i 8000\nsample_coding -s27 ulaw,embedded-shorten-v2.00\nend_head\n"
    (tmp_path / "a.wav").write_bytes(f"NIST_1A\n   1024\n{fields}".ljust(1040).encode())
    with pytest.raises(InputError, match=r"sph2pipe.*new folder") as error:
        read_audio(tmp_path / "a.wav", 8000)
    assert str(error.value).count("a.wav") == 1


def noise(length, seed=0):
    return np.random.default_rng(seed).normal(0, 0.1, length).astype(np.float32)


@pytest.mark.parametrize(
    "gains", [(1, -1), (1, 0), (0, 1), (1, 1, -1, -1), (0, 1, 0, -1, 0, 0), (1.5, -0.5)]
)
def test_inverted_and_silent_channels_give_the_mono_recording(tmp_path, gains):
    soundfile.write(tmp_path / "a.wav", np.outer(tone(8000), gains), 8000, "FLOAT")
    np.testing.assert_allclose(read_audio(tmp_path / "a.wav", 8000), tone(8000), atol=1e-6)


def test_unrelated_channels_are_averaged_or_read_alone(tmp_path):
    path, left, right = tmp_path / "a.wav", noise(8000, 1), noise(8000, 2)
    soundfile.write(path, np.column_stack([left, right]), 8000, "FLOAT")
    np.testing.assert_allclose(read_audio(path, 8000), (left + right) / 2, atol=1e-6)
    np.testing.assert_array_equal(read_audio(with_channel(path, 1), 8000, 0.5), right[4000:])
    with pytest.raises(InputError, match="no channel 2"):
        read_audio(with_channel(path, 2), 8000)


def encode(path, codec, channels, rate, **options):
    """Write samples of shape (channels, samples) with FFmpeg."""
    layout = ["mono", "stereo"][len(channels) - 1]
    frame = av.AudioFrame.from_ndarray(np.float32(channels), format="fltp", layout=layout)
    frame.sample_rate, frame.pts = rate, 0
    with av.open(str(path), "w", options=options) as container:
        track = container.add_stream(codec, rate=rate, layout=layout, options={"b": "96000"})
        container.mux([*track.encode(frame), *track.encode(None)])
    return path


CODECS = {
    "a.m4a": "aac",
    "a.mp4": "alac",
    "a.aac": "aac",
    "a.webm": "libopus",
    "a.mka": "flac",
    "a.wma": "wmav2",
    "a.caf": "alac",
    "a.mp3": "libmp3lame",
    "a.oga": "flac",
    "a.w64": "pcm_s16le",
}


@pytest.mark.parametrize("name", CODECS)
def test_compressed_types_are_told_from_their_content(tmp_path, name):
    path = encode(tmp_path / name, CODECS[name], [tone(48000), -tone(48000)], 48000)
    assert path.suffix in AUDIO_SUFFIXES
    upload = path.rename(tmp_path / "upload.wav")
    assert audio_info(upload) == (48000, pytest.approx(1, abs=0.06))
    spectrum = abs(np.fft.rfft(read_audio(upload, 8000, 0.2, 0.7))) / 2000
    assert (2 * spectrum.argmax(), spectrum.max()) == (440, pytest.approx(0.4, abs=0.03))


def test_parts_of_a_compressed_recording_come_from_one_decoding(tmp_path, monkeypatch):
    original = np.round(noise(160000) * 32768) / 32768
    path = encode(tmp_path / "a.m4a", "alac", [original], 16000)
    opened, av_open = [], av.open
    monkeypatch.setattr(av, "open", lambda *a, **k: opened.append(a) or av_open(*a, **k))
    for first in range(150000, 0, -7001):
        part = read_audio(path, 16000, first / 16000, first / 16000 + 0.25)
        np.testing.assert_allclose(part, original[first : first + 4000], atol=1e-4)
    assert len(opened) == 1
    encode(path, "alac", [original[:8000]], 16000)
    assert audio_info(path).seconds == 0.5

    path.write_bytes(path.read_bytes()[:1000])
    opened.clear()
    for start in 0.1, 0.2:
        with pytest.raises(InputError, match="cut short"):
            read_audio(path, 16000, start)
    assert len(opened) == 1


@pytest.mark.parametrize(
    "name",
    [
        *sorted(CODECS.keys() - {"a.oga"}),
        *(f"b.{s}" for s in ("wav", "rf64", "aiff", "au", "nist", "flac", "ogg")),
    ],
)
def test_a_file_cut_to_a_third_is_refused(tmp_path, name):
    path = tmp_path / name
    if name in CODECS:
        encode(path, CODECS[name], [noise(144000)], 48000)
    else:
        soundfile.write(path, noise(144000), 48000)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 3])
    with pytest.raises(InputError, match="cut short"):
        read_audio(path, 16000)


@pytest.mark.parametrize("size", [0, 0xFFFFFFFF, 0x7FFFFFFF, 0x7FFFF000, 16044])
def test_a_streamed_wav_is_read_to_its_end(tmp_path, size):
    path = tmp_path / "a.wav"
    soundfile.write(path, tone(8000), 8000)
    content = bytearray(path.read_bytes())
    content[4:8] = content[40:44] = size.to_bytes(4, "little")
    path.write_bytes(content)
    np.testing.assert_allclose(read_audio(path, 8000), tone(8000), atol=1e-4)


def test_a_streamed_flac_is_read_to_its_end(tmp_path):
    path = tmp_path / "a.flac"
    soundfile.write(path, tone(8000), 8000)
    content = bytearray(path.read_bytes())
    content[22:42] = bytes(20)  # the sample count and checksum
    path.write_bytes(content)
    assert audio_info(path) == (8000, 1.0)
    np.testing.assert_allclose(read_audio(path, 8000, 0.5), tone(8000)[4000:], atol=1e-4)


@pytest.mark.parametrize(
    ("name", "options"), [("a.webm", {"live": "1"}), ("a.mp3", {"write_xing": "0"})]
)
def test_a_compressed_file_need_not_state_its_length(tmp_path, name, options):
    path = encode(tmp_path / name, CODECS[name], [noise(96000)], 48000, **options)
    assert audio_info(path).seconds == pytest.approx(2, abs=0.06)


def test_recordings_in_a_kaldi_archive(tmp_path):
    recordings = {"a": np.int16(noise(800) * 32768), "b": np.int16(noise(900, 1) * 32768)}
    entries = {key: (8000, samples) for key, samples in recordings.items()}
    kaldiio.save_ark(str(tmp_path / "wav.ark"), entries, scp=str(tmp_path / "wav.scp"))
    for line in (tmp_path / "wav.scp").read_text().splitlines():
        key, entry = line.split(maxsplit=1)
        assert not is_feature_file(tmp_path / entry)
        samples = read_audio(tmp_path / entry, 8000, 0.01)
        np.testing.assert_array_equal(samples * 32768, recordings[key][80:])

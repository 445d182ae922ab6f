import struct
from pathlib import Path

import kaldiio
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from workbench.errors import InputError
from workbench.formats.addresses import source_file
from workbench.formats.features import is_feature_file, read_features

FEATURES = np.random.default_rng(0).normal(size=(20, 5)).astype(np.float32)


def htk_bytes(features, period=100000, kind=9):
    header = struct.pack(">iihh", len(features), period, 4 * features.shape[1], kind)
    return header + features.astype(">f4").tobytes()


def archive_entry(folder, features, **options):
    kaldiio.save_ark(str(folder / "a.ark"), {"u": features}, **options)
    return folder / "a.ark:2"


@given(arrays("f4", array_shapes(min_dims=2, max_dims=2), elements=st.floats(-99, 99, width=32)))
def test_write_then_read(tmp_path_factory, features):
    folder = tmp_path_factory.mktemp("features")
    (folder / "any.name").write_bytes(htk_bytes(features))
    np.save(folder / "a.npy", features.astype(float))
    for path in (folder / "any.name", folder / "a.npy", archive_entry(folder, features)):
        assert is_feature_file(path)
        np.testing.assert_array_equal(read_features(path), features, strict=True)


@pytest.mark.parametrize(
    "options", [{"text": True}, *({"compression_method": m} for m in (2, 3, 5))]
)
def test_text_and_compressed_archives(tmp_path, options):
    entry = archive_entry(tmp_path, FEATURES, **options)
    assert source_file(entry) == tmp_path / "a.ark"
    np.testing.assert_allclose(read_features(entry), FEATURES, atol=0.03)


def test_a_text_matrix_may_start_with_a_whole_number(tmp_path):
    (tmp_path / "a.ark").write_bytes(b"u  [\n  0 1.5 \n  2 -3e-1 ]\nv  [\n  9 9 ]\n")
    np.testing.assert_allclose(read_features(tmp_path / "a.ark:2"), [[0, 1.5], [2, -0.3]])


def test_a_pickle_in_an_archive_is_not_loaded(tmp_path):
    with pytest.raises(InputError, match="no whole Kaldi matrix"):
        read_features(archive_entry(tmp_path, FEATURES, write_function="pickle"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.htk", htk_bytes(FEATURES, period=625), "every 0.0625 ms"),
        ("a.htk", htk_bytes(FEATURES)[:-4], "cut short"),
        ("a.htk", htk_bytes(FEATURES, kind=0), "WAVEFORM"),
        ("a.htk", htk_bytes(FEATURES, kind=9 | 0o10000) + b"\0\0", "checksum"),
        ("a.htk", htk_bytes(FEATURES * np.nan), "NaN"),
        ("a.htk", htk_bytes(np.zeros((180001, 1))), "over the limit"),
        ("a.ark:0", b"\0BFM \4\xff\xff\xff\x7f\4\1\0\0\0", "over the limit"),
        ("a.ark:0", b"\0BFM \4\2\0\0\0\4\1\0\0\0", "no whole Kaldi matrix"),
        ("a.ark", b"", "OFFSET"),
        ("a.npy", b"", "not a NumPy array"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(tmp_path, name, content, message):
    source_file(tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_features(tmp_path / name)


@pytest.mark.parametrize("array", [np.zeros(5), np.zeros((2, 2), complex), np.array([[None]])])
def test_npy_must_be_a_real_matrix(tmp_path, array):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(InputError, match="numbers"):
        read_features(tmp_path / "a.npy")


def test_recordings_are_not_features():
    assert not is_feature_file(Path("a.WAV"))
    assert not is_feature_file(Path("absent"))


@pytest.mark.parametrize(
    ("name", "frames"),
    [
        ("htk__s22.mfc", 63),
        ("pyhtk__file.htk", 623),
        ("kaldi__test.wav.fea_htk.1", 142),
        ("kaldi__test.wav.plp_htk.1", 142),
    ],
)
def test_htks_own_deltas_follow_from_the_statics_as_read(format_samples, name, frames):
    features = read_features(format_samples / "htk_features" / name)
    assert features.shape == (frames, 39)
    statics, deltas = features[:, :13], features[2:-2, 13:26]
    slopes = (statics[3:-1] - statics[1:-3] + 2 * (statics[4:] - statics[:-4])) / 10
    np.testing.assert_allclose(deltas, slopes, atol=2e-3)


def test_htk_filter_bank_under_an_unusual_name(format_samples):
    path = format_samples / "htk_features/kaldi__test.wav.fbank_htk.1"
    assert is_feature_file(path)
    assert read_features(path).shape == (142, 23)


def test_sphinx_cepstra_are_not_taken_for_htk(format_samples):
    with pytest.raises(InputError, match="Sphinx"):
        read_features(format_samples / "sphinx_mfc/pocketsphinx__goforward.mfc")


@pytest.mark.parametrize(
    ("ranges", "expected"),
    [
        ("[2:5]", FEATURES[2:6]),
        ("[0:0,1:3]", FEATURES[:1, 1:4]),
        ("[:,0:1]", FEATURES[:, :2]),
        ("[10:22]", FEATURES[10:]),
    ],
)
def test_kaldi_ranges_include_both_ends(tmp_path, ranges, expected):
    entry = Path(f"{archive_entry(tmp_path, FEATURES)}{ranges}")
    assert is_feature_file(entry)
    assert source_file(entry) == tmp_path / "a.ark"
    np.testing.assert_array_equal(read_features(entry), expected)


@pytest.mark.parametrize("ranges", ["[10:23]", "[20:21]", "[5:2]", "[0:1,0:5]", "[x]", "[:,:,:]"])
def test_a_kaldi_range_must_lie_in_its_matrix(tmp_path, ranges):
    with pytest.raises(InputError, match=r"shape \(20, 5\), so no part"):
        read_features(Path(f"{archive_entry(tmp_path, FEATURES)}{ranges}"))


@pytest.mark.parametrize("period", [0.005, 0.02, 0.025])
def test_frames_of_another_period_keep_their_times(tmp_path, period):
    times = (np.arange(round(1 / period))[:, None] + 0.5) * period
    np.save(tmp_path / "a.npy", times)
    (tmp_path / "a.htk").write_bytes(htk_bytes(times, period=round(period * 1e7)))
    for features in read_features(tmp_path / "a.npy", period), read_features(tmp_path / "a.htk"):
        assert len(features) == 100
        assert features[1:-1, 0] == pytest.approx(np.arange(1.5, 99) / 100, abs=1e-6)

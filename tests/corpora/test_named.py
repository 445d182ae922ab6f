import hashlib
import io
import threading
import zipfile
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from workbench.corpora import named
from workbench.corpora.check import check_corpus
from workbench.corpora.loading import load_corpus
from workbench.errors import InputError

RECORDING = "recordings/7_ann_0.wav"


def archive(content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as file:
        file.writestr(f"fsdd-commit/{RECORDING}", content)
        file.writestr("fsdd-commit/README.md", "Not part of the digest.")
    return buffer.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.send_header("Content-Length", len(self.server.body) + self.server.withheld)
        self.end_headers()
        self.wfile.write(self.server.body)


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A loopback server in the place of fsdd's home, and an empty data folder."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status, server.body, server.withheld, server.requests = 200, archive(b"ok"), 0, 0
        url = f"http://127.0.0.1:{server.server_port}/fsdd.zip"
        digest = hashlib.sha256(RECORDING.encode() + hashlib.sha256(b"ok").digest()).hexdigest()
        monkeypatch.setitem(named.DOWNLOADS, "fsdd", named.Download(url, (RECORDING,), digest))
        monkeypatch.setenv("WORKBENCH_DATA", str(tmp_path / "data"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_corpus_is_downloaded_once(server, tmp_path):
    (utterance,) = load_corpus("fsdd").utterances
    assert (utterance.words, utterance.speaker) == (("SEVEN",), "ann")
    assert load_corpus("fsdd").utterances == (utterance,)
    assert server.requests == 1
    assert [path.name for path in (tmp_path / "data").iterdir()] == ["fsdd"]


@pytest.mark.parametrize(
    "fault",
    [{"withheld": 100}, {"body": archive(b"other")}, {"body": b"<html>"}, {"status": 404}],
    ids=["broken off", "wrong content", "not an archive", "not found"],
)
def test_a_failed_download_leaves_nothing(server, tmp_path, fault):
    vars(server).update(fault)
    with pytest.raises(InputError, match="by hand"):
        load_corpus("fsdd")
    assert list((tmp_path / "data").iterdir()) == []


def test_a_data_folder_that_cannot_be_made(server, tmp_path):
    (tmp_path / "data").touch()
    with pytest.raises(InputError, match="set WORKBENCH_DATA"):
        load_corpus("fsdd")


def test_the_pinned_digests(an4, fsdd):
    for folder in (an4, fsdd):
        download = named.DOWNLOADS[folder.name]
        assert named.digest_files(folder, download.used) == download.digest


def test_an4(an4):
    corpus = load_corpus("an4")
    assert Counter(u.split for u in corpus.utterances) == {"train": 948, "test": 130}
    assert sum(len(u.words) for u in corpus.utterances if u.split == "test") == 773
    assert len({u.speaker for u in corpus.utterances}) == 84
    assert all(u.id == u.audio.stem for u in corpus.utterances)
    assert corpus.lexicon.name == "an4.dic"


def test_fsdd(fsdd):
    corpus = load_corpus("fsdd")
    counts = Counter((u.speaker, u.words, u.split) for u in corpus.utterances)
    assert list(counts.values()) == [50] * 60
    assert counts["theo", ("ZERO",), None] == 50


def test_the_demo_is_small_sound_and_says_that_it_is_synthetic():
    assert sum(path.stat().st_size for path in named.DEMO_FOLDER.iterdir()) <= 4e6
    assert len({u.speaker for u in load_corpus("demo").utterances}) >= 24
    report = check_corpus("demo")
    assert report.problems == ()
    (note,) = report.notes
    assert "synthetic" in note

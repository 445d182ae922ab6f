import numpy as np
import pytest
import soundfile

from workbench.errors import InputError
from workbench.formats.spoken_text import read_spoken_text


@pytest.fixture
def spoken(tmp_path):
    """The words of a text beside three seconds of audio."""
    soundfile.write(tmp_path / "a.wav", np.zeros(24000), 8000)

    def read(text):
        (tmp_path / "a.txt").write_text(text, "utf-8")
        return " ".join(read_spoken_text(tmp_path / "a.txt", tmp_path / "a.wav"))

    return read


TIMED = {
    "timit": "0 46797 open gate 5\n",
    "timit words": "2260 4600 open\n4600 8640 gate\n9000 12000 5\n",
    "samples that span the audio": "1200 23000 open gate 5",
    "audacity": "0.500000\t1.000000\topen gate\n\\\t100.0\t900.0\n1.200000\t2.000000\t5\n",
    "audacity, unsorted and with commas": "1,20\t2,00\tgate 5\n0,50\t1,00\topen\n2,5\t2,5\t\n",
    "one label": "0.25 1.30 open gate 5",
    "exponents": "0.0e+00 5.0e-01 open\n5.0e-01 1.5e+00 gate 5",
    "whole seconds": "0 1 open\n1 2 gate\n2 3 5",
    "htk": "0 900000 sil\n900000 5000000 open\n5000000 7000000 gate\n7000000 9000000 5",
    "htk phones": "0 900000 ow -3.5 open\n900000 2000000 p -2.0\n2000000 3000000 g -1.0 gate\n"
    "3000000 4000000 f -1.0 5",
    "commas": "0.0,0.5,open\n0.5,1.5,gate 5",
    "header": "Start\tEnd\tText\n0\t1\topen\n1\t2\tgate 5",
    "more columns": "speaker,word,start_time,end\nann,open,0.1,0.5\nann,gate,1,2\nann,5,2,3",
    "srt": "1\n00:00:00,100 --> 00:00:01,000\n<i>open</i>\ngate\n\n"
    "2\n00:00:01,000 --> 00:00:02,000\n5",
    "vtt": "WEBVTT\nKind: captions\n\nintro\n00:00.100 --> 00:01.000 align:start\n"
    "<v Ann Lee>open\n\nNOTE checked\n\n00:01.000 --> 00:02.000\ngate <00:01.500>5",
    "sbv": "0:00:00.100,0:00:01.000\nopen\n\n0:00:01.000,0:00:02.000\ngate 5",
    "whisper": "[00:00.000 --> 00:01.000]  open\n[00:01.000 --> 00:02.000]  gate 5",
    "lyrics": "[00:00.10]open\n[00:01.20]gate 5",
    "stamps": "0:00\nopen\n00:00:01 gate (00:02) 5",
    "fields": "# checked twice\nSpeaker: Ann\nText:  open gate 5\nConf: 3",
    "title": "Transcript\n\nopen gate 5",
}


@pytest.mark.parametrize("kind", TIMED)
def test_times_and_headers_are_not_words(spoken, kind):
    assert spoken(TIMED[kind]) == "open gate 5"


def test_empty_labels_are_no_words(spoken):
    assert spoken("0.00\t0.15\t\n0.15\t0.30\t\n") == ""


def test_a_digit_may_follow_its_times(spoken):
    assert spoken("0 24000 7") == spoken("0.000\t1.250\t7") == "7"


@pytest.mark.parametrize(
    "text",
    [
        "5 3 1",
        "0 1 2",
        "0 1 2\n3 4 5",
        "1\t2\t3",
        "0 100 200",
        "0 3000",
        "1 2 go",
        "0 7 oh 5",
        "1990 2000 were good years",
        "1,000 2,000 or more",
        "0.5 1.5 2.5",
        "10:30 is fine",
        "10:30",
        "start the text\nat 5",
        "it costs 1.50",
        "transcript",
        "",
    ],
)
def test_spoken_numbers_stay(spoken, text):
    assert spoken(text) == " ".join(text.split())


@pytest.mark.parametrize(
    "text",
    [
        "0 2 go home",
        "0.00-0.50 open",
        "open 0 4800\ngate 4800 9000",
        "a 1 0.10 0.40 open",
        "open 0.1 0.5\ngate 0.5 0.9",
        "0.25 125 open\n0.5 125 gate\nend of labels",
        "Ann's recording\n0 46797 open gate",
    ],
)
def test_doubtful_numbers_are_refused(spoken, text):
    with pytest.raises(InputError, match="cannot tell times from spoken numbers"):
        spoken(text)


@pytest.mark.parametrize("text", ['File type = "ooTextFile"\nxmin = 0', '{"text": "open"}'])
def test_other_formats_are_refused(spoken, text):
    with pytest.raises(InputError, match="plain text"):
        spoken(text)

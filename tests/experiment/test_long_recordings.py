from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from workbench import Experiment
from workbench.experiment import recogniser as recogniser_module
from workbench.experiment import recordings
from workbench.frontend.pauses import LONGEST_PIECE, cuts_at_pauses
from workbench.records.corpus import Utterance
from workbench.records.frames import Activity
from workbench.scoring.anchors import RUN, anchors
from workbench.scoring.edits import count_errors


@given(st.lists(st.tuples(st.integers(1, 7000), st.integers(1, 80)), min_size=1, max_size=8))
def test_every_pause_is_cut_and_no_piece_is_too_long(runs):
    activity = np.repeat([Activity.SPEECH, Activity.QUIET] * len(runs), np.ravel(runs))
    cuts, ends = cuts_at_pauses(activity), np.cumsum(runs).reshape(-1, 2)
    assert all(0 < b - a <= LONGEST_PIECE for a, b in pairwise([0, *cuts, len(activity)]))
    assert {(a + b) // 2 for a, b in ends[:-1] if b - a >= 50} <= set(cuts)


@given(st.text("ab", max_size=14), st.text("ab", max_size=14))
def test_anchors_are_a_longest_common_subsequence_of_runs(heard, said):
    first, second = ([t[i : i + RUN] for i in range(len(t) - RUN + 1)] for t in (heard, said))
    longest = np.zeros((len(first) + 1, len(second) + 1))
    for i, j in np.ndindex(len(first), len(second)):
        longest[i + 1, j + 1] = max(
            longest[i, j] + (first[i] == second[j]), longest[i, j + 1], longest[i + 1, j]
        )
    found = anchors(heard, said)
    assert len(found) == longest[-1, -1] and all(first[i] == second[j] for i, j in found.items())
    assert all(a < c and b < d for (a, b), (c, d) in pairwise(found.items()))


@pytest.fixture(scope="module")
def spoken(small, tmp_path_factory):
    """A recogniser, some clips, and one recording of them all with the time of each."""
    experiment = Experiment(**small, refit=False)
    clips, speech = experiment.utterances("train"), experiment.data.speech("train")
    parts = [speech.samples(clip) for clip in clips]
    path = tmp_path_factory.mktemp("long") / "long.wav"
    soundfile.write(path, np.concatenate(parts), speech.sample_rate)
    starts = np.cumsum([0, *map(len, parts[:-1])]) / speech.sample_rate
    assert starts[-1] > 200
    return experiment.recogniser(), clips, path, starts


def test_a_long_recording_is_transcribed_in_pieces_with_its_own_times(spoken):
    recogniser, clips, path, starts = spoken
    [heard] = recogniser.with_consensus().transcribe(path)
    said = [word for clip in clips for word in clip.words]
    assert count_errors(said, [heard.words]).sum() < 0.15 * len(said)
    assert len(heard.hybrid.confidences) == len(heard.words) and heard.utterance.audio == path
    times = heard.hybrid.best.word_intervals()
    assert times[-1].start > starts[-1] and all(a.end <= b.start for a, b in pairwise(times))


def test_missing_and_unspoken_passages_move_only_their_neighbours(spoken, monkeypatch):
    recogniser, clips, path, starts = spoken
    monkeypatch.setattr(recogniser_module, "LONGEST_ALIGNED", 60)
    truth = [
        [start + word.start for word in alignment.word_intervals()]
        for start, (_, alignment) in zip(starts, recogniser.align(clips), strict=True)
    ]
    texts = [clip.words for clip in clips]
    texts[10:14], truth[10:14] = [], []
    texts.insert(60, ("ZERO",) * 6)
    truth.insert(60, [np.nan] * 6)
    [(_, found)] = recogniser.align(Utterance("long", path, sum(texts, ())))
    errors = abs(np.array([word.start for word in found.word_intervals()]) - np.concatenate(truth))
    assert np.mean(errors < 0.1) > 0.93 and len(found.word_fits) == len(errors)
    assert any(start < starts[14] and end > starts[10] for _, start, end in found.misfits)


def test_each_file_is_decoded_once(spoken, monkeypatch):
    recogniser, clips, *_ = spoken
    reads, read = [], recordings.read_audio
    monkeypatch.setattr(
        recordings, "read_audio", lambda *given: reads.append(given) or read(*given)
    )
    given = [replace(clip, speaker=None) for clip in clips[:3]]
    assert [heard.utterance for heard in recogniser.transcribe(given)] == given
    assert len(reads) == 3

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from workbench.hmm.alignment import Transcripts
from workbench.hmm.band import REACH
from workbench.hmm.mixtures import Mixtures
from workbench.hmm.model import AcousticModel, Tying
from workbench.records.frames import Frames
from workbench.records.lexicon import Lexicon

LEXICON = Lexicon(
    {"AB": (("A", "B"), ("A", "C")), "CAC": (("C", "A", "C"),), "HALT": (("B", "SIL", "A"),)}
)


def model_of(contexts):
    """Each state's mean is its phone's number, so that the frames spell their phones out."""
    phones = len(LEXICON.phones)
    tying = Tying.monophones(phones)
    if contexts:
        tying = Tying(np.broadcast_to(tying.table, (phones, phones, phones, 3)))
    means = np.arange(phones, dtype=float).repeat(3)[:, None]
    ones = np.ones(len(means))
    mixtures = Mixtures(means, 0.02 * ones[:, None], ones, np.arange(len(means) + 1), np.ones(1))
    return AcousticModel(tying, np.log(np.full((len(means), 2), 0.5)), mixtures)


def saying(phones, lengths):
    values = np.repeat([LEXICON.phone_numbers[phone] for phone in phones], lengths)
    return Frames.join([values[:, None].astype(np.float32)], np.zeros(1, int))


@given(st.integers(0, 10**6), st.booleans())
def test_boundaries_within_reach_are_found_in_any_pronunciation(seed, contexts):
    random, model = np.random.default_rng(seed), model_of(contexts)
    words = tuple(random.choice(LEXICON.words, 4).tolist())
    transcripts = Transcripts(LEXICON, [words])

    def spoken():
        variants = [LEXICON.pronunciations[word] for word in words]
        return ["SIL", *(p for v in variants for p in (*v[random.integers(len(v))], "SIL"))]

    before, after = spoken(), spoken()
    edges = np.append(0, random.integers(2 * REACH + 3, 40, len(before)).cumsum())
    moved = edges + np.pad(random.integers(-REACH, REACH + 1, len(edges) - 2), 1)
    earlier = transcripts.align(model, saying(before, np.diff(edges)))
    (found,) = transcripts.align(model, saying(after, np.diff(moved)), near=earlier).utterances
    assert [LEXICON.phones[phone] for phone in found.phones] == after
    assert found.starts.tolist() == moved[:-1].tolist()


def test_a_boundary_out_of_reach_comes_nearer_each_time():
    model, transcripts = model_of(False), Transcripts(LEXICON, [("AB",)])
    aligned = transcripts.align(model, saying("AB", [20, 80]))
    for step in (1, 2, 3):
        aligned = transcripts.align(model, saying("AB", [70, 30]), near=aligned)
        assert aligned.utterances[0].starts.tolist() == [0, 20 + step * REACH]


def test_a_long_utterance_is_searched_whole():
    model, transcripts = model_of(False), Transcripts(LEXICON, [("AB",)])
    earlier = transcripts.align(model, saying("AB", [200, 900]))
    aligned = transcripts.align(model, saying("AB", [700, 400]), near=earlier)
    assert aligned.utterances[0].starts.tolist() == [0, 700]

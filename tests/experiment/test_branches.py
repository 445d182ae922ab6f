import numpy as np
import pytest
import soundfile
from pytest import approx

from workbench import Experiment, InputError, Recogniser
from workbench.hmm import branches
from workbench.hmm.alignment import label_states
from workbench.hmm.first_pass import SEARCH_WEIGHTS, best_guesses
from workbench.hmm.mllr import adapt_means
from workbench.hmm.model import contexts_of
from workbench.records.lattice import NULL
from workbench.search.paths import best_path


@pytest.fixture(scope="module")
def both(small):
    return Experiment(**small, first_pass="triphone", second_branch="plp", mllr=True, refit=False)


def test_each_step_has_a_score_and_the_ends_are_systems_of_their_own(both):
    scores = both.first_pass.branch_scores("test")
    assert len(scores) == 5
    for front_end in ("mfcc", "plp"):
        alone = both.replace(front_end=front_end, second_branch="none")
        assert scores[front_end, "alone"].errors == alone.score("hmm").errors
    combined = scores.pop(("both", "combined")).errors
    assert combined == both.score("hmm").errors <= max(each.errors for each in scores.values())


def test_each_branch_scores_the_others_arcs_as_its_own_search_would(both):
    first_pass, speech = both.first_pass.build("dev"), both.first_pass.speech("dev").take(range(4))
    listeners = first_pass._listeners(speech)
    for listener, lattices in zip(
        listeners, branches.branch_lattices(first_pass.search, listeners), strict=True
    ):
        for lattice, again in zip(lattices, branches.combine([listener], [lattices]), strict=True):
            assert again.acoustic == approx(lattice.acoustic, rel=1e-3, abs=0.05)
            # The contexts on a path's arcs select its true states in both models.
            [best], arcs = best_guesses([lattice]), best_arcs(lattice)
            for tying in (each.model.tying for each in listeners):
                true = tying.states(*contexts_of(best.phones).T)
                assert np.array_equal(tying.of_arcs(arcs), true)


def best_arcs(lattice):
    path = best_path(lattice, SEARCH_WEIGHTS.of_arcs(lattice))
    return lattice.take(path[lattice.phone[path] != NULL])


def test_mllr_raises_each_speakers_likelihood(both):
    acoustics, speech = both.first_pass.trained().acoustics, both.first_pass.speech("dev")
    model, frames = acoustics.model, acoustics.frames(acoustics.features(speech))
    labels = label_states(model, frames, both.first_pass.aligned("dev")[1].utterances)
    rows, states = labels.frame_states(model.tying)
    moved = adapt_means(model, frames, labels)
    for speaker in np.unique(frames.speakers):
        own = np.repeat(frames.speakers, np.diff(frames.offsets))[rows] == speaker
        before, after = (
            scorer.log_likelihoods(frames.values[rows[own]])[range(own.sum()), states[own]].mean()
            for scorer in (model.scorer, moved[np.argmax(frames.speakers == speaker)])
        )
        assert after > before + 0.5


def test_a_saved_pair_hears_the_same_and_bears_a_clip_with_no_frames(both, tmp_path):
    Recogniser.of(both).save(tmp_path)
    recogniser = Recogniser.load(tmp_path)
    heard = recogniser.transcribe(both.utterances("test"))
    assert {each.utterance.id: each.words for each in heard} == both.hypotheses("hybrid")
    for length in (100, 500, 16000):
        soundfile.write(tmp_path / "quiet.wav", np.zeros(length), 16000)
        assert recogniser.transcribe(tmp_path / "quiet.wav")[0].words == ()


@pytest.mark.parametrize("settings", [{"second_branch": "mfcc"}, {"first_pass": "mlp", "mllr": 1}])
def test_what_cannot_work_is_refused(settings):
    with pytest.raises(InputError, match="second_branch"):
        Experiment(**settings)

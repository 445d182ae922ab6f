from workbench import Experiment
from workbench.hmm.embedded import corrupt, disagreement


def test_the_loop_pulls_shifted_boundaries_back(small):
    experiment = Experiment(**small, mlp_width=64, mlp_epochs=1)
    clean, tying = experiment.embedded_start()
    frames, transcripts = experiment.training_frames(), experiment.transcripts("train")
    spoilt = corrupt(frames, transcripts, clean, shift=3, share=0, seed=0)
    rounds = experiment.embed(spoilt, tying)
    assert disagreement(clean, rounds[-1].aligned)[0] < disagreement(clean, spoilt)[0]
    assert rounds[-1].labels_changed < rounds[0].labels_changed

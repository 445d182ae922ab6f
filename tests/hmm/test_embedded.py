from workbench import Experiment
from workbench.experiment.acoustic import MlpSettings, train_mlp, with_deltas
from workbench.hmm.alignment import Transcripts
from workbench.hmm.embedded import corrupt, disagreement


def test_the_loop_pulls_shifted_boundaries_back(small):
    experiment = Experiment(**small, mlp_width=64, mlp_epochs=1)
    (clean, tying), training = (
        experiment.first_pass.embedded_start(),
        experiment.data.training_set(),
    )
    frames, transcripts = with_deltas(training), Transcripts(training.lexicon, training.words)
    spoilt = corrupt(frames, transcripts, clean, shift=3, share=0, seed=0)
    rounds = train_mlp(training, spoilt, tying, experiment.parameters.pick(MlpSettings))
    assert disagreement(clean, rounds[-1].aligned)[0] < disagreement(clean, spoilt)[0]
    assert rounds[-1].labels_changed < rounds[0].labels_changed

"""The stages that run the first pass over the dev and test sets."""

import numpy as np

from workbench.corpora.problems import measure
from workbench.errors import InputError
from workbench.experiment.acoustic import HMM, AcousticStages
from workbench.experiment.recordings import ModelInput
from workbench.experiment.stages import stage
from workbench.frontend.context import delta_projection, project
from workbench.hmm.alignment import Aligned
from workbench.hmm.first_pass import SEARCH_WEIGHTS, Decoded, Search
from workbench.hmm.fit import without_misfits
from workbench.hmm.timing import is_untimed, timed_lattice, timed_list
from workbench.parallel import parallel_map
from workbench.records.frames import Frames
from workbench.records.hypothesis import Hypothesis
from workbench.scoring.edits import count_errors, equivalence
from workbench.search.decoder import Beams, Weights
from workbench.segmental.combination import Combination, Scores, fit_weights
from workbench.segmental.decision import Rule
from workbench.segmental.rescoring import Lists

TUNING_N = 30
# Where tuning starts. The more a model overstates its evidence, the less it is weighted.
_USUAL_SCALES = {"monophone": 0.13, "triphone": 0.1, "adapted": 0.1, "mlp": 0.2}


class DecodingStages(AcousticStages):
    @property
    def same_words(self) -> dict[str, str]:
        return equivalence(
            map(self.spelling(), group.split("=")) for group in self._read.equivalent_words
        )

    @stage(*HMM, stored=False)
    def search(self, part: str = "train") -> Search:
        read = self._read
        # Triphones are surer of themselves, so the right path falls further behind.
        usual = (20.0, 14.0) if read.first_pass in ("triphone", "adapted") else (15.0, 11.0)
        pairs = zip((read.beam, read.lattice_beam), usual, strict=True)
        beams = Beams(*(auto if given == "auto" else given for given, auto in pairs))
        return Search(self.lexicon(), self.language_model(part), beams)

    @stage(*HMM, "formats")
    def narrow_band(self, split: str) -> list[str]:
        """The ids of the few utterances that lack part of the model's band. Many are refused."""
        utterances = self.recordings(split)
        dimensions = measure(utterances[0]).dimensions
        expected = ModelInput(self.sample_rate(), dimensions, self.normaliser().mean)
        found = zip(utterances, parallel_map(expected.narrowness, utterances), strict=True)
        problems = {utterance.id: problem for utterance, problem in found if problem}
        if split == "test" and not self._read.folds and len(problems) > len(utterances) / 10:
            raise InputError(
                f"{len(problems)} of the {len(utterances)} test utterances are narrow-band."
                f" {next(iter(problems.values()))}"
            )
        return list(problems)

    @stage(*HMM)
    def decoded(self, split: str) -> Decoded:
        """The first pass's lattices, and the frames that it heard."""
        part = self.trained_on(split)
        self.narrow_band(split)
        if not self.imports_lists:
            return self.search(part).recognise(self.system(part).acoustics, self.cepstra(split))
        frames, aligner = self.frames(split), self.list_aligner(split)
        lattices = []
        for lattice, values in zip(self.given_lattices(split), frames, strict=True):
            model = self.system(part).acoustics.model if is_untimed(lattice).any() else None
            lattices.append(timed_lattice(model, aligner, values, lattice))
        return Decoded(frames, lattices)

    @stage(*HMM, stored=False)
    def frames(self, split: str) -> Frames:
        """What both passes hear of a split. Held-out speakers are adapted without transcripts."""
        if split == "train":
            return self.training_frames()
        if not self.imports_lists:
            return self.decoded(split).frames
        cepstra = self.normaliser(self.trained_on(split))(self.cepstra(split))
        return project(cepstra, delta_projection(cepstra.dimensions))

    @stage(*HMM)
    def aligned(self, split: str) -> Aligned:
        if split == "train":
            return self.training_alignments()
        if self.imports_lists and self.has_given_alignments(split):
            return self.given_alignments(split)
        model, frames = self.system(self.trained_on(split)).acoustics.model, self.frames(split)
        return without_misfits(model, frames, self.transcripts(split).align(model, frames))

    def alignments(self, split: str) -> list[Hypothesis | None]:
        """Forced alignments of the train or dev set. None marks an utterance that has none."""
        return self.aligned(split).utterances

    @stage(*HMM, "segmental", "scoring")
    def first_pass_weights(self) -> Weights:
        """The acoustic scale and word penalty that suit the dev set."""
        if not self.has_lists("dev"):
            return Weights()
        return self.tune_first_pass(self._lists("dev", SEARCH_WEIGHTS, TUNING_N), "dev")

    def tune_first_pass(self, lists: Lists, split: str) -> Weights:
        start = Combination(Weights(_USUAL_SCALES[self._read.first_pass], -3.0)._asdict())
        errors = self.count_errors(lists, split)
        return fit_weights(Scores.of_lists(lists), errors, [start], {}).first_pass_weights

    @stage(*HMM, "segmental", "scoring")
    def n_best(self, split: str) -> list[list[Hypothesis]]:
        """Each utterance's distinct word strings, best first."""
        return self._lists(split, self.first_pass_weights(), self._read.n_best)

    def count_errors(self, lists: Lists, split: str) -> np.ndarray:
        """The word errors of every hypothesis of every list, end to end."""
        same = self.same_words
        return np.concatenate([
            count_errors(utterance.words, [h.words for h in entries], same).sum(axis=1)
            for utterance, entries in zip(self.utterances(split), lists, strict=True)
        ])  # fmt: skip

    def _lists(self, split: str, weights: Weights, n: int) -> list[list[Hypothesis]]:
        if self.has_lattices(split):
            return Rule(n, self.same_words, False).lists(self.decoded(split).lattices, weights)
        lists = [entries[:n] for entries in self.given_lists(split)]
        if all(len(h.segments) for entries in lists for h in entries):
            return lists
        model = self.system(self.trained_on(split)).acoustics.model
        aligner = self.list_aligner(split)
        pairs = zip(self.frames(split), lists, strict=True)
        return [timed_list(model, aligner, values, entries) for values, entries in pairs]

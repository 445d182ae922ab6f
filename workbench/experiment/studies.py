"""Side experiments that the notebooks show: one phone's classifier, spoilt labels, two networks."""

import math
import time
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.discriminative.lattices import searcher
from workbench.discriminative.network import Unigram, phone_network
from workbench.experiment.acoustic import MlpSettings, mlp_acoustics, train_mlp, with_deltas
from workbench.experiment.classifiers import (
    AlignedSegments,
    Classifiers,
    Examples,
    MachineSettings,
    Selection,
)
from workbench.experiment.discriminative import StartingPoint
from workbench.experiment.evaluation import score_words
from workbench.experiment.first_pass import TrainedFirstPass
from workbench.experiment.stages import stage, uncached
from workbench.hmm.alignment import Aligned, Transcripts
from workbench.hmm.decoys import with_decoys
from workbench.hmm.embedded import Round, corrupt
from workbench.hmm.first_pass import Search
from workbench.hmm.model import Tying
from workbench.kernels.expansion import KernelExpansion
from workbench.progress import in_turn
from workbench.records.hypothesis import FRAME_SECONDS, Hypothesis
from workbench.records.lattice import NULL
from workbench.records.speech import HeldOutSet, TrainingSet
from workbench.scoring.detection import equal_error_rate
from workbench.scoring.wer import Score
from workbench.search.decoder import STATES, Beams, Weights, decode
from workbench.search.graph import Graph, GraphCompiler
from workbench.search.language import automaton
from workbench.search.paths import best_path, hypothesis_of

_TIMED_UTTERANCES = 150
_MOST_TRIAL_ROWS = 25_000  # a machine's cost grows almost with the square of its rows


class OnePhone(NamedTuple):
    """One phone's classifier, to be tried on the dev set."""

    phone: int
    examples: Examples
    dev: AlignedSegments
    drawing: Selection
    machine: MachineSettings

    @stage("training the classifiers")
    def distances(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Of its training rows, of the dev set's, and of the vectors that it keeps."""
        trained = self._trained(self.machine)
        chosen = self.examples.table().rows[self.examples.choice(self.phone, self.drawing).rows]
        vectors = trained.vectors if isinstance(trained, KernelExpansion) else chosen[:0]
        tables = (chosen, self.dev.table().rows, vectors)
        train, dev, kept = (trained.distances(t)[:, 0] if len(t) else np.empty(0) for t in tables)
        return train, dev, kept

    @stage("training the classifiers")
    def error_rate(self) -> float:
        """The dev set's equal error rate, in percent."""
        dev, subsets = self.dev.table(), {self.phone: self.trial_rows()}
        trained = self.examples.train_on(subsets, [self.phone], self.machine)
        return equal_error_rate(trained.distances(dev.rows)[:, 0], dev.phones == self.phone)

    def trial_rows(self) -> np.ndarray:
        """The training rows of ``error_rate``: those chosen, or an even sample of them if many."""
        choice = self.examples.choice(self.phone, self.drawing)
        pools = choice.positives, choice.similar, choice.others
        step = math.ceil(len(choice.rows) / _MOST_TRIAL_ROWS) or 1
        return np.sort(np.concatenate([pool[::step] for pool in pools]))

    def costs(self) -> dict[str, float]:
        """Its size, its times on this computer, and its error on the dev set."""
        dev = self.dev.table()
        self.examples.choice(self.phone, self.drawing)  # shared work, which it is not charged for
        machine = self.machine._replace(gamma=self.examples.gamma(self.machine.gamma))
        started = time.perf_counter()
        trained = self._trained(machine)
        finished = time.perf_counter()
        distances = trained.distances(dev.rows)[:, 0]
        return {
            "vectors": len(getattr(trained, "vectors", ())),
            "training (ms)": round(1000 * (finished - started)),
            "scoring the dev set (ms)": round(1000 * (time.perf_counter() - finished), 1),
            "equal error rate (%)": round(equal_error_rate(distances, dev.phones == self.phone), 1),
        }

    def _trained(self, machine: MachineSettings) -> Classifiers:
        drawing = self.drawing if self.drawing.ratio_class else None
        return self.examples.train([self.phone], drawing, machine)


def search_chain(scores: np.ndarray) -> Hypothesis | None:
    """The decoder's best path through the columns of (frames, states) in turn, three to a phone.

    Staying and moving on cost nothing, as in the notebooks' own Viterbi.
    """
    arcs = np.arange(scores.shape[1] // STATES)
    links = {"source": arcs, "target": arcs + 1, "phone": arcs, "word": 0 * arcs + NULL}
    graph = Graph.of((), len(arcs) + 1, language=0 * arcs, **links)
    columns = np.arange(scores.shape[1], dtype=np.int32).reshape(-1, STATES)
    free, unpruned = np.zeros((scores.shape[1], 2)), Beams(1e6, 0.0)
    lattice = decode(graph, columns, scores, free, Weights(), unpruned)
    return hypothesis_of(lattice, best_path(lattice, lattice.acoustic)) if lattice else None


@stage("decoding")
def round_scores(
    training: TrainingSet,
    rounds: list[Round],
    search: Search,
    weights: Weights,
    dev: HeldOutSet,
    same: dict[str, str],
) -> list[Score]:
    """The dev errors of each round's network as a first pass."""
    scores = []
    for number in in_turn(range(len(rounds))):
        first_pass = TrainedFirstPass(search, mlp_acoustics(training, rounds, number).acoustics)
        with uncached():
            best = first_pass.decode(dev.speech).best(weights, same, consensus=False)
        scores.append(score_words(dev, [decision.words for decision in best], same))
    return scores


@stage("embedded training")
def spoilt_rounds(
    training: TrainingSet,
    clean: Aligned,
    tying: Tying,
    settings: MlpSettings,
    *,
    shifts: tuple[int, int],
    share: float,
) -> list[Aligned]:
    """Spoilt labels, then each round's. Utterances take the two ``shifts``, in frames, in turn."""
    frames = with_deltas(training)
    decoyed = replace(training, lexicon=with_decoys(training.lexicon, 0))
    transcripts = Transcripts(decoyed.lexicon, decoyed.words)
    versions = [corrupt(frames, transcripts, clean, shift=s, share=share, seed=0) for s in shifts]
    spoilt = Aligned.of(frames, [versions[n % 2].utterances[n] for n in range(len(frames))])
    brief = settings._replace(mlp_epochs=min(1, settings.mlp_epochs))
    with uncached():
        return [spoilt, *(each.aligned for each in train_mlp(decoyed, spoilt, tying, brief))]


def network_costs(start: StartingPoint) -> np.ndarray:
    """The word network's row and the phone network's, with the same beams on the same speech.

    The columns are phone arcs, and per second of speech the lattices' phone arcs and CPU ms.
    """
    (frames, references), lexicon = start.references(), start.training.lexicon
    words = GraphCompiler(lexicon).grammar(
        automaton(start.unigram_search().ngram, lexicon.words, 1)
    )
    sample = range(0, len(frames), 1 + len(frames) // _TIMED_UTTERANCES)
    scores = [start.model.scorer.log_likelihoods(frames[i]) for i in sample]
    speech, rows = sum(map(len, scores)) * FRAME_SECONDS, []
    for network in (words, phone_network(Unigram.estimate(lexicon, references))):
        search = searcher(start.model, network)
        search(scores[0])  # compiles
        started = time.thread_time()
        lattices = list(map(search, scores))
        seconds = time.thread_time() - started
        arcs = sum(np.count_nonzero(lattice.phone != NULL) for lattice in lattices if lattice)
        rows.append(
            (np.count_nonzero(network.phone != NULL), arcs / speech, 1e3 * seconds / speech)
        )
    return np.array(rows)

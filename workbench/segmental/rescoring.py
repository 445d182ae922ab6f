"""The second pass: new scores for the phones of N-best lists and of whole lattices."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from workbench.arrays import offsets_of
from workbench.jit import jit
from workbench.records.frames import Frames
from workbench.records.hypothesis import Hypothesis
from workbench.records.lattice import NULL, Lattice
from workbench.segmental.combination import SKIP_COSTS, Scores
from workbench.segmental.durations import Durations
from workbench.segmental.features import tabulate
from workbench.segmental.frame_scores import FrameScores
from workbench.segmental.places import PlacedPhones
from workbench.segmental.pool import Pool
from workbench.segmental.word_classes import WordClasses

Lists = Sequence[Sequence[Hypothesis]]


@dataclass(frozen=True, eq=False)
class Rescorer:
    """The models that judge a hypothesis. All but the last judge each timed phone alone."""

    pool: Pool
    network: FrameScores | None = None
    durations: Durations | None = None
    word_classes: WordClasses | None = None

    def score_lists(self, frames: Frames, lists: Lists, *, first_pass_segments: bool) -> Scores:
        """Every score of every hypothesis, over its own phone times or over the best one's."""
        known = Scores.of_lists(lists)
        hypotheses = [hypothesis for entries in lists for hypothesis in entries]
        owners = np.arange(len(hypotheses)).repeat([len(h.segments) for h in hypotheses])
        phones = PlacedPhones.of_lists(lists)

        def summed(columns: Mapping) -> dict:
            return {key: np.bincount(owners, v, len(hypotheses)) for key, v in columns.items()}

        if first_pass_segments:
            classifier = self._on_first_pass_segments(frames, lists)
        else:
            classifier = summed(self._classifier_scores(frames, phones))
        columns = known.columns | summed(self._other_scores(frames, phones, lists))
        if self.word_classes:
            by_class = self.word_classes.log_probabilities([h.words for h in hypotheses])
            columns["word_class_weight"] = by_class - known.language
        return replace(known, columns=columns, classifier=classifier)

    def score_lattices(self, frames: Frames, lattices: Sequence[Lattice], best: Lists) -> Scores:
        """Every score of every arc. ``best`` lists the first pass's best path through each."""
        phones = PlacedPhones.of_lattices(lattices)
        fields = ("phone", "word", "acoustic", "language")
        phone, word, acoustic, language = (
            np.concatenate([getattr(lattice, field) for lattice in lattices]) for field in fields
        )

        def spread(columns: Mapping) -> dict:
            table = np.zeros((len(columns), len(phone)))
            for row, values in zip(table, columns.values(), strict=True):
                row[phone != NULL] = values
            return dict(zip(columns, table, strict=True))

        columns = {"acoustic_scale": acoustic, "word_penalty": word != NULL}
        columns |= spread(self._other_scores(frames, phones, best))
        offsets = offsets_of(np.array([len(lattice) for lattice in lattices]))
        return Scores(language, columns, spread(self._classifier_scores(frames, phones)), offsets)

    def log_posteriors(self, frames: Frames, spans: Sequence[np.ndarray]) -> np.ndarray:
        """(spans, phones) for each utterance's rows of start and end, each distinct one once."""
        table, places = self._distinct_posteriors(frames, spans)
        return table[places]

    def _distinct_posteriors(
        self, frames: Frames, spans: Sequence[np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        distinct, places, seen = [], [], 0
        for own in spans:
            codes = own[:, 0].astype(np.int64) << 32 | own[:, 1]
            _, firsts, place = np.unique(codes, return_index=True, return_inverse=True)
            distinct.append(np.insert(own[firsts], 0, NULL, axis=1))
            places.append(seen + place)
            seen += len(firsts)
        if not seen:
            return np.empty((0, len(self.pool.sigmoids))), np.empty(0, int)
        rows = tabulate(self.pool.describe, self.pool.scaler(frames), distinct).rows
        return self.pool.log_posteriors(rows), np.concatenate(places)

    def _classifier_scores(
        self, frames: Frames, phones: PlacedPhones
    ) -> dict[tuple[int, float], np.ndarray]:
        spans = np.column_stack([phones.start, phones.end])
        table, rows = self._distinct_posteriors(
            frames, [spans[own] for own in phones.by_utterance()]
        )
        logs, lengths = table[rows, phones.phone], phones.end - phones.start
        return {(power, 0.0): logs * lengths**power for power in (0, 1)}

    def _other_scores(
        self, frames: Frames, phones: PlacedPhones, lists: Lists
    ) -> dict[str, np.ndarray]:
        columns = {}
        if self.network:
            columns["mlp_weight"] = self.network.scores(frames, phones)
        if self.durations:
            best = PlacedPhones.of_lists([entries[:1] for entries in lists])
            columns["duration_weight"] = self.durations.scores(phones, best)
        return columns

    def _on_first_pass_segments(
        self, frames: Frames, lists: Lists
    ) -> dict[tuple[int, float], np.ndarray]:
        spans = [entries[0].segments[:, 1:3] for entries in lists]
        tables = np.split(self.log_posteriors(frames, spans), np.cumsum([len(s) for s in spans]))
        columns = {}
        for power, skip in product((0, 1), SKIP_COSTS):
            column = []
            for entries, own, table in zip(lists, spans, tables, strict=False):
                weighted = table * np.diff(own) ** power
                cost = skip * _SKIPPED_FRAMES**power
                column += [assign_segments(weighted, h.phones.copy(), cost) for h in entries]
            columns[power, skip] = np.array(column)
        return columns


_SKIPPED_FRAMES = 10  # when scores are per frame, a skipped phone counts as a typical one


@jit
def assign_segments(scores: np.ndarray, phones: np.ndarray, skip_cost: float) -> float:
    """The best total of ``scores[segment, phone]`` when the phones share the segments in order.

    Every segment goes to one phone. A phone may take several in a row, or pay for taking none.
    """
    if len(phones) == 0:
        return -skip_cost * len(scores)
    # done[j]: the first j phones are finished with. taking[j]: phone j took the latest segment.
    done, taking = np.zeros(len(phones) + 1), np.full(len(phones), -np.inf)
    for j in range(len(phones)):
        done[j + 1] = done[j] - skip_cost
    for segment in range(len(scores)):
        for j in range(len(phones)):
            taking[j] = max(taking[j], done[j]) + scores[segment, phones[j]]
        done[0] = -np.inf
        for j in range(len(phones)):
            done[j + 1] = max(taking[j], done[j] - skip_cost)
    return done[len(phones)]

"""Sets of utterances as the pipeline passes them on: to recognise, to learn from, or to score."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from workbench.errors import InputError
from workbench.records.corpus import Utterance, Words
from workbench.records.frames import Frames
from workbench.records.lexicon import Lexicon

FIRST_PASS = "first_pass"
"""The stream of what the first pass heard: normalised, projected and perhaps adapted."""
ENCODER = "encoder"
"""The stream of a pretrained encoder's states, as principal components, the largest first."""

Stream = Frames | Callable[[], Frames]


@dataclass(frozen=True, eq=False)
class Speech:
    """Utterances without their words, which give audio and named feature streams on demand.

    Attributes
    ----------
    utterances : tuple of Utterance
        Every per-utterance result comes in this order.
    sample_rate : int
        Of ``samples``, in Hz.
    samples : callable
        From one of the utterances to its audio: mono float32, shape (samples,).
    streams : mapping
        ``mfcc`` and ``plp`` before normalisation, ``encoder`` if one is set and, once a first pass
        has heard the speech, ``first_pass``.
    """

    # Stage keys skip this field, since a stream counts the recordings by contents and not by path.
    utterances: tuple[Utterance, ...] = field(compare=False)
    sample_rate: int
    samples: Callable[[Utterance], np.ndarray]
    streams: Mapping[str, Stream]

    def frames(self, name: str) -> Frames:
        """One stream. Indexing it gives an utterance's features, shape (frames, dimensions)."""
        if name not in self.streams:
            raise InputError(f"There is no stream {name!r}. Use {' or '.join(self.streams)}.")
        stream = self.streams[name]
        return stream if isinstance(stream, Frames) else stream()

    def with_stream(self, name: str, stream: Stream) -> Speech:
        return replace(self, streams={**self.streams, name: stream})

    def only(self, *names: str) -> Speech:
        """With these streams alone, so that a stage which reads no other depends on no other."""
        return replace(self, streams={name: self.streams[name] for name in names})

    def take(self, places: Sequence[int]) -> Speech:
        """Some of the utterances."""
        streams = {name: partial(_taken, self, name, tuple(places)) for name in self.streams}
        return replace(self, utterances=tuple(self.utterances[i] for i in places), streams=streams)


def _taken(speech: Speech, name: str, places: tuple[int, ...]) -> Frames:
    return speech.frames(name).take(places)


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Speech that models may learn from, with its transcripts."""

    speech: Speech
    words: Sequence[Words]
    lexicon: Lexicon
    vocabulary: Words
    """What a language model that is estimated from these transcripts must be able to say."""
    front_end: str = "mfcc"
    """The stream that a first pass is trained on."""

    def heard_as(self, stream: Stream) -> TrainingSet:
        return replace(self, speech=self.speech.with_stream(FIRST_PASS, stream))


@dataclass(frozen=True, eq=False)
class HeldOutSet:
    """Speech that is recognised and scored. No training function accepts one."""

    speech: Speech
    references: Sequence[Words]

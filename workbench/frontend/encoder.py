"""A frozen pretrained encoder's hidden states as features: Whisper's, or the wav2vec 2.0 family's.

torch is imported only once there is a network to run.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import torch
lazy from torch.nn.functional import gelu

from workbench.progress import report
from workbench.records.frames import Activity

RATE = 16_000
"""Of the audio that encoders hear, in Hz."""
_FRAME, _STEP = 160, 320  # samples from one of our frames to the next, and one of an encoder's
_CENTRE = 200  # of our first frame, and of wav2vec 2.0's
# In steps. Attention's cost grows with the square of a window, and Whisper's ends at 30 s.
_WINDOW, _OVERLAP = 1000, 100
_LEAD = 10  # steps of zeros
_PADDING = RATE // 4
_LEVEL = 0.05  # root mean square


@dataclass(frozen=True, eq=False)
class EncoderNetwork:
    """A model and its feature extractor, both from ``transformers``."""

    model: Any
    extractor: Any

    def hidden_states(
        self, samples: np.ndarray, activity: np.ndarray, layers: Sequence[int]
    ) -> np.ndarray:
        """One utterance's states every 20 ms, with its long pauses left out.

        Parameters
        ----------
        samples : ndarray, shape (samples,)
            Mono, at 16 kHz.
        activity : ndarray, shape (frames,)
            Each 10 ms frame's ``Activity``.
        layers : sequence of int
            0 is the input to the first transformer layer, and n the output of the nth.

        Returns
        -------
        ndarray, shape (steps, layers * width)
            float16. ``at_frames`` brings them to the utterance's frames.
        """
        kept = (activity != Activity.PAUSE).repeat(_FRAME)[: len(samples)]
        samples = samples[np.append(kept, np.ones(len(samples) - len(kept), bool))]
        # An encoder's first states are unlike the rest, so a tightly cut clip gets a lead-in.
        lead = _LEAD * _starts_at_once(activity)
        samples = np.pad(samples, (lead * _STEP, 0))
        steps = lead + int(np.count_nonzero(activity != Activity.PAUSE)) // 2 + 1
        states = np.empty((steps, len(layers) * self.model.config.hidden_size), np.float16)
        for first in range(0, steps, _WINDOW):
            if first:
                report(first / steps)
            start, last = max(0, first - _OVERLAP), min(first + _WINDOW, steps)
            window = samples[start * _STEP : (last + _OVERLAP) * _STEP]
            states[first:last] = self._encode(window, layers)[first - start : last - start]
        return states[lead:]

    def _encode(self, samples: np.ndarray, layers: Sequence[int]) -> np.ndarray:
        level = np.sqrt(np.square(samples).sum() / max(1, len(samples)))
        samples = np.pad(samples * (_LEVEL / max(level, 1e-5)), (0, _PADDING)).astype(np.float32)
        with torch.inference_mode(), _one_thread():
            is_whisper = self.model.config.model_type == "whisper"
            states = self._whisper(samples) if is_whisper else self._wav2vec(samples)
            found = dict(zip(range(max(layers) + 1), states, strict=False))
            joined = torch.cat([found[layer][0] for layer in layers], dim=1)
            return joined.clamp(-6e4, 6e4).cpu().numpy()

    def _whisper(self, samples: np.ndarray) -> Iterator[Any]:
        """At the clip's own length. The model's ``forward`` would need it padded to 30 s."""
        model, shifted = self.model, np.pad(samples, (_STEP - _CENTRE, 0))
        spectra = self._input(shifted, padding="longest").input_features
        states = gelu(model.conv2(gelu(model.conv1(spectra)))).transpose(1, 2)
        states = states + model.embed_positions.weight[: states.shape[1]]
        for layer in model.layers:
            yield states[:, 1:]
            states = layer(states, None)
        yield model.layer_norm(states)[:, 1:]

    def _wav2vec(self, samples: np.ndarray) -> Iterable[Any]:
        values = self._input(samples).input_values
        return self.model(values, output_hidden_states=True).hidden_states

    def _input(self, samples: np.ndarray, **options: str) -> Any:
        batch = self.extractor(samples, sampling_rate=RATE, return_tensors="pt", **options)
        return batch.to(self.model.device)


def _starts_at_once(activity: np.ndarray) -> bool:
    """Whether speech begins within 0.1 s and goes on, as the click of a button does not."""
    speech = activity[:25] == Activity.SPEECH
    return bool(speech[:10].any() and speech.sum() >= 15)


@contextmanager
def _one_thread() -> Iterator[None]:
    """Utterances are spread over the cores instead, so that no result depends on their number."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def at_frames(states: np.ndarray, activity: np.ndarray) -> np.ndarray:
    """From a row every 20 ms to one for each 10 ms frame. A pause repeats the row before it."""
    place = ((activity != Activity.PAUSE).cumsum() - 1).clip(0)
    before, after = place // 2, np.minimum((place + 1) // 2, len(states) - 1)
    return (states[before].astype(np.float32) + states[after]) / 2


@dataclass(frozen=True, eq=False)
class Reduction:
    """Standardising, and then principal components, largest first.

    Each is divided by the fourth root of its variance. Left as they are, a few would decide every
    distance, and whitened, the least of them would count as much as the greatest.

    Attributes
    ----------
    mean : ndarray, shape (inputs,)
    matrix : ndarray, shape (inputs, components)
    """

    mean: np.ndarray
    matrix: np.ndarray

    @classmethod
    def fit(cls, rows: np.ndarray, components: int) -> Reduction:
        """From training rows of shape (rows, inputs)."""
        mean = rows.mean(axis=0, dtype=np.float64).astype(np.float32)
        centred = rows - mean
        covariance = (centred.T @ centred).astype(np.float64) / len(rows)
        deviations = np.sqrt(np.diag(covariance)) + 1e-6
        variances, directions = np.linalg.eigh(covariance / np.outer(deviations, deviations))
        variances, directions = variances[::-1][:components], directions[:, ::-1][:, :components]
        matrix = directions / deviations[:, None] / variances.clip(1e-3) ** 0.25
        return cls(mean, matrix.astype(np.float32))

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        blocks = np.split(rows, range(_WINDOW, len(rows), _WINDOW))
        return np.concatenate([(block - self.mean) @ self.matrix for block in blocks])

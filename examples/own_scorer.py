"""A score of your own, from the audio itself, beside the classifiers'.

    workbench run --set scorers=examples/own_scorer.py:Voicing

MFCCs hardly show whether the vocal folds vibrate, which is what tells B from P and Z from S. This
scorer measures that, learns how voiced each phone is, and favours hypotheses whose phones agree.
"""

import numpy as np


class Voicing:
    name = "voicing"  # its weight is then called voicing_weight
    weight = 0.3  # where tuning starts

    def fit(self, speech, alignments):
        """Learn a Gaussian for each phone. An alignment is None if its utterance has none."""
        phones, values = [], []
        for voicing, alignment in zip(periodicities(speech), alignments, strict=True):
            if alignment is not None:
                phones.append(alignment.phones)
                values.append(segment_means(voicing, alignment.starts, alignment.ends))
        phones, values = np.concatenate(phones), np.concatenate(values)
        self.overall = values.mean(), values.std()
        self.by_phone = {
            phone: (values[phones == phone].mean(), values[phones == phone].std() + 0.02)
            for phone in np.unique(phones)
        }

    def score(self, speech, candidates):
        """For each hypothesis, how much better its phones explain their voicing than any would."""
        phones = candidates.phones
        parts = zip(periodicities(speech), phones.by_utterance(), strict=True)
        values = np.concatenate(
            [segment_means(v, phones.start[p], phones.end[p]) for v, p in parts]
        )
        expected = np.transpose([self.by_phone.get(phone, self.overall) for phone in phones.phone])
        return candidates.total(log_density(values, *expected) - log_density(values, *self.overall))


def periodicities(speech):
    """For each utterance, each frame's highest autocorrelation at a pitch of 60 to 400 Hz."""
    frames, rate = speech.frames("mfcc"), speech.sample_rate
    length, step = round(0.04 * rate), round(frames.period * rate)
    for utterance, features in zip(speech.utterances, frames, strict=True):
        samples = np.pad(speech.samples(utterance), (length // 5, length))
        windows = samples[step * np.arange(len(features))[:, None] + np.arange(length)]
        windows -= windows.mean(axis=1, keepdims=True)
        correlations = np.fft.irfft(np.abs(np.fft.rfft(windows, 2 * length)) ** 2)
        yield correlations[:, rate // 400 : rate // 60].max(axis=1) / (correlations[:, 0] + 1e-12)


def segment_means(values, starts, ends):
    sums = np.append(0, values.cumsum())
    return (sums[ends] - sums[starts]) / np.maximum(ends - starts, 1)


def log_density(values, mean, deviation):
    return -0.5 * ((values - mean) / deviation) ** 2 - np.log(deviation)

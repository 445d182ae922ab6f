"""Write a corpus ten times AN4's size, by changing its speed and adding noise.

    python benchmarks/large_corpus.py FOLDER

It is for timing only. Every copy of a speaker stays in that speaker's set.
"""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
import typer

from workbench import Experiment
from workbench.formats.audio import read_audio
from workbench.parallel import parallel_map
from workbench.records.corpus import Utterance

RATE = 16_000


def main(folder: Path, copies: int = 10) -> None:
    experiment, speeds = Experiment(corpus="an4"), np.linspace(0.88, 1.12, copies)
    folder.mkdir(parents=True)

    def write(job: tuple[int, tuple[int, str, Utterance]]) -> dict[str, str]:
        seed, (copy, split, utterance) = job
        random = np.random.default_rng(seed)
        samples = read_audio(utterance.audio, 10 * round(RATE / speeds[copy] / 10))
        noise = samples.std() * 10 ** (-random.uniform(25, 40) / 20)
        name = f"{utterance.id}-{copy}.wav"
        soundfile.write(folder / name, random.normal(samples, noise).clip(-1, 1), RATE)
        speaker, text = f"{utterance.speaker}-{copy}", " ".join(utterance.words)
        return {"audio": name, "text": text, "speaker": speaker, "split": split}

    splits = ("train", "dev", "test")
    jobs = [(c, s, u) for c in range(copies) for s in splits for u in experiment.utterances(s)]
    pd.DataFrame(parallel_map(write, enumerate(jobs))).to_csv(folder / "manifest.csv", index=False)
    shutil.copyfile(experiment.data.corpus.lexicon, folder / "lexicon.txt")
    print(f"{len(jobs):,} utterances in {folder / 'manifest.csv'}")


if __name__ == "__main__":
    typer.run(main)

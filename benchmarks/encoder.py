"""CPU seconds for an encoder's features of AN4's dev set, beside two plain float32 loops.

python benchmarks/encoder.py [NAME]
"""

import time

import numpy as np
import torch
import typer
from tables import print_header, print_row

from workbench import Experiment
from workbench.experiment import encoder_files
from workbench.experiment.encoded import Encoder
from workbench.frontend.encoder import RATE


def main(name: str = typer.Argument("openai/whisper-base")) -> None:
    encoder, speech = Encoder.named(name, "auto"), Experiment(corpus="an4").data.speech("dev")
    network, cepstra = encoder_files.network(name, encoder.weights), speech.frames("mfcc")
    clips = [speech.samples(utterance) for utterance in speech.utterances]
    torch.set_num_threads(1)

    def padded(i: int) -> None:
        network.model(**network.extractor(clips[i], sampling_rate=RATE, return_tensors="pt"))

    def unpadded(i: int) -> None:
        network._encode(clips[i], encoder.layers)

    def own(i: int) -> np.ndarray:
        return encoder.hidden_states(clips[i], RATE, cepstra.activity_of(i))

    print_header("Loop", "CPU seconds for a minute of speech")
    for title, encode, every in (
        ("transformers, which pads each clip to 30 s", padded, 10),
        ("Each whole clip at its own length", unpadded, 1),
        ("Workbench", own, 1),
    ):
        chosen = range(0, len(clips), every)
        with torch.inference_mode():
            encode(0)
            started = time.process_time()
            for i in chosen:
                encode(i)
        minutes = sum(len(clips[i]) for i in chosen) / RATE / 60
        print_row(title, (time.process_time() - started) / minutes)


if __name__ == "__main__":
    typer.run(main)

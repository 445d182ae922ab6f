"""A run's test WER with each speaker's utterances heard together, and with each one alone.

python benchmarks/lone_files.py RUN
"""

from dataclasses import replace
from pathlib import Path

import typer

from workbench import Experiment, Recogniser
from workbench.experiment.settings_file import read_settings
from workbench.scoring.wer import score


def main(run: Path) -> None:
    recogniser, experiment = Recogniser.load(run), Experiment(**read_settings(run / "params.yaml"))
    tested = experiment.utterances("test")
    groupings = {"by speaker": tested, "lone files": [replace(u, speaker=None) for u in tested]}
    for grouping, utterances in groupings.items():
        heard = recogniser.transcribe(utterances)
        first = {own.utterance.id: own.first_pass.words for own in heard}
        last = {own.utterance.id: own.words for own in heard}
        for system, words in (("hmm", first), ("hybrid", last)):
            print(
                f"{grouping:<12}{system:<8}{score(tested, words, experiment.first_pass.same_words)}"
            )


if __name__ == "__main__":
    typer.run(main)

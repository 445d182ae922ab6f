"""A model trained on the synthetic demo, on AN4's letters and digits, with each file heard alone.

    python benchmarks/new_voices.py PARAMS [--split dev|test] [--set NAME=VALUE]...

It takes the AN4 utterances that hold only the demo's words.
"""

from dataclasses import replace
from pathlib import Path

import typer

from workbench import Experiment, Recogniser
from workbench.commands.run import Assignments
from workbench.experiment.settings_file import parse_assignments, read_settings
from workbench.scoring.wer import score


def main(params: Path, split: str = "dev", assignments: Assignments = None) -> None:
    settings = read_settings(params) | {"corpus": "demo"} | parse_assignments(assignments or [])
    demo = Experiment(**settings)
    known, real = set(demo.lexicon().words), Experiment(corpus="an4").utterances(split)
    tested = [replace(u, speaker=None) for u in real if known.issuperset(u.words)]
    heard = Recogniser.of(demo).transcribe(tested)
    for system in ("first_pass", "hybrid"):
        words = {each.utterance.id: getattr(each, system).words for each in heard}
        print(f"{system:<12}{score(tested, words)}")


if __name__ == "__main__":
    typer.run(main)

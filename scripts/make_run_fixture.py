"""Make the tiny run that tests keep opening, so that saved runs outlive changes to the code.

Each format version has its own, in tests/fixtures. Never remake one that has been released.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import soundfile

from workbench import Experiment, Recogniser
from workbench.experiment import store
from workbench.experiment.model_records import RECORDS
from workbench.formats.version import FORMAT_VERSION

FOLDER = Path(__file__).absolute().parents[1] / f"tests/fixtures/run-v{FORMAT_VERSION}"
# Relevance vectors are few, which keeps the model small.
SETTINGS = ["classifier=rvm", "ratio_class=1:1", "ratio=1", "context=0", "gaussians=160"]


def stored_records() -> dict[str, list[str]]:
    """The tag and fields of every record that a saved model can hold."""
    records = {"the model": Recogniser, **RECORDS}
    return {tag: sorted(store.field_names(kind)) for tag, kind in sorted(records.items())}


def main() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    options = [part for setting in [*SETTINGS, "refit=false"] for part in ("--set", setting)]
    command = [sys.executable, "-m", "workbench", "run", "--no-notebooks", "--out", str(FOLDER)]
    subprocess.run([*command, *options], check=True)
    shutil.rmtree(FOLDER / ".workbench")
    (FOLDER / "dev_segments.csv").unlink()
    (FOLDER / "records.json").write_text(json.dumps(stored_records(), indent=1) + "\n")

    # The longest clip that comes out right on its own, so the words don't hang on a near tie.
    demo, recogniser = Experiment(), Recogniser.load(FOLDER)
    for utterance in sorted(demo.utterances("train"), key=lambda u: -len(u.words)):
        soundfile.write(
            FOLDER / "clip.flac",
            demo.data.speech("train").samples(utterance),
            demo.data.sample_rate,
        )
        [heard] = recogniser.with_consensus().transcribe(FOLDER / "clip.flac")
        if heard.words == utterance.words and min(heard.hybrid.confidences or [0]) > 0.9:
            (FOLDER / "clip.txt").write_text(" ".join(utterance.words) + "\n")
            return
    sys.exit("No clip was recognised with confidence.")


if __name__ == "__main__":
    main()

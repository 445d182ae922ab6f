"""Every feature through every interface, with an empty cache and then a full one.

    python benchmarks/breadth.py [CORPUS]... [--kaldi FOLDER] [--peers] [--only TEXT]

The corpora are demo and fsdd unless given; large_corpus.py writes a large one. Features that build
on the first pass find it cached, so their first figure is their own cost. --peers adds
classifiers.py for each corpus, and --kaldi adds first_pass.py.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Annotated, Any

import typer
from tables import cost_of, empty_cache, print_header, print_row

from workbench import Experiment
from workbench.resources import packaged

HERE, PYTHON = Path(__file__).parent, sys.executable
WORKBENCH = (PYTHON, "-m", "workbench")
FEATURES: dict[str, dict[str, Any]] = {
    "a new gamma": {"gamma": 0.004},
    "lattice rescoring and consensus": {"rescoring": "lattice", "consensus": True},
    "first-pass segments": {"segmentation": "first_pass"},
    "a trigram": {"lm_order": 3},
    "RVMs": {"classifier": "rvm"},
    "an MLP's score": {"mlp_weight": "auto"},
    "triphones": {"first_pass": "triphone"},
    "adaptation": {"first_pass": "adapted"},
    "embedded MLP": {"first_pass": "mlp"},
    "MMI": {"criterion": "mmi"},
    "MCE": {"criterion": "mce"},
    "a polynomial kernel": {"kernel": "polynomial"},
    "PLP as a second branch, and MLLR": {"second_branch": "plp", "mllr": True},
    "letters for a lexicon": {"lexicon": "letters"},
    "phone recognition": {"units": "phones"},
    "SVMs on `whisper-tiny`": {"encoder": "openai/whisper-tiny", "context": 0},
}


def commands(corpus: str, scratch: Path) -> dict[str, tuple]:
    """By title, in an order in which each finds what it needs."""
    run, recording = scratch / "run", Experiment(corpus=corpus).utterances("test")[0].audio
    whole = (*WORKBENCH, "run", "--set", f"corpus={corpus}", "--out")
    sweep = scratch / "sweep.yaml"
    sweep.write_text(f"base: {{corpus: '{corpus}'}}\ngrid: {{penalty: [1, 3]}}\n", "utf-8")
    notebook = packaged("notebooks") / "03_training.ipynb"
    found: dict[str, tuple] = {
        "`run --no-notebooks`": (*whole, run, "--no-notebooks"),
        "`run`, notebooks and report": (*whole, scratch / "full"),
        "papermill, notebook 03": (
            PYTHON, "-m", "papermill", notebook, scratch / "03.ipynb", "-p", "corpus", corpus,
        ),
        "`sweep`, two points": (*WORKBENCH, "sweep", sweep, "--out", scratch / "sweep"),
        "`check`": (*WORKBENCH, "check", corpus),
        "`transcribe`, one file": (*WORKBENCH, "transcribe", run, recording),
        "`align`, the corpus": (*WORKBENCH, "align", run, corpus, "--out", scratch / "times{}"),
        "`score`": (*WORKBENCH, "score", run / "reference.trn", run / "hypotheses/hybrid.trn"),
        "`compare`": (*WORKBENCH, "compare", run, run),
        "`export`, N-best lists": (
            *WORKBENCH, "export", run, "--format", "nbest", "--out", scratch / "lists{}",
        ),
        "`ablate`, one seed": (
            *WORKBENCH, "ablate", "--set", f"corpus={corpus}", "--seeds", 1,
            "--out", scratch / "ablation{}",
        ),
    }  # fmt: skip
    for title, settings in FEATURES.items():
        code = f"workbench.Experiment(corpus={corpus!r}, **{settings!r}).score('hybrid', 'dev')"
        found[f"Python, {title}"] = (PYTHON, "-c", f"import workbench; {code}")
    return found


def start_up() -> None:
    print_header("Start-up", "Wall, s")
    print_row("`import workbench`", cost_of(PYTHON, "-c", "import workbench").wall)
    print_row("with `Experiment`", cost_of(PYTHON, "-c", "from workbench import Experiment").wall)
    print_row("`workbench --help`", cost_of(*WORKBENCH, "--help").wall)
    demo = (PYTHON, "-c", "import workbench; workbench.Experiment().score('hybrid', 'dev')")
    with tempfile.TemporaryDirectory() as compiled:
        times = []
        for _ in range(2):
            with empty_cache():
                times.append(cost_of(*demo, NUMBA_CACHE_DIR=compiled).wall)
    print_row("numba's first compilation", times[0] - times[1])


def main(
    corpora: Annotated[list[str] | None, typer.Argument()] = None,
    kaldi: Path | None = None,
    peers: bool = False,
    only: Annotated[str, typer.Option(help="Only the rows whose title holds this.")] = "",
) -> None:
    if not only:
        start_up()
    for corpus in corpora or ["demo", "fsdd"]:
        print_header(corpus, "First, s", "Again, s", "Peak, GB")
        with empty_cache(), tempfile.TemporaryDirectory() as scratch:
            for title, command in commands(corpus, Path(scratch)).items():
                if only in title:
                    first, again = (
                        cost_of(*(re.sub(r"\{\}$", str(n), str(word)) for word in command))
                        for n in range(2)
                    )
                    print_row(title, first.wall, again.wall, first.gigabytes)
            if not only:
                subprocess.run([PYTHON, HERE / "panels.py", corpus], check=True)
            if peers:
                subprocess.run(
                    [PYTHON, HERE / "classifiers.py", corpus, "--phones", "3"], check=True
                )
    if kaldi:
        subprocess.run([PYTHON, HERE / "first_pass.py", kaldi], check=True)


if __name__ == "__main__":
    typer.run(main)

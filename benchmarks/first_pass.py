"""The first pass on AN4 beside Kaldi's, stage by stage and as a whole.

    python benchmarks/first_pass.py KALDI

KALDI is a folder with two scripts, and the monophone system that the first uses in `model/`.
`time-kaldi` prints a name, a tab and the CPU seconds of MFCCs, alignment and lattices.
`kaldi-recipe MANIFEST LEXICON DIR` runs the standard scripts from monophones to an adapted decode,
and lists each step's wall, user and system seconds in `DIR/times.tsv`. Kaldi's programs must be on
the PATH.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import discriminative
import kaldiio
import numpy as np
import typer
from joblib import parallel_config
from kaldi_recipe import discriminative_seconds, run_recipe
from tables import cost_of, empty_cache, print_header, print_row

from workbench import Experiment
from workbench.experiment.acoustic import GmmSettings, train_gmm
from workbench.experiment.recordings import Recordings, read_cepstra
from workbench.experiment.stages import uncached
from workbench.hmm.alignment import Transcripts
from workbench.hmm.first_pass import SEARCH_WEIGHTS
from workbench.parallel import one_blas_thread
from workbench.search.decoder import Beams
from workbench.search.paths import best_path

GAUSSIANS = 976
CHAIN = (
    "import workbench;"
    " workbench.Experiment(corpus='an4', first_pass='adapted', refit={}).hypotheses('hmm')"
)


def cpu_seconds(work: Callable[[], Any]) -> float:
    """The least of three tries, on one thread."""
    times = []
    with parallel_config(backend="sequential"), one_blas_thread(), uncached():
        for _ in range(3):
            started = time.process_time()
            work()
            times.append(time.process_time() - started)
    return min(times)


def kaldi_search_errors(model: Path, features: dict[str, np.ndarray]) -> int:
    """Utterances whose words change when the beam is widened from 13 to 40."""
    with tempfile.TemporaryDirectory() as folder:
        kaldiio.save_ark(f"{folder}/features", features)

        def words(beam: int) -> set[bytes]:
            options = [f"--beam={beam}", "--lattice-beam=1", "--acoustic-scale=0.083333"]
            files = [model / "final.mdl", model / "HCLG.fst", f"ark:{folder}/features"]
            command = ["gmm-latgen-faster", *options, *files, f"ark:{os.devnull}", "ark,t:-"]
            return set(subprocess.run(command, capture_output=True, check=True).stdout.splitlines())

        return len(words(40) - words(13))


def main(kaldi: Path) -> None:
    runs = [subprocess.check_output(kaldi / "time-kaldi", text=True) for _ in range(3)]
    theirs = np.min([[float(line.split("\t")[1]) for line in r.splitlines()] for r in runs], axis=0)
    with tempfile.TemporaryDirectory() as folder, empty_cache():
        recipe = run_recipe(kaldi, Experiment(corpus="an4"), Path(folder))
        their_lattices, their_pass = discriminative_seconds(Path(folder))
        own_lattices, own_pass = discriminative.speed()
    with empty_cache():
        experiment = Experiment(corpus="an4", gaussians=GAUSSIANS)
        experiment.first_pass.trained()  # compiles
        training_set = experiment.data.training_set(refit=True)
        training_set.speech.frames("mfcc")
        started = time.process_time()
        acoustics = train_gmm(training_set, GmmSettings("monophone", 0, GAUSSIANS)).acoustics
        training = time.process_time() - started

        model, search = acoustics.model, experiment.first_pass.search(refit=True)
        recordings = Recordings(experiment.data.corpus.utterances)
        transcripts = Transcripts(training_set.lexicon, training_set.words)
        heard = acoustics.frames(training_set.speech.frames("mfcc"))
        tested = acoustics.frames(experiment.data.speech("test").frames("mfcc"))

    def words(beams: Beams) -> list[list[str]]:
        lattices = search.lattices(model, tested, beams)
        paths = [own.take(best_path(own, SEARCH_WEIGHTS.of_arcs(own))) for own in lattices]
        return [[path.words[word] for word in path.word if word >= 0] for path in paths]

    widest = words(Beams(60, 14))
    print_header("CPU seconds", "Kaldi", "Workbench", "Ratio")

    def compare(title: str, peer: float, own: float) -> None:
        print_row(title, float(peer), own, float(peer / own))

    compare("MFCCs", theirs[0], cpu_seconds(lambda: read_cepstra(recordings, 16_000)))
    compare("Forced alignment", theirs[1], cpu_seconds(lambda: transcripts.align(model, heard)))
    for title, beams in (("Kaldi's beams", Beams(13, 6)), ("default beams", search.beams)):
        errors = sum(a != b for a, b in zip(words(beams), widest, strict=True))
        seconds = cpu_seconds(lambda beams=beams: search.lattices(model, tested, beams))
        compare(f"Lattices, {title} ({errors} search errors)", theirs[2], seconds)
    compare("Monophone training", recipe["cpu"]["mono"], training)
    compare("Denominator lattices", their_lattices, own_lattices)
    compare("One discriminative pass", their_pass, own_pass)
    with empty_cache():
        cost_of(sys.executable, "-c", CHAIN.format(True))  # compiles
    for title, refit in (("trained once", False), ("with the refit", True)):
        with empty_cache():
            cost = cost_of(sys.executable, "-c", CHAIN.format(refit))
        compare(f"Audio to adapted decode, {title}", recipe["cpu"].sum(), cost.cpu)
        compare("The same in wall seconds", recipe["wall"].sum(), cost.wall)
    errors = kaldi_search_errors(kaldi / "model", {f"u{i}": own for i, own in enumerate(tested)})
    print(f"\nKaldi makes {errors} search errors in {len(tested)} utterances.")


if __name__ == "__main__":
    typer.run(main)

"""Running Kaldi's standard scripts on an experiment's corpus, for the benchmarks beside Kaldi."""

import os
import subprocess
from pathlib import Path

import pandas as pd
from tables import cost_of

from workbench import Experiment

_MMI_PASSES = 4


def run_recipe(kaldi: Path, experiment: Experiment, folder: Path) -> pd.DataFrame:
    """Each step's ``wall`` and ``cpu`` seconds, from audio to the adapted decode."""
    rows = [
        (u.audio, " ".join(u.words), u.speaker, "test" if split == "test" else "train")
        for split in ("train", "dev", "test")
        for u in experiment.utterances(split)
    ]
    manifest = folder / "manifest.csv"
    pd.DataFrame(rows, columns=["audio", "text", "speaker", "split"]).to_csv(manifest, index=False)
    lexicon = experiment.data.corpus.lexicon
    subprocess.run([kaldi / "kaldi-recipe", manifest, lexicon, folder], check=True)
    names = ["wall", "user", "system"]
    times = pd.read_csv(folder / "times.tsv", sep="\t", names=names, index_col=0)
    return times.assign(cpu=times["user"] + times["system"]).drop(["graph_mono", "decode_mono"])


def discriminative_seconds(folder: Path) -> tuple[float, float]:
    """CPU seconds for the denominator lattices of the recipe's triphones, and for a pass of MMI."""

    def cpu(script: str) -> float:
        path = f"{folder / 'utils'}{os.pathsep}{os.environ['PATH']}"
        variables = {"PATH": path, "LC_ALL": "C", "OPENBLAS_NUM_THREADS": "1"}
        return cost_of("env", "-C", folder, *script.split(), **variables).cpu

    data = "data/train data/lang"
    lattices = cpu(f"steps/make_denlats.sh --nj 2 {data} exp/tri1 exp/lattices")
    mmi = cpu(
        f"steps/train_mmi.sh --num-iters {_MMI_PASSES} {data} exp/tri1_ali exp/lattices exp/mmi"
    )
    return lattices, mmi / _MMI_PASSES

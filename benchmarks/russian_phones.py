"""Write a corpus of long sentences, with phones as words, from Debian's `festvox-ru` package.

    python benchmarks/russian_phones.py OUT [--voice FOLDER]

It takes the last 240 sentences of the one speaker, and every sixth is in the test set.
"""

from pathlib import Path

import pandas as pd
import typer

VOICE = Path("/usr/share/festival/voices/russian/msu_ru_nsh_clunits")


def main(out: Path, voice: Path = VOICE) -> None:
    rows, phones = [], set()
    for number, labels in enumerate(sorted((voice / "lab").glob("*.lab"))[-240:]):
        lines = labels.read_text().partition("#\n")[2].splitlines()
        said = [phone for line in lines if (phone := line.split()[-1]) != "pau"]
        audio, split = voice / "wav" / f"{labels.stem}.wav", "train" if number % 6 else "test"
        rows.append((labels.stem, audio, " ".join(said), "nsh", split))
        phones.update(said)
    if not rows:
        raise typer.BadParameter(f"{voice} has no labels. Install festvox-ru.")
    out.mkdir(parents=True, exist_ok=True)
    columns = ["id", "audio", "text", "speaker", "split"]
    pd.DataFrame(rows, columns=columns).to_csv(out / "manifest.csv", index=False)
    (out / "lexicon.txt").write_text("".join(f"{phone} {phone}\n" for phone in sorted(phones)))


if __name__ == "__main__":
    typer.run(main)

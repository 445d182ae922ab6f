"""Synthesise the demo corpus: strings of spelled letters and digits, in noise.

Needs espeak-ng, flite and sox on the path. Run it as ``python scripts/make_demo_corpus.py``.
"""

import csv
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr
from scipy.signal import lfilter

from workbench.corpora.named import DEMO_FOLDER
from workbench.parallel import parallel_map

SNR_DB = (12, 28)
"""Each voice's signal-to-noise ratio is drawn from this range. It sets how hard the corpus is."""

SAMPLE_RATE = 16000
SPEECH_LEVEL = 0.05
UTTERANCES_PER_VOICE = 17
VORBIS_QUALITY = -1
SPLIT_CYCLE = ("train", "dev", "train", "test", "train")

LEXICON = {
    "A": "EY", "B": "B IY", "C": "S IY", "D": "D IY", "E": "IY", "F": "EH F", "G": "JH IY",
    "H": "EY CH", "I": "AY", "J": "JH EY", "K": "K EY", "L": "EH L", "M": "EH M", "N": "EH N",
    "O": "OW", "P": "P IY", "Q": "K Y UW", "R": "AA R", "S": "EH S", "T": "T IY", "U": "Y UW",
    "V": "V IY", "W": "D AH B AH L Y UW", "X": "EH K S", "Y": "W AY", "Z": "Z IY",
    "ZERO": "Z IH R OW", "ONE": "W AH N", "TWO": "T UW", "THREE": "TH R IY", "FOUR": "F AO R",
    "FIVE": "F AY V", "SIX": "S IH K S", "SEVEN": "S EH V AH N", "EIGHT": "EY T", "NINE": "N AY N",
}  # fmt: skip

ESPEAK_VARIANTS = (
    "m1", "m2", "m3", "m4", "m5", "m6", "m7", "m8", "f1", "f2", "f3", "f4", "f5", "klatt",
    "klatt2", "klatt3", "Andy", "Annie", "aunty", "belinda", "david", "edward", "iven", "linda",
    "max", "paul", "quincy", "steph",
)  # fmt: skip
FLITE_VOICES = ("awb", "kal16", "rms", "slt")
FLITE_WARPS = (0.92, 1.0, 1.08)


@dataclass(frozen=True)
class Voice:
    number: int
    engine: str
    name: str
    warp: float
    """Scales every frequency, as a shorter or longer vocal tract would."""

    @property
    def speaker(self) -> str:
        return f"voice{self.number:02d}"


def list_voices() -> list[Voice]:
    kinds = [("espeak-ng", name, 1.0) for name in ESPEAK_VARIANTS]
    kinds += [("flite", name, warp) for name in FLITE_VOICES for warp in FLITE_WARPS]
    return [Voice(number, *kind) for number, kind in enumerate(kinds, start=1)]


def speak(voice: Voice, words: list[str], rate: float, pitch: float, scratch: Path) -> np.ndarray:
    """Speech at a fixed level. A rate and a pitch of 1 are the voice's own."""
    # Both engines would read a lone A as the article.
    letter_a = "[['eI]]" if voice.engine == "espeak-ng" else "eigh"
    text = " ".join(letter_a if word == "A" else word.lower() for word in words)
    wav = scratch / "speech.wav"
    if voice.engine == "espeak-ng":
        options = ["-v", f"en-us+{voice.name}", "-s", f"{140 * rate:.0f}", "-w", str(wav)]
        options += ["-p", f"{50 * pitch**2:.0f}", text]
    else:
        options = ["-voice", voice.name, "--setf", f"duration_stretch={1.2 / rate}"]
        options += ["--setf", f"f0_shift={pitch}", "-t", text, "-o", str(wav)]
    subprocess.run([voice.engine, *options], check=True)
    samples, recorded_rate = soundfile.read(wav)
    samples = soxr.resample(samples, recorded_rate * voice.warp, SAMPLE_RATE)
    loud = np.flatnonzero(np.abs(samples) > 0.005 * np.abs(samples).max())
    samples = samples[loud[0] : loud[-1]]
    return SPEECH_LEVEL * samples / samples.std()


def record(voice: Voice) -> list[dict[str, str]]:
    """Write all of a voice's speech to one file, since each Vorbis header costs 3 kB."""
    random = np.random.default_rng(voice.number)
    rate, pitch = random.uniform(0.85, 1.2, size=2)
    snr, noise_colour = random.uniform(*SNR_DB), random.uniform(0.3, 0.95)
    clips, rows, position = [], [], 0
    with tempfile.TemporaryDirectory() as folder:
        for number in range(1, UTTERANCES_PER_VOICE + 1):
            words = random.choice(list(LEXICON), size=random.integers(3, 8)).tolist()
            faster, higher = random.uniform(0.9, 1.1, size=2)
            speech = speak(voice, words, rate * faster, pitch * higher, Path(folder))
            clip = np.pad(speech, (random.uniform(0.15, 0.35, size=2) * SAMPLE_RATE).astype(int))
            clips.append(np.pad(clip, (0, -len(clip) % (SAMPLE_RATE // 100))))
            start, position = position, position + len(clips[-1])
            rows.append(
                {
                    "id": f"{voice.speaker}-{number:02d}",
                    "audio": f"{voice.speaker}.ogg",
                    "start": f"{start / SAMPLE_RATE:.2f}",
                    "end": f"{position / SAMPLE_RATE:.2f}",
                    "speaker": voice.speaker,
                    "split": SPLIT_CYCLE[voice.number % len(SPLIT_CYCLE)],
                    "text": " ".join(words),
                }
            )
        noise = lfilter([1], [1, -noise_colour], random.standard_normal(position))
        noise *= SPEECH_LEVEL * 10 ** (-snr / 20) / noise.std()
        wav, ogg = Path(folder, "voice.wav"), DEMO_FOLDER / rows[0]["audio"]
        soundfile.write(wav, np.concatenate(clips) + noise, SAMPLE_RATE)
        # sox reaches a lower bit rate than libsndfile does, and -R makes its output repeatable.
        subprocess.run(["sox", "-R", wav, "-C", str(VORBIS_QUALITY), ogg], check=True)
    return rows


def main() -> None:
    DEMO_FOLDER.mkdir(exist_ok=True)
    rows = [row for recorded in parallel_map(record, list_voices()) for row in recorded]
    with (DEMO_FOLDER / "manifest.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    entries = "".join(f"{word} {phones}\n" for word, phones in sorted(LEXICON.items()))
    (DEMO_FOLDER / "lexicon.txt").write_text(entries, encoding="utf-8", newline="\n")
    megabytes = sum(path.stat().st_size for path in DEMO_FOLDER.iterdir()) / 1e6
    print(f"{len(rows)} utterances, {megabytes:.2f} MB in {DEMO_FOLDER}")


if __name__ == "__main__":
    main()

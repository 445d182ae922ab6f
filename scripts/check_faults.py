"""Kill runs, fill the disk, damage the cache and run two at once. The next run must be right.

python scripts/check_faults.py [PARAMS] [--kills 20] [--small-disk FOLDER]
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

# Writing past a file-size limit fails as it does on a full disk, and needs no disk to fill.
_WITH_SMALL_FILES = (
    "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000));"
    "from workbench.cli import main; main()"
)


class Trial:
    def __init__(self, params: str, folder: Path) -> None:
        self.params, self.folder, self.random = params, folder, random.Random(0)
        self.expected = self.finish(self.start(folder / "clean"), folder / "clean")
        self.steps = len(self.log.splitlines())

    def start(self, place: Path, entry: tuple[str, str] = ("-m", "workbench")) -> subprocess.Popen:
        """Run with the cache and the run folder in ``place``."""
        options = ["run", self.params, "--no-notebooks", "--out", str(place / "run")]
        return subprocess.Popen(
            [sys.executable, *entry, *options],
            env=os.environ | {"WORKBENCH_CACHE": str(place / "cache")},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def finish(self, process: subprocess.Popen, place: Path) -> dict[str, bytes]:
        self.log = process.communicate()[1]
        assert process.returncode == 0, self.log
        return hypotheses(place)

    def next_run_is_right(self, place: Path) -> None:
        if (place / "run" / "results.json").exists():
            assert hypotheses(place) == self.expected, "the folder only looks finished"
        assert self.finish(self.start(place), place) == self.expected, "the hypotheses differ"

    def kill(self, count: int) -> Iterator[str]:
        for number in range(count):
            place = self.folder / f"killed-{number}"
            process = self.start(place)
            # Moments follow the lines of progress, so that a busy machine does not bunch them.
            for _ in range(1 + int(self.steps * (number + self.random.random()) / count)):
                step = process.stderr.readline().strip()
            time.sleep(self.random.random() / 10)
            process.kill()
            process.communicate()
            kept = {path: path.stat().st_ino for path in place.glob("cache/*/*/*.npz")}
            self.next_run_is_right(place)
            assert kept == {path: path.stat().st_ino for path in kept}, "a stage was redone"
            shutil.rmtree(place)
            event = "killed in" if process.returncode else "finished just after"
            yield f"{event} '{step[6:]}', with {len(kept)} stages kept"

    def truncate(self) -> str:
        place = shutil.copytree(self.folder / "clean", self.folder / "truncated")
        files = sorted(path for path in place.glob("cache/*/*/*") if path.stat().st_size)
        for path in (damaged := self.random.sample(files, len(files) // 2)):
            os.truncate(path, self.random.randrange(path.stat().st_size))
        self.next_run_is_right(place)
        return f"truncated {len(damaged)} cache files"

    def fill(self, small_disk: Path | None) -> str:
        place = self.folder / "full"
        with tempfile.TemporaryDirectory(dir=small_disk or self.folder) as full:
            entry = ("-m", "workbench") if small_disk else ("-c", _WITH_SMALL_FILES)
            process = self.start(Path(full), entry)
            log = process.communicate()[1]
            shutil.copytree(full, place)
        assert process.returncode == 1 and "Traceback" not in log, log
        self.next_run_is_right(place)
        return f"full disk: {log.splitlines()[-1]}"

    def run_two(self) -> str:
        place = self.folder / "shared"
        first, second = self.start(place), self.start(place)
        first.wait()
        assert self.finish(second, place) == self.finish(first, place) == self.expected
        return "two at once, with one cache and one run folder"


def hypotheses(place: Path) -> dict[str, bytes]:
    found = {path.name: path.read_bytes() for path in place.glob("run/hypotheses/*.trn")}
    assert found
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("params", nargs="?", default="demo")
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--small-disk", type=Path, help="a folder with about 1 MB free")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(options.params, Path(folder))
        for line in trial.kill(options.kills):
            print("ok:", line, flush=True)
        print("ok:", trial.truncate(), flush=True)
        print("ok:", trial.fill(options.small_disk), flush=True)
        print("ok:", trial.run_two(), flush=True)


if __name__ == "__main__":
    main()

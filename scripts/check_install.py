"""Install the committed workbench into new environments, and use it outside the checkout.

python scripts/check_install.py [--python PYTHON]... [--source wheel|git]... [--uv UV]
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
import zipfile
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SHIPPED = ("notebooks", "params", "examples")
_BIN = "Scripts" if os.name == "nt" else "bin"


def call(*command: object, **options: object) -> None:
    subprocess.run(list(map(str, command)), check=True, **options)


def build_wheel(folder: Path) -> Path:
    """The wheel must hold the committed package, notebooks, params and examples, and no more."""
    call("git", "clone", "--quiet", ROOT, folder / "clone")
    call(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, folder / "clone")
    wheel = next(folder.glob("*.whl"))
    listing = ["git", "ls-files", "workbench", *SHIPPED]
    committed = subprocess.check_output(listing, cwd=folder / "clone", encoding="utf-8").split("\n")
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    differing = {name.removeprefix("workbench/shipped/") for name in held} ^ {*committed[:-1]}
    assert not differing, differing
    print(f"ok: the wheel has {len(held)} files in {wheel.stat().st_size / 1e6:.1f} MB", flush=True)
    return wheel


def use(workbench: Path, folder: Path) -> None:
    """Run the demo with its notebooks, then ``init``, then ``lab``."""
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    env |= {"WORKBENCH_CACHE": str(folder / "cache"), "JUPYTER_TOKEN": os.urandom(16).hex()}
    call(workbench, "run", "params/demo.yaml", cwd=folder, env=env)
    assert len(list(folder.glob("runs/demo/notebooks/*.ipynb"))) == 7
    assert (folder / "runs/demo/report.html").is_file()
    call(workbench, "init", "class", cwd=folder, env=env)
    assert all(any((folder / "class" / name).iterdir()) for name in SHIPPED)

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [workbench, "lab", "--no-browser", "--allow-root", f"--port={port}"]
    with subprocess.Popen(command, cwd=folder, env=env) as lab:
        address = f"http://127.0.0.1:{port}/api/contents/notebooks?token={env['JUPYTER_TOKEN']}"
        direct, listed = urllib.request.build_opener(urllib.request.ProxyHandler({})), []
        try:
            for _ in range(120):
                with suppress(OSError), direct.open(address) as reply:
                    listed = [entry["name"] for entry in json.load(reply)["content"]]
                    break
                time.sleep(0.5)
        finally:
            lab.terminate()
    assert "00_baseline.ipynb" in listed, "JupyterLab did not serve the notebooks"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--python", action="append", help="this one if left out")
    parser.add_argument("--source", action="append", choices=["wheel", "git"])
    parser.add_argument("--uv", help="install with this uv, which is quicker than pip")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sources = {"wheel": build_wheel(Path(scratch)), "git": f"git+{ROOT.as_uri()}"}
        for python in options.python or [sys.executable]:
            for source in options.source or sources:
                folder = Path(tempfile.mkdtemp(dir=scratch))
                call(python, "-m", "venv", folder / "env")
                own = folder / "env" / _BIN / "python"
                installer = [options.uv] if options.uv else [own, "-m"]
                where = ["--python", own] * bool(options.uv)
                call(*installer, "pip", "install", "-q", *where, sources[source])
                use(own.with_name("workbench"), folder)
                print(f"ok: run, init and lab from the {source} install on {python}", flush=True)


if __name__ == "__main__":
    main()

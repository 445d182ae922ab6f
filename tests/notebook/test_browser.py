"""`workbench lab` in a real browser."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
import urllib.error
import urllib.request

import pytest

from workbench.experiment.settings_file import read_settings, write_settings

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no Chromium on the PATH")
PATIENCE_MS = 300_000
OFFLINE = {
    "news_url": None,
    "extension_manager": "readonly",
    "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
}


@pytest.fixture
def server(small, tmp_path):
    """The address and token of a JupyterLab that has the small corpus as its settings."""
    (home := tmp_path / ".jupyter").mkdir()
    (home / "jupyter_lab_config.json").write_text(json.dumps({"LabApp": OFFLINE}))
    write_settings(tmp_path / "small.yaml", small)
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    command = [sys.executable, "-c", "from workbench.cli import main; main()", "lab", "small.yaml"]
    with (log := tmp_path / "log").open("w") as file:
        process = subprocess.Popen(
            [*command, "--no-browser", "--allow-root"],
            cwd=tmp_path,
            env=os.environ | dict.fromkeys(folders, str(home)),
            stderr=file,
        )
    try:
        while not (found := re.search(r"(http://127.0.0.1:\d+)\S*token=(\w+)", log.read_text())):
            assert process.poll() is None, log.read_text()
            time.sleep(0.2)
        yield found.groups()
    finally:
        process.terminate()
        process.wait(60)


def test_moving_gamma_changes_the_figure_and_reaches_an_open_notebook(server, tmp_path):
    from playwright.sync_api import expect, sync_playwright

    address, token = server
    with pytest.raises(urllib.error.HTTPError, match="403"):
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{address}/api/contents")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(viewport={"width": 1300, "height": 2600})
        page.set_default_timeout(PATIENCE_MS)
        page.goto(f"{address}/?token={token}")
        expect(page.locator(".jp-Notebook h1")).to_contain_text("The baseline")

        def run(name, panels):
            page.locator(".jp-DirListing-item", has_text=name).dblclick()
            front = page.locator(".jp-NotebookPanel", has=page.locator("h1", has_text=name[:2]))
            # The indicator is born idle, before the notebook has asked for a kernel, and Run All
            # does nothing until it has one. Only an idle that follows the kernel's name is real.
            expect(front.locator(".jp-Toolbar-kernelName")).to_contain_text("Python")
            expect(
                front.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]")
            ).to_be_visible()
            page.get_by_role("menuitem", name="Run", exact=True).click()
            page.locator(".lm-Menu [data-command='runmenu:run-all']").click()
            errors = front.locator(
                "[data-mime-type='application/vnd.jupyter.error'], .wb-error:visible"
            )
            expect(front.locator(".wb-panel").nth(panels - 1).or_(errors.first)).to_be_visible()
            expect(errors).to_have_count(0)
            return front

        earlier, front = run("02_selection", 1), run("03_training", 2)
        panel = front.locator(".wb-panel").first
        before = panel.locator("img").get_attribute("src")
        readout = panel.locator(".widget-slider", has_text="gamma").locator(".widget-readout")
        automatic = float(readout.inner_text())
        for _ in range(5):
            panel.locator(".widget-slider", has_text="gamma").get_by_role("slider").press(
                "ArrowRight"
            )
        expect(panel.locator("img")).not_to_have_attribute("src", before)
        expect(panel.get_by_role("button", name="Stop")).to_be_hidden()
        expect(front.locator(".wb-error:visible")).to_have_count(0)
        expect(front.locator(".jp-OutputArea img:visible")).to_have_count(3)
        chosen = float(readout.inner_text())
        assert chosen > automatic

        page.get_by_role("tab", name="02_selection").click()
        expect(earlier.locator(".wb-card").first).to_contain_text(f"gamma={chosen:g}")
        earlier.get_by_role("button", name="Save as params file").click()
        expect(earlier.locator(".wb-card").first).to_contain_text("Saved")
    assert read_settings(tmp_path / "params" / "chosen-1.yaml")["gamma"] == chosen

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
from functools import partial

import nbformat
import numpy as np
import pytest
import soundfile
import soxr
from playwright.sync_api import expect, sync_playwright

from workbench import Experiment
from workbench.experiment.settings_file import read_settings, write_settings

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no Chromium on the PATH")
PATIENCE_MS = 300_000
OFFLINE = {
    "news_url": None,
    "extension_manager": "readonly",
    "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


@pytest.fixture(scope="module")
def server(small, folder):
    """The address and token of a JupyterLab that has the small corpus as its settings."""
    (home := folder / ".jupyter").mkdir()
    (home / "jupyter_lab_config.json").write_text(json.dumps({"LabApp": OFFLINE}))
    write_settings(folder / "small.yaml", small | {"refit": False})
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    command = [sys.executable, "-c", "from workbench.cli import main; main()", "lab", "small.yaml"]
    with (log := folder / "log").open("w") as file:
        process = subprocess.Popen(
            [*command, "--no-browser", "--allow-root"],
            cwd=folder,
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


@pytest.fixture(scope="module")
def spoken(small, folder):
    """A training utterance, which is what the browser's microphone hears again and again."""
    experiment = Experiment(**small)
    utterance = max(experiment.utterances("train"), key=lambda each: len(each.words))
    samples = experiment.data.speech("train").samples(utterance)
    samples = soxr.resample(samples, experiment.data.sample_rate, 48_000)
    soundfile.write(folder / "microphone.wav", samples, 48_000)
    return samples, utterance.words


@pytest.fixture(scope="module")
def browser(folder, spoken):
    expect.set_options(timeout=PATIENCE_MS)
    microphone = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
    microphone.append(f"--use-file-for-fake-audio-capture={folder / 'microphone.wav'}")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=microphone)


class Notebook:
    """One notebook, in a tab of its own that is tall enough to show it all."""

    def __init__(self, browser, server, folder, name):
        self.path, (self.address, self.token) = folder / "notebooks" / f"{name}.ipynb", server
        self.page = browser.new_page(viewport={"width": 1300, "height": 8000})
        self.page.set_default_timeout(PATIENCE_MS)
        where = f"lab/workspaces/{name}/tree/notebooks/{name}.ipynb"
        self.page.goto(f"{self.address}/{where}?token={self.token}")
        self.bar = self.page.locator(".wb-card:not(.wb-panel)")
        self.wait_for_kernel()

    def wait_for_kernel(self):
        # The indicator is born idle, before the notebook has asked for a kernel, and Run All
        # does nothing until it has one. Only an idle that follows the kernel's name is real.
        expect(self.page.locator(".jp-Toolbar-kernelName")).to_contain_text("Python")
        idle = self.page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]")
        expect(idle).to_be_visible()

    def menu(self, name, command):
        self.page.get_by_role("menuitem", name=name, exact=True).click()
        self.page.locator(f".lm-Menu [data-command='{command}']").click()

    def run_all(self):
        self.menu("Run", "runmenu:run-all")
        errors = self.page.locator("[data-mime-type='application/vnd.jupyter.error']")
        last = self.page.locator(".jp-OutputArea", has_text="Your turn")
        expect(last.or_(errors.first)).to_be_visible()
        expect(errors).to_have_count(0)
        return self

    def run_again(self, code):
        cell = self.page.locator(".jp-CodeCell", has_text=code)
        before = cell.locator(".jp-InputPrompt").inner_text()
        cell.locator(".cm-content").press("Control+Enter")
        expect(cell.locator(".jp-InputPrompt")).not_to_have_text(before)
        expect(cell.locator(".jp-InputPrompt")).not_to_contain_text("*")

    def panel(self, caption):
        return self.page.locator(".wb-panel", has_text=caption)

    def forget(self):
        self.bar.get_by_role("button", name="Forget choices").click()
        expect(self.bar).not_to_contain_text("Chosen in panels")

    def saved_outputs(self, code):
        """Save, and read back the outputs of the cell that has this code."""
        with self.page.expect_response(lambda r: r.request.method == "PUT" and "contents" in r.url):
            self.menu("File", "docmanager:save")
        cell = next(c for c in nbformat.read(self.path, 4).cells if code in c.source)
        return {kind: value for output in cell.outputs for kind, value in output.data.items()}

    def close(self):
        self.forget()
        self.menu("Kernel", "kernelmenu:shutdown")
        self.page.close()


@pytest.fixture
def notebook(browser, server, folder):
    return partial(Notebook, browser, server, folder)


def put(panel, label, value):
    """Type a value into a slider's readout or a text box."""
    box = panel.locator(".widget-inline-hbox", has=panel.page.get_by_text(label, exact=True))
    field = box.locator(".widget-readout, input[type=text]").first
    field.fill(value)
    field.press("Enter")


def settled(panel, text):
    expect(panel.locator(".wb-screen:not(.wb-stale)")).to_contain_text(text)


def picture(panel):
    return panel.locator("img").get_attribute("src").partition(",")[2]


def test_the_server_wants_its_token(server):
    with pytest.raises(urllib.error.HTTPError, match="403"):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        opener.open(f"{server[0]}/api/contents")


def test_choices_reach_every_panel_and_stay_forgotten(notebook, folder):
    selection, training = (notebook(name).run_all() for name in ("02_selection", "03_training"))
    one, grid = training.panel("distances on its training"), training.panel("for each gamma")
    before = picture(one), picture(grid)
    put(one, "gamma", "0.02")
    settled(one, "gamma=0.02")
    settled(grid, "gamma=0.02")
    assert picture(one) != before[0] and picture(grid) != before[1]
    expect(training.page.locator(".jp-OutputArea img:visible")).to_have_count(3)
    size = grid.locator("img").bounding_box()
    grid.locator("img").click(position={"x": 0.95 * size["width"], "y": 0.45 * size["height"]})
    expect(one.locator(".wb-screen:not(.wb-stale)")).to_contain_text(re.compile(r"penalty=1\b"))
    expect(selection.bar).to_contain_text("penalty=1")
    selection.bar.get_by_role("button", name="Save as params file").click()
    expect(selection.bar).to_contain_text("Saved")
    assert read_settings(folder / "params" / "chosen-1.yaml")["penalty"] == 1

    training.run_again('begin("03"')
    training.forget()
    settled(one, "gamma=auto, penalty=10")
    expect(training.panel("The vectors that each").locator(".wb-stale")).to_have_count(0)
    assert picture(one) == before[0]

    negatives = selection.panel("negatives come from")
    put(negatives, "ratio_class", "1:2")
    settled(negatives, "ratio_class=1:2")
    expect(one.locator(".wb-stale")).to_be_visible()
    selection.forget()
    put(negatives, "similar phones", "S QQ")
    expect(negatives.locator(".wb-error")).to_contain_text("QQ")
    expect(selection.bar).not_to_contain_text("Chosen in panels")
    put(negatives, "similar phones", "S")
    settled(negatives, "ratio_class=all")
    expect(negatives.locator(".wb-error")).to_have_count(0)
    training.close()
    selection.close()


def test_a_figures_cell_run_again_draws_the_chosen_settings(notebook):
    mce = notebook("10_minimum_classification_error").run_all()
    put(mce.panel("under MCE"), "criterion_passes", "1")
    settled(mce.panel("under MCE"), "criterion_passes=1")
    expect(mce.panel("GPD and Quickprop").locator(".wb-stale")).to_be_visible()
    mce.run_again("optimisers_panel")
    settled(mce.panel("GPD and Quickprop"), "criterion_passes=1")
    mce.close()


def test_recordings_and_what_is_saved(notebook, spoken, tmp_path):
    rescoring, (samples, words) = notebook("05_rescoring").run_all(), spoken
    page, voice = rescoring.page, rescoring.panel("a recording of your own")
    for screen in page.locator(".wb-screen").all():
        assert screen.evaluate("screen => screen.scrollWidth <= screen.clientWidth")

    systems = rescoring.panel("every classifier retrained")
    systems.get_by_label("plot against").select_option("ratio")
    systems.get_by_role("button", name="Stop").dblclick(delay=80)
    page.wait_for_timeout(1000)
    expect(systems.get_by_role("button", name="Update")).to_be_visible(timeout=1000)

    assert "image/png" not in rescoring.saved_outputs("recording_panel")
    page.reload()
    rescoring.wait_for_kernel()
    voice.get_by_role("button", name="Record").click()
    expect(voice).to_contain_text("Recording…")
    page.wait_for_timeout(2000 * len(samples) / 48_000)
    voice.get_by_role("button", name="Finish").click()
    settled(voice, "recording=your recording")
    heard = voice.locator("tr", has_text="hybrid").inner_text().split()
    assert len(set(words) & set(heard)) >= len(set(words)) / 2

    def upload(name):
        voice.locator("input[type=file]").set_input_files(tmp_path / name)
        settled(voice, f"recording={name}")

    (tmp_path / "notes.wav").write_text("no sound")
    upload("notes.wav")
    expect(voice.locator(".wb-error")).to_contain_text("notes.wav: not readable")
    expect(voice.locator("table")).to_have_count(0)
    soundfile.write(tmp_path / "long.wav", np.resize(samples, (2, 56 * 48_000)).T, 48_000)
    assert (tmp_path / "long.wav").stat().st_size > 10 * 2**20
    upload("long.wav")
    saved = rescoring.saved_outputs("recording_panel")
    assert saved["image/png"].strip() == picture(voice) and "long.wav" in saved["text/html"]

    weights = rescoring.panel("each weight moves")
    put(weights, "word_penalty", "2")
    settled(weights, "word_penalty=2")
    assert rescoring.saved_outputs("weights_panel")["image/png"].strip() == picture(weights)
    drawn = picture(weights)
    rescoring.menu("Kernel", "kernelmenu:restart")
    with page.expect_response(lambda response: "/restart" in response.url):
        page.get_by_role("dialog").get_by_role("button", name="Confirm").click()
    page.reload()
    expect(page.get_by_text("Error displaying widget").first).to_be_attached()
    expect(page.locator(".jp-Notebook")).not_to_contain_text("widget", use_inner_text=True)
    for text in ("Chosen in panels: word_penalty=2", "Hybrid:", "recording=long.wav"):
        expect(page.locator(".jp-Notebook")).to_contain_text(text, use_inner_text=True)
    assert drawn in [
        image.get_attribute("src")[22:].strip() for image in page.locator("img:visible").all()
    ]

"""A real browser for the pages. Any error, or any use of the network, fails the test."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from lapcraft.view.reports.replay import write_replay
from lapcraft.view.reports.training import write_report
from tests.conftest import unavailable


@pytest.fixture(scope="module")
def tab():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if program is None:
        unavailable("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        yield launched.new_page()
        launched.close()


@pytest.fixture
def visit(tab):
    """Opens a file. With reduced motion a replay waits to be played."""
    tab.set_viewport_size({"width": 1200, "height": 800})
    tab.emulate_media(reduced_motion="reduce", color_scheme="light")
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: faults.append(message.text),
        "request": lambda sent: sent.url.startswith(("file:", "data:")) or faults.append(sent.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def open_file(path):
        tab.goto(path.as_uri())
        tab.wait_for_function("() => document.querySelector('canvas[width]') !== null")
        return tab

    yield open_file
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []


@pytest.fixture
def replay(visit, tmp_path):
    def show(track, *drives):
        write_replay(tmp_path / "replay.html", track, drives)
        return visit(tmp_path / "replay.html")

    return show


@pytest.fixture
def report(visit, tmp_path):
    def show(track, drives, history, facts=(), figures=()):
        write_report(tmp_path / "report.html", track, drives, history, facts, figures)
        return visit(tmp_path / "report.html")

    return show

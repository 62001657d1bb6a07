"""The Keep room's cards and downloads, and its view in a browser."""

import io
import json
import shlex
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import httpx
import pytest

import lapcraft as lc
from lapcraft.apps.cli.main import run
from lapcraft.model.tracks.native import to_document
from tests.apps.studio.keeping import card, fetch
from tests.apps.studio.serving import PATIENCE_S, until
from tests.learn.samples import train

MARKUP = "<script>alert(1)</script><img src=x>"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "run"
    train(generations=5, out=folder)
    return folder


@pytest.fixture
def folder(studio, trained):
    """A run that the command line made."""
    return shutil.copytree(trained, studio.folder / "runs" / "my run")


def test_a_runs_card_gives_a_command_that_goes_on_with_it(studio, folder, monkeypatch):
    shown = card(studio, "runs", "runs/my run")
    assert (shown.facts["Generations"], len(shown.picture.curve)) == ("5", 5)
    monkeypatch.chdir(studio.folder)
    words = shlex.split(shown.commands["Go on with it"])[1:]
    assert run([*words, "--generations", "7", "--threads", "1"]) == 0
    assert card(studio, "runs", "runs/my run").facts["Generations"] == "7"


def test_a_run_over_256_megabytes_is_not_zipped(studio, url, folder):
    with (folder / "a film.mp4").open("wb") as file:
        file.truncate(256 * 2**20 + 1)
    with pytest.raises(httpx.HTTPStatusError) as refusal:
        fetch(url, card(studio, "runs", "runs/my run").downloads["Zip"])
    assert refusal.value.response.json()["error"]["code"] == "too_large"


def test_downloads_are_what_the_command_line_reads(studio, url, folder, tmp_path):
    (tmp_path / "private").write_text("mine alone")
    (folder / "link").symlink_to(tmp_path / "private")
    packed = fetch(url, card(studio, "runs", "runs/my run").downloads["Zip"])
    zipfile.ZipFile(io.BytesIO(packed)).extractall(tmp_path)
    assert lc.load_driver(tmp_path / "my run") == lc.load_driver(folder)
    assert not (tmp_path / "my run" / "link").exists()

    saved = tmp_path / "saved.json"
    saved.write_bytes(fetch(url, card(studio, "drivers", "steady").downloads["Driver"]))
    assert lc.load_driver(saved) == lc.load_driver("steady")
    for label, name in (("JSON", "track.json"), ("Centre line", "track.csv")):
        (tmp_path / name).write_bytes(fetch(url, card(studio, "tracks", "oval").downloads[label]))
        length_m = lc.load_track(tmp_path / name).length_m
        assert length_m == pytest.approx(lc.load_track("oval").length_m, rel=1e-3)


def test_a_logs_card_counts_its_rows(studio, url):
    text = "ray,steering\n" + "".join(f"{row},{row % 3 - 1}\n" for row in range(200))
    (studio.folder / "drive #1.csv").write_text(text)
    shown = card(studio, "logs", "drive #1.csv")
    assert (shown.caption, fetch(url, shown.downloads["Log"])) == ("200 rows", text.encode())


def test_a_damaged_files_card_says_why(studio, folder):
    (folder / "history.csv").write_text("nonsense\n1")
    assert card(studio, "runs", "runs/my run").problem.startswith("runs/my run/history.csv is dam")
    (studio.folder / "mine.toml").write_text('extends = "../other.toml"')
    assert "outside the working folder" in card(studio, "recipes", "mine.toml").problem


def test_the_view_shows_a_runs_report_downloads_it_and_opens_it(studio, visit, folder):
    page = visit("keep")
    with page.expect_download() as download:
        page.get_by_label("Download: Driver").click()
    assert download.value.path().read_bytes() == (folder / "driver.json").read_bytes()
    with page.expect_popup() as popup:
        page.get_by_role("link", name="Report").click()
    popup.value.wait_for_selector("canvas[width]", timeout=PATIENCE_S * 1000)
    assert popup.value.evaluate("origin") == "null"
    popup.value.close()
    page.bring_to_front()
    page.get_by_role("button", name="Open", exact=True).click()
    page.wait_for_selector("#room-train:not([hidden])")
    assert until(lambda: studio.broadcaster.latest("train", "run")).folder == "runs/my run"


def test_a_driver_downloads_as_what_export_writes(studio, url, folder, tmp_path):
    exports = card(studio, "runs", "runs/my run").exports
    sources = {"GDScript", "C#", "JavaScript", "Python", "Lua", "C and C++"}
    assert set(exports) == {*sources, "ONNX", "Web page"}
    (source,) = lc.export(folder, "gdscript", tmp_path / "driver.gd")
    assert fetch(url, exports["GDScript"]) == source.read_bytes()
    packed = zipfile.ZipFile(io.BytesIO(fetch(url, exports["ONNX"])))
    written = lc.export(folder, "onnx", tmp_path / "driver.onnx")
    assert {n: packed.read(n) for n in packed.namelist()} == {
        p.name: p.read_bytes() for p in written
    }


def test_a_drivers_page_is_on_its_runs_track_or_else_the_oval(studio, url, folder, tmp_path):
    for kind, name, driver, track in (
        ("runs", "runs/my run", folder, folder / "tracks/1.json"),
        ("drivers", "steady", "steady", "oval"),
    ):
        out = tmp_path / f"{kind}.html"
        (page,) = lc.export(driver, "html", out, track=track, name=Path(name).name)
        assert fetch(url, card(studio, kind, name).exports["Web page"]) == page.read_bytes()


def test_the_view_downloads_a_class_and_says_why_a_model_is_refused(visit):
    page = visit("keep")
    page.get_by_role("region", name="Drivers").get_by_label("steady").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="C#").click()
    assert download.value.suggested_filename == "Driver.cs"
    assert "class Driver" in download.value.path().read_text("utf-8")
    page.get_by_role("button", name="ONNX").click()
    page.get_by_role("alert").get_by_text("cannot be an ONNX model").wait_for()


def test_an_added_track_is_text_whatever_its_name_and_a_bad_file_is_explained(visit):
    text = json.dumps(to_document(replace(lc.load_track("oval"), name=MARKUP)))
    files = {"notes.docx": "words", "<b>.json": text}
    page = visit("keep")
    page.locator("#room-keep input[type=file]").set_input_files(
        [{"name": n, "mimeType": "text/plain", "buffer": t.encode()} for n, t in files.items()]
    )
    page.get_by_role("alert").get_by_text("notes.docx is not a track").wait_for()
    page.get_by_role("region", name="Chosen").get_by_text(MARKUP).wait_for()
    assert page.locator("#room-keep :is(script, img)").count() == 0

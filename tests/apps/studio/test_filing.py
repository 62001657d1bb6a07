"""Adding, renaming and deleting in Keep."""

import io
import zipfile
from pathlib import PureWindowsPath

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import lapcraft as lc
from lapcraft.apps.studio.archives import unzip_run
from lapcraft.apps.studio.library import renamed
from lapcraft.apps.studio.places import Place, home_of, save_at
from lapcraft.io.errors import InputError
from lapcraft.learn.runs.lock import FolderLock
from tests.apps.studio.keeping import card, fetch, own, save_driver
from tests.apps.studio.serving import PATIENCE_S
from tests.apps.studio.training import skip, small_run
from tests.learn.samples import train

expect.set_options(timeout=PATIENCE_S * 1000)


@pytest.fixture
def folder(studio):
    train(generations=2, out=studio.folder / "runs/my run")
    return studio.folder / "runs/my run"


def contents(top):
    return {path.relative_to(top): path.read_bytes() for path in top.rglob("*") if path.is_file()}


def add(page, files):
    page.locator("#room-keep input[type=file]").set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
    )


def test_a_runs_zip_comes_back_and_is_renamed_deleted_and_brought_back(studio, url, visit, folder):
    page, library = visit("keep"), studio.library
    add(page, {"gift.zip": fetch(url, card(studio, "runs", "runs/my run").downloads["Zip"])})
    page.get_by_text("Added runs/gift.").wait_for()
    name = page.locator("#room-keep").get_by_label("Name")
    expect(name).to_have_value("gift")
    name.fill("Class 9B")
    name.press("Enter")
    expect(name).to_have_value("Class-9B")
    assert contents(studio.folder / "runs/Class-9B") == contents(folder)
    page.get_by_role("button", name="Delete", exact=True).click()
    expect(name).to_have_value("my run")
    assert own(library, "runs") == {"runs/my run"}
    page.get_by_role("button", name="Undo delete").click()
    page.get_by_role("region", name="Runs").get_by_label("Class-9B").wait_for()
    assert contents(studio.folder / "runs/Class-9B") == contents(folder)


def test_a_refused_upload_is_neither_listed_nor_kept_but_a_maps_two_files_are(studio, visit):
    away, picture = np.hypot(*np.mgrid[-60:60, -60:60]), io.BytesIO()
    Image.fromarray(np.uint8(254 * (abs(away - 40) < 12))).save(picture, "png")
    files = {"ring.yaml": b"image: map.png\nresolution: 0.1\n", "map.png": picture.getvalue()}
    page = visit("keep")
    add(page, {"junk.csv": b"x,y\n1,no\n", **files})
    page.get_by_role("alert").get_by_text("junk.csv").wait_for()
    page.get_by_text("Added uploads/ring.yaml.").wait_for()
    assert own(studio.library, "tracks") == {"uploads/ring.yaml"}
    studio.close()
    assert {path.name for path in (studio.folder / "uploads").iterdir()} == set(files)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"../recipe.toml": "", "a.txt": ""}, "holds no runs"),
        ({f"{n}.txt": "" for n in range(5001)}, "too much"),
        ({"recipe.toml": "seed = [", "tracks/1.json": "{}"}, "^a.zip.recipe.toml"),
        (None, "cannot be unzipped"),
    ],
)
def test_a_zip_that_is_no_run_leaves_nothing(studio, files, words):
    data = io.BytesIO(b"no zip")
    if files:
        with zipfile.ZipFile(data, "w") as archive:
            for name, text in files.items():
                archive.writestr(name, text)
    with pytest.raises(InputError, match=words):
        unzip_run(studio.library, PureWindowsPath("a.zip"), data)
    assert list(studio.folder.parent.rglob("*")) == [studio.folder]


def test_a_log_moves_with_its_notes_and_nothing_is_replaced(studio):
    keep, library = studio.rooms["keep"], studio.library
    lc.record("teacher", recipe="imitation", minutes=0.05, out=studio.folder / "a.csv")
    assert keep.ask("rename", name="a.csv", to="../b.csv") == "b.csv"
    assert sorted(path.name for path in studio.folder.iterdir()) == ["b.csv", "b.lapcraft.json"]
    first, _ = (save_driver(library, lc.load_driver(each), each) for each in ("steady", "cautious"))
    before = contents(studio.folder)
    for command, arguments, words in [
        ("rename", {"name": first, "to": "cautious"}, "there already"),
        ("delete", {"name": "drivers"}, "holds no run"),
        ("delete", {"name": "steady"}, "has no"),
    ]:
        with pytest.raises(InputError, match=words):
            keep.ask(command, **arguments)
    assert contents(studio.folder) == before


def test_a_run_that_another_training_has_stays_where_it_is(studio, folder):
    lock = FolderLock(folder)
    with pytest.raises(InputError, match="in use"):
        studio.rooms["keep"].ask("delete", name="runs/my run")
    lock.release()


def test_the_run_in_train_is_named_renamed_and_deleted_as_it_goes_on(studio):
    room, keep = small_run(studio), studio.rooms["keep"]
    assert room.ask("keep", name="first try") == "runs/first-try"
    keep.ask("rename", name="runs/first-try", to="best")
    skip(room)
    assert room.latest("run").folder == "runs/best"
    with pytest.raises(InputError, match="in use"):
        FolderLock(studio.folder / "runs/best")
    keep.ask("delete", name="runs/best")
    skip(room)
    studio.close()
    assert list((studio.folder / "runs").iterdir()) == []


def test_a_run_that_is_given_a_built_ins_name_is_still_the_run(studio, folder):
    folder.rename(studio.folder / "mine")
    name = studio.rooms["keep"].ask("rename", name="mine", to="racer")
    assert [entry.name for entry in studio.library.refresh().runs] == [name]
    assert studio.library.source("recipes", name) == str(studio.folder / "racer")
    assert renamed("mine/driver.json", "mine", name) == "./racer/driver.json"


def test_saving_a_driver_replaces_no_track_that_has_its_name(studio):
    mine = studio.folder / "drivers/tracks/quick.json"
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    place = Place.named(studio.library, "oval")
    name = save_at(studio.library, lc.load_driver("steady"), place, "quick")
    assert mine.read_text() == "mine"
    assert home_of(studio.library, name).name == "oval"

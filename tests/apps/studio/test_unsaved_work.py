"""What the user has made is carried on, or else saved with a word about where."""

import io
import json
import tomllib
import zipfile

import pytest

import lapcraft as lc
from lapcraft.learn.runs.folder import RunFolder
from tests.apps.studio.keeping import card, fetch
from tests.apps.studio.serving import looking, until
from tests.apps.studio.training import on_the_route, skip, small_run


@pytest.fixture
def meddle(studio):
    studio.rooms["meddle"].ask("use")
    return studio.rooms["meddle"]


def notices(page):
    messages = (json.loads(each) for each in page.take() if isinstance(each, str))
    return [each["text"] for each in messages if each["type"] == "notice"]


def test_changes_go_to_a_track_that_needs_a_smaller_car(meddle):
    meddle.ask("cross_wires")
    meddle.ask("aim_ray", sensor=0, range_m=4)  # Half of the other's.
    length_m = meddle.world.driver_of(0).car.length_m
    meddle.ask("use", track="sketch")
    shown = meddle.latest("driver")
    assert meddle.world.driver_of(0).car.length_m < length_m
    assert shown.wires.steering == [1, -1, 0, 0]
    assert shown.rays[0].range_m == pytest.approx(shown.rays[1].range_m / 2)
    assert not (meddle.library.folder / "drivers").exists()
    meddle.ask("revert")
    assert not meddle.latest("driver").changed


def test_what_cannot_go_along_is_saved_once_and_named(studio, meddle):
    with looking(meddle) as page:
        meddle.ask("cross_wires")
        meddle.ask("use", driver="steady")
        meddle.ask("delete_box", id=0)
        meddle.ask("use", track="airfield")
        x, y = meddle.latest("driver").nodes[2]
        meddle.ask("move_node", node=2, x=x + 1, y=y)
        meddle.ask("use", track="oval")
        assert notices(page) == [
            "Saved your changes to vehicle as drivers/vehicle-meddled.json.",
            "Saved your boxes on boxes as tracks/boxes-with-boxes.json.",
            "Saved your changes to steady as drivers/steady-meddled.json.",
        ]
    studio.close()
    library = studio.library
    assert len(list(studio.folder.glob("drivers/*.json"))) == 2
    assert library.driver("drivers/vehicle-meddled.json").driver.steering == (1, -1, 0, 0)
    assert len(library.track("tracks/boxes-with-boxes.json").obstacles) == 5
    assert library.driver("drivers/steady-meddled.json").driver.path


def test_stopping_saves_each_views_work_and_says_so(studio, meddle, caplog):
    caplog.set_level("WARNING", "lapcraft")  # As `lapcraft studio` does.
    meddle.ask("tune", key="car.traction", value=0.5)
    studio.rooms["drive"].ask("add_box", x=0, y=0)
    traffic = studio.rooms["traffic"]
    traffic.ask("populate", vehicles=2)
    traffic.ask("select", car=1)
    traffic.ask("tune", key="driver.speed", value=0.25)
    traffic.ask("populate", vehicles=3, seed=2)
    assert traffic.world.driver_of(1).driver.speed == 0.25
    studio.close()
    assert sorted(caplog.messages) == [
        "Saved your boxes on sketch as tracks/sketch-with-boxes.json.",
        "Saved your changes to steady as drivers/steady-meddled.json.",
        "Saved your changes to vehicle as drivers/vehicle-meddled.json.",
    ]
    assert studio.library.driver("drivers/vehicle-meddled.json").car.traction == 0.5
    assert studio.library.driver("drivers/steady-meddled.json").driver.speed == 0.25


def test_what_cannot_be_saved_is_reported_and_saved_later(studio, meddle):
    (studio.folder / "drivers").write_text("in the way")
    with looking(meddle) as page:
        meddle.ask("cross_wires")
        meddle.ask("use", driver="steady")
        (notice,) = notices(page)
    assert notice.startswith("Could not save your changes to vehicle.")
    (studio.folder / "drivers").unlink()
    studio.close()
    (saved,) = studio.folder.glob("drivers/*.json")
    assert lc.load_driver(saved).driver.steering == (1, -1, 0, 0)


@pytest.mark.parametrize("how", ["keep", "track", "stop"])
def test_a_slider_and_a_box_that_were_moved_in_a_pause_are_in_the_run(studio, how):
    room, run = small_run(studio), studio.folder / "runs/hangar"
    room.ask("pause")
    room.ask("adjust", key="car.traction", value=0.6)
    room.ask("add_box", **on_the_route(room, 0.3))
    if how == "keep":
        room.ask("keep")
    elif how == "track":
        room.ask("start", track="oval")
        until((run / "report.html").exists)
    else:
        studio.close()
    assert len(tomllib.loads((run / "recipe.toml").read_text())["schedule"]["changes"]) == 2
    assert lc.load_driver(run).car.traction == 0.6
    assert len(RunFolder(run).first_track().obstacles) == 1


def test_the_report_and_the_zip_are_of_the_run_as_it_is_now(studio, url):
    room = small_run(studio)
    room.ask("adjust", key="car.traction", value=0.9)
    skip(room)  # It has a folder now, but nothing has asked for a report.
    shown = card(studio, "runs", "runs/hangar")
    first = fetch(url, shown.report)
    skip(room, 2)
    packed = zipfile.ZipFile(io.BytesIO(fetch(url, shown.downloads["Zip"])))
    assert len(packed.read("hangar/history.csv").splitlines()) == 1 + 4
    assert packed.read("hangar/report.html") == fetch(url, shown.report) != first

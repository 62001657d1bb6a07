"""`ace` in each view of the studio."""

import numpy as np
import pytest
import shapely
from playwright.sync_api import expect

import lapcraft as lc
from tests.apps.studio.serving import PATIENCE_S, until
from tests.apps.studio.training import ready, skip, slider

expect.set_options(timeout=PATIENCE_S * 1000)

TRACK = "sketch"


def settled(room):
    until(lambda: not room.run(lambda: room.latest("busy")).result())
    return room


def line(room, car=0):
    cars = room.latest("cars")
    return shapely.LineString(cars.paths[cars.cars[car].path])


def box_on_the_line(room, car=0):
    place = line(room, car).interpolate(0.5, normalized=True)
    room.ask("add_box", x=place.x, y=place.y)
    return place


def clears(room, place, car=0):
    *_, box = room.live.boxes.values()
    return line(room, car).distance(place) > (box.length_m + room.live.bodies()[car, 1]) / 2


def laps_cleanly(room, car=0):
    world = room.live
    world.start_again(car)
    done, contacts = world.laps[car].count, world.field("contacts")[car]
    world.advance(round(60 / world.step_s))
    return world.laps[car].count > done and world.field("contacts")[car] == contacts


def lost_s(room):
    return sum(corner["lostS"] for corner in room.latest("time_lost")["corners"])


@pytest.fixture
def train(studio):
    studio.rooms["train"].ask("start", recipe="ace", track=TRACK)
    return ready(studio)


def test_training_goes_on_through_sliders_and_a_box_on_the_line(train, studio):
    assert {each.group for each in train.latest("sliders")} == {"Evolution", "World"}
    dry_s = sum(corner["plannedS"] for corner in train.latest("time_lost")["corners"])
    train.ask("adjust", key="optimiser.population", value=11)
    train.ask("adjust", key="car.traction", value=0.6)
    place = box_on_the_line(train)
    skip(train, 2)
    assert slider(train, "optimiser.population").value == 12
    assert slider(train, "car.traction").value == 0.6
    assert sum(corner["plannedS"] for corner in train.latest("time_lost")["corners"]) > dry_s
    assert clears(train, place)

    skip(train, 6)
    folder, again = studio.folder / train.ask("keep"), studio.folder / "again"
    saved = lc.load_driver(folder)
    assert saved.driver.plan_number(train.place.with_boxes(), saved.car) == 0  # So notes apply.
    lc.train(folder / "recipe.toml", out=again)
    assert (again / "driver.json").read_bytes() == (folder / "driver.json").read_bytes()

    train.ask("start", track="hangar")
    skip(ready(studio))
    assert (train.live.track.name, slider(train, "car.traction").value) == ("hangar", 0.6)


def test_boxes_that_close_the_road_leave_the_line_and_the_training_as_they_were(train):
    before = line(train)
    place = before.interpolate(0.5, normalized=True)
    train.ask("add_box", x=place.x, y=place.y, size=3 * train.live.track.width_max_m)
    skip(train)
    assert not train.live.boxes
    assert line(train) == before


def test_meddle_plans_round_a_box_and_keeps_that_plan_through_a_change(studio):
    room = studio.rooms["meddle"]
    room.ask("use", driver="ace", track=TRACK)
    before = line(settled(room))
    assert laps_cleanly(room)
    box, place = room.ask("add_box", x=0, y=0), before.interpolate(0.5, normalized=True)
    for share in np.linspace(0.1, 0.5, 40):  # A drag, whose last place is the one that counts.
        on_the_way = before.interpolate(share, normalized=True)
        room.ask("move_box", id=box, x=on_the_way.x, y=on_the_way.y)
    assert len(room.latest("busy")) <= 1
    settled(room).ask("tune", key="pace", value=0.9)
    assert "mistakes" in {each.key for each in room.latest("driver").sliders}
    assert clears(room, place)
    assert laps_cleanly(room)
    room.ask("delete_box", id=box)
    assert line(settled(room)) == before
    room.ask("add_box", x=place.x, y=place.y, size=3 * room.live.track.width_max_m)
    assert line(settled(room)) == before  # There is no way round that one.
    room.ask("revert")
    assert not room.latest("driver").changed


def test_the_line_may_cross_where_one_of_the_tracks_own_boxes_stood(studio):
    room = studio.rooms["meddle"]
    room.ask("use", driver="ace", track="boxes")
    world, before = settled(room).live, line(room)
    stood = shapely.MultiPoint([(box.x_m, box.y_m) - world.origin for box in world.boxes.values()])
    for number in list(world.boxes):
        room.ask("delete_box", id=number)
    assert line(settled(room)).distance(stood) < world.bodies()[0, 1] / 2 < before.distance(stood)
    assert laps_cleanly(room)


def test_a_saved_ace_is_listed_and_races_on_another_track_round_a_box(train, studio):
    name = train.ask("save")
    assert {"ace", name} <= {each.name for each in studio.library.refresh().drivers}
    room = studio.rooms["drive"]
    room.ask("set_track", track="boxes", driving=False)
    room.ask("add_rival", driver=name)
    room.ask("set_race", aces=0)
    place = box_on_the_line(settled(room))
    settled(room).ask("set_latency", seconds=0.01)
    assert clears(room, place)
    room.live.advance(round(60 / room.live.step_s))
    assert room.live.laps[0].count


def test_the_page_shows_the_corners_in_place_of_a_network(visit, train, studio):
    train.ask("pause")
    page = visit("train")
    title, canvas = page.locator(".corners h3"), page.locator(".corners canvas")
    expect(title).to_contain_text("against the plan")
    expect(page.locator(".brain")).to_be_hidden()
    text, picture = title.inner_text(), canvas.evaluate("canvas => canvas.toDataURL()")
    train.ask("adjust", key="car.traction", value=0.5)
    skip(train, 2)
    expect(title).not_to_have_text(text)
    shown_s = float(title.inner_text().split()[0].replace("−", "-"))
    assert np.isclose(shown_s, lost_s(train), atol=0.011)
    until(lambda: canvas.evaluate("canvas => canvas.toDataURL()") != picture)
    train.ask("start", recipe="racer", track=TRACK)
    expect(page.locator(".brain")).to_be_visible()
    expect(title).to_be_hidden()

"""The Traffic view in a browser."""

import numpy as np
import pytest

from tests.apps.studio.pointing import View
from tests.apps.studio.serving import until

STATES = {
    "Accelerating": (0x3D, 0xDC, 0x6A),
    "Braking": (0xFF, 0x4D, 0x43),
    "Reversing": (0xFF, 0xE5, 0x3D),
    "Idle": (0xB4, 0xBA, 0xC4),
}
"""In the order of the engine's numbers, from 1."""
PATH_BLUE, WHITE = (0x3D, 0x9B, 0xFF), (255, 255, 255)

_COUNT_PIXELS = """([colour, point]) => {
  stage.canvas.paintNow();
  const { element } = stage.canvas;
  const [x, y] = point ? stage.camera.toScreen(...point) : [];
  const area = point ? [x - 9, y - 9, 18, 18] : [0, 0, element.width, element.height];
  const { data } = element.getContext("2d").getImageData(...area);
  let count = 0;
  for (let at = 0; at < data.length; at += 4) {
    count += colour.every((channel, offset) => Math.abs(data[at + offset] - channel) < 12);
  }
  return count;
}"""


@pytest.fixture
def view(visit, studio):
    return View(visit, studio.rooms["traffic"])


def painted(view, colour, around=None):
    return view.page.evaluate(_COUNT_PIXELS, [colour, around])


def test_the_town_is_drawn_with_state_colours_white_rays_and_a_blue_path(view):
    view.steps(40)
    world = view.room.live
    view.wait(f"stage.frame.timeS > {world.time_s - 0.01}")
    view.pixels((0, 0))
    states = world.field("state").tolist()
    assert len(set(states)) > 1
    for state, (name, colour) in enumerate(STATES.items(), 1):
        count = view.page.locator(".census > span", has_text=name).locator("b")
        assert int(count.inner_text()) == states.count(state)
        for car in np.flatnonzero(np.equal(states, state)).tolist():
            until(lambda car=car, colour=colour: painted(view, colour, world.place_of(car)) > 5)

    seen = view.page.evaluate("stage.frame.otherRays.map(({ car, readingM }) => [car, readingM])")
    others = sorted({*range(world.size)} - {view.page.evaluate("stage.frame.focus")})
    for car in others:
        readings_m = world.car(car).rows("readings")[: world.driver_of(car).car.ray_count]
        assert [m for owner, m in seen if owner == car] == pytest.approx(readings_m.tolist())
    picture = "() => (stage.canvas.paintNow(), stage.canvas.element.toDataURL())"
    with_all = view.page.evaluate(picture)
    view.page.evaluate("stage.frame.otherRays = []")
    assert view.page.evaluate(picture) != with_all

    white = painted(view, WHITE)
    view.page.get_by_role("switch", name="Rays").uncheck()
    assert painted(view, WHITE) < white - 50
    assert painted(view, PATH_BLUE) > 500
    view.page.get_by_role("switch", name="Paths").uncheck()
    assert painted(view, PATH_BLUE) == 0


_COUNT_MOVING = """async () => {
  const loaded = performance.getEntriesByType("resource").map(({ name }) => name);
  const { Headway } = await import(loaded.find((name) => name.includes("headway.js")));
  const headway = new Headway();
  let count;
  for (let timeS = 0; timeS < 20; timeS += 0.1) {
    const places = [8 * timeS, -8 * timeS, 4 * Math.sin(timeS), 8 * Math.min(timeS, 10), 0];
    count = headway.count(places.map((x) => ({ to: { x, y: 0 }, lengthM: 4.7 })), timeS);
  }
  return count;
}"""


def test_vehicles_that_shuffle_or_have_stopped_do_not_count_as_moving(view):
    view.steps(40)
    assert view.page.evaluate(_COUNT_MOVING) == 2


def test_a_clicked_vehicle_alone_is_slowed_and_then_all_change_character(view):
    room, panel = view.room, view.page.get_by_role("region", name="Character")
    view.click(room.live.place_of(4))
    panel.get_by_text("Drag a large blue node").wait_for()
    assert room.selected == 4
    panel.get_by_label("Speed").fill("0.05")
    until(lambda: room.latest("driver").changed)
    view.steps(40)
    speeds_mps = room.live.field("speed_mps")
    assert speeds_mps[4] < 1 < 5 < np.median(speeds_mps)

    panel.get_by_label("Change").select_option("all")
    view.press("Aggressive")
    until(lambda: {room.live.driver_of(car).driver.speed for car in range(12)} == {1})

    view.page.get_by_role("slider", name="Vehicles").fill("5")
    view.wait("stage.cars.length === 5")
    assert room.live.size == 5

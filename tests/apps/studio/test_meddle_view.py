"""The Meddle view in a browser: what is done on the page changes what the engine's car does."""

import math

import numpy as np
import pytest

from lapcraft.learn.runs.load import load_driver
from tests.apps.studio.pointing import View, middle
from tests.apps.studio.serving import until

PIXEL_M = 0.25
"""At least what one pixel covers of the `boxes` track."""


@pytest.fixture
def view(visit, studio):
    """The Braitenberg vehicle on the line, facing along x. Its two rays of 8 m meet nothing."""
    return View(visit, studio.rooms["meddle"])


def near(value, expected, within=PIXEL_M):
    return bool(np.all(np.abs(np.subtract(value, expected)) < within))


def test_a_dragged_box_changes_a_rays_reading_and_the_car_steers_away(view):
    room, reading = view.room, view.page.get_by_label("Its reading")
    nose = np.add(room.live.place_of(0), (2, 0))
    reading.filter(has_text="clear").wait_for()

    view.press("Add boxes")
    view.click(nose + np.array([16, 0]))
    view.wait("stage.boxes.length === 7")
    box = room.latest("boxes")[-1]
    view.keys("Escape", "Escape")
    view.drag(box.at, nose + 4)
    to_corner_m = math.sqrt(2) * (4 - box.size_m[0] / 2)
    until(lambda: near(view.ray(0, "readingM"), to_corner_m, 2 * PIXEL_M))
    reading.filter(has_text=f"{view.ray(0, 'readingM'):.1f}").wait_for()
    view.steps(1)
    assert room.live.field("steering")[0] < 0

    view.press("Delete the box")
    reading.filter(has_text="clear").wait_for()
    assert len(room.live.boxes) == 6


def test_a_car_and_a_box_can_be_moved_by_finger_and_by_keys(view):
    room = view.room
    start = np.array(room.live.place_of(0))
    there = start + np.array([-20, 2])
    view.swipe(start, there)
    until(lambda: near(room.live.place_of(0), there) and room.live.field("ended")[0] == 0)

    view.wait("stage.focus.ending === 'driving' && stage.focus.placings > 1")
    view.keys("p", "ArrowRight", "ArrowRight", "t", "Enter")
    until(lambda: room.live.place_of(0)[0] > there[0] + 2 and room.live.field("ended")[0] == 0)
    assert room.live.field("heading_rad")[0] == pytest.approx(math.radians(15), abs=0.02)

    view.keys("b")
    view.page.get_by_text("Drag the box").wait_for()
    x, y = room.latest("boxes")[-1].at
    view.keys("ArrowDown", "t")
    until(lambda: room.latest("boxes")[-1].heading > 0)
    assert room.latest("boxes")[-1].at == pytest.approx((x, y - 2), abs=1)
    view.keys("Delete", "n", "Delete")
    until(lambda: [box.id for box in room.latest("boxes")] == [1, 2, 3, 4, 5])
    view.press("Put the boxes back as they were")
    until(lambda: len(room.latest("boxes")) == 6)


def test_a_ray_is_aimed_by_its_tip_on_the_track_or_on_the_bench(view):
    nose = np.add(view.room.live.place_of(0), (2, 0))
    view.drag(nose + 8 / math.sqrt(2), nose + np.array([0, 15]))
    until(lambda: near(view.ray(0, "rangeM"), 15) and near(view.ray(0, "angle"), math.pi / 2, 0.04))
    assert view.ray(0, "readingM") < 10  # It now meets the wall beside the car.

    bench, tip = view.page.get_by_label("Ray tips"), view.page.get_by_label("Tip of ray 1:")
    bench.scroll_into_view_if_needed()
    view.drag_pixels(middle(tip), middle(bench) - [0, 2 * np.hypot(*middle(tip) - middle(bench))])
    until(lambda: view.ray(1, "angle") == 0 and near(view.ray(1, "rangeM"), 4 * 8, 2))
    view.page.get_by_label("Tip of ray 1: 0°").press("ArrowLeft")
    until(lambda: near(view.ray(1, "angle"), math.radians(5), 1e-4))

    view.press("Undo changes")
    until(lambda: view.ray(0, "rangeM") == view.ray(1, "rangeM") == 8)


def test_crossed_wires_turn_the_car_towards_a_box_and_a_new_wire_brakes_it(view, studio):
    room, page = view.room, view.page
    x, y = room.live.place_of(0)
    room.ask("add_box", x=x + 6, y=y + 4)
    view.press("Cross the wires")
    crossed = page.get_by_role("button", name="Cut the wire from Left to Turn left")
    crossed.wait_for()
    view.steps(1)
    assert (room.live.field("steering")[0], room.live.field("pedal")[0]) == (1, 1)

    eye, brake = (page.locator(f"[aria-label^='{name}'] .lamp") for name in ("Left eye", "Brake:"))
    view.drag_pixels(middle(eye), middle(brake))
    page.get_by_role("button", name="Cut the wire from Left to Brake").wait_for(state="attached")
    crossed.press("Enter")
    crossed.wait_for(state="detached")
    view.steps(1)
    assert (room.live.field("steering")[0], room.live.field("pedal")[0]) == (0, -1)

    view.press("Save driver")
    name = page.get_by_text("Saved as").inner_text().removeprefix("Saved as ").removesuffix(".")
    saved = load_driver(studio.folder / name).driver
    assert (saved.steering, saved.pedal) == ((0, -1, 0, 0), (-1, 0, 0, 0))


def test_a_flipped_weight_changes_the_steering(view):
    room = view.room
    view.page.get_by_role("combobox", name="Driver").select_option("generalist")
    until(lambda: room.latest("driver").network)
    view.page.locator(".link-name").wait_for()
    before = np.array(room.latest("driver").network.weights)

    def first_steering():
        room.ask("start_again")
        view.steps(1)
        return room.live.field("steering")[0]

    steering = first_steering()
    view.press("Flip its sign")
    until(lambda: room.latest("driver").changed)
    after = np.array(room.latest("driver").network.weights)
    (changed,) = np.flatnonzero(after != before)
    assert after[changed] == -before[changed]
    assert abs(first_steering() - steering) > 0.01


def test_a_waypoint_driver_obeys_its_slider_and_node_and_can_be_raced(view, studio):
    room = view.room
    view.page.get_by_role("combobox", name="Driver").select_option("steady")
    view.page.get_by_text("Drag a large blue node").wait_for()
    node = np.array(room.latest("driver").nodes[1])
    view.drag(node, node - [0, 3])
    until(lambda: near(room.latest("driver").nodes[1], node - [0, 3]))
    view.page.get_by_label("Tuning").get_by_label("Speed").fill("0.05")
    until(lambda: room.live.driver_of(0).driver.speed == 0.05)

    while room.live.place_of(0)[0] < node[0] and room.live.time_s < 30:
        view.steps(1)
    assert room.live.place_of(0)[1] == pytest.approx(node[1] - 3, abs=1)
    assert room.live.field("speed_mps")[0] < 0.055 * room.live.driver_of(0).car.top_speed_mps

    view.press("Race against it")
    view.page.get_by_role("tab", name="Drive", selected=True).wait_for()
    until(lambda: "steady-meddled" in " ".join(studio.rooms["drive"].live.labels))

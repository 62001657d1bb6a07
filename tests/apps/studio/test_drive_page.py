"""The Drive view in a browser, with scripted keys, fingers and gamepad."""

import pytest
from playwright.sync_api import expect

import lapcraft as lc
from lapcraft.apps.studio.drive import keyboard
from lapcraft.model.drivers.dials import DIFFICULTIES
from tests.apps.serve.served import running
from tests.apps.studio.scripted_driving import alone, first, tap_round
from tests.apps.studio.serving import PATIENCE_S, until

expect.set_options(timeout=PATIENCE_S * 1000)

GAMEPAD = """() => {
  window.pad = { axes: [0, 0], buttons: Array.from({ length: 17 }, () => ({ value: 0 })) };
  navigator.getGamepads = () => [null, pad];
  dispatchEvent(new Event("gamepadconnected"));
}"""


@pytest.fixture
def room(studio, monkeypatch):
    """With no time limit on a press, only a release that is really made lets go."""
    monkeypatch.setattr(keyboard, "SILENCE_S", 1e9)
    return studio.rooms["drive"]


def on_the_grid(visit):
    page = visit("drive")
    page.get_by_role("cell", name="You").wait_for()
    return page


def controls_become(room, steering, pedal):
    until(
        lambda: (first(room, "steering"), first(room, "pedal")) == pytest.approx((steering, pedal))
    )


def test_keys_a_gamepad_and_fingers_drive_the_car_until_the_page_is_left(room, visit):
    page = on_the_grid(visit)
    grid_m = first(room, "progress_m")
    page.get_by_label("Rivals' latency").click(position={"x": 1, "y": 8})  # It keeps no keys.
    page.keyboard.down("ArrowUp")
    until(lambda: first(room, "progress_m") > grid_m + 5)
    page.locator(".start-prompt").wait_for(state="hidden")
    page.keyboard.down("a")
    controls_become(room, 1, 1)
    page.keyboard.up("a")
    controls_become(room, 0, 1)
    page.evaluate("dispatchEvent(new Event('blur'))")
    controls_become(room, 0, 0)
    page.keyboard.up("ArrowUp")
    assert room.latest("race").latency_s == 0

    page.evaluate(GAMEPAD)
    page.evaluate("pad.axes[0] = 1; pad.buttons[7].value = 0.56")
    controls_become(room, -1, 0.5)
    page.evaluate("navigator.getGamepads = () => []")
    controls_become(room, 0, 0)

    strip, go = (page.locator(f".pad.{name}").bounding_box() for name in ("strip", "go"))
    fingers = [
        {"id": 0, "x": strip["x"] + 0.3 * strip["width"], "y": strip["y"] + 20},
        {"id": 1, "x": go["x"] + 20, "y": go["y"] + 20},
    ]
    screen = page.context.new_cdp_session(page)
    screen.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": fingers})
    controls_become(room, 0.5, 1)
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    controls_become(room, 0, 0)

    page.keyboard.down("s")
    controls_become(room, 0, -1)
    page.goto("about:blank")
    page.keyboard.up("s")
    until(lambda: not room.watched)
    until(lambda: room.ask("step") or first(room, "pedal") == 0)


def test_the_difficulty_and_the_dials_change_in_mid_race(room, visit):
    page = on_the_grid(visit)
    expect(page.locator(".live-hud")).to_contain_text("5/8")
    expect(page.get_by_role("radio", name="Medium")).to_be_checked()
    world = room.world
    page.keyboard.down("ArrowUp")
    page.get_by_role("radio", name="Hard").click()
    page.get_by_text("The aces' dials").click()
    aggression = page.get_by_role("slider", name="Aggression")
    expect(aggression).to_have_value(f"{DIFFICULTIES['hard']['aggression']:g}")
    aggression.fill("0.33")
    until(lambda: world.driver_of(7).aggression == 0.33)
    expect(page.get_by_role("radio", name="Hard")).not_to_be_checked()
    page.keyboard.up("ArrowUp")
    assert room.world is world

    page.get_by_role("slider", name="Aces on the grid").fill("2")
    expect(page.locator(".live-hud")).to_contain_text("2/3")


def test_teach_makes_drivers_that_race(room, visit):
    room.ask("record", on=True)
    alone(room)
    tap_round(room, 17)
    page = on_the_grid(visit)
    page.get_by_role("button", name="Stop").click()
    page.get_by_role("link", name="Download the log").wait_for()
    page.get_by_role("button", name="Teach").click()
    page.get_by_role("table", name="Standings").get_by_text("trees").wait_for()
    assert lc.load_driver(room.library.folder / "drivers/taught/trees.json").driver.kind == "trees"
    until(lambda: room.world.field("progress_m").min() > 3)
    page.get_by_role("button", name="Race your pupils").click()
    page.get_by_role("cell", name="You").wait_for()
    assert sorted(room.world.labels) == ["You", "linear", "network", "trees"]

    page.get_by_role("button", name="Correct the best").click()
    page.get_by_text("Steer to take the wheel").wait_for()
    until(lambda: first(room, "progress_m") > 10)
    seconds = room.latest("recording").seconds
    page.keyboard.down("ArrowLeft")
    page.get_by_text("You have the wheel").wait_for()
    until(lambda: first(room, "steering") == 1)
    page.keyboard.up("ArrowLeft")
    page.get_by_text("Steer to take the wheel").wait_for()
    page.get_by_text("Corrections: 1.").wait_for()
    assert room.latest("recording").seconds >= seconds


def test_a_service_typed_in_drives_a_car(room, visit):
    page = on_the_grid(visit)
    field = page.get_by_label("A service's URL")
    field.press_sequentially("was")  # Typing is not driving.
    field.press("Enter")
    page.get_by_role("alert").get_by_text("starts with http://").wait_for()
    assert not room.latest("clock").playing

    with running(lc.load_driver("generalist")) as client:
        field.fill(f"{client.base_url}?code=hush")
        field.press("Enter")
        until(lambda: room.latest("race").rivals[-1].service)
        grid_m = room.world.field("progress_m")[-1]
        page.get_by_role("button", name="Play").click()
        until(lambda: room.world.field("progress_m")[-1] > grid_m + 2)
        page.get_by_text("answers a second").wait_for()
    assert field.input_value() == ""
    assert "hush" not in page.content()

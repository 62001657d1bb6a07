"""The exported page in Chromium. `visit` fails on any error, and any use of the network."""

import pytest

import lapcraft
from tests.view.conftest import tab, visit  # noqa: F401

NAME = '<img src=x onerror="alert(1)"> */ "Bob\'s"'


@pytest.fixture
def page(visit, tmp_path):  # noqa: F811
    lapcraft.export("generalist", to="html", out=tmp_path / "page.html", track="oval", name=NAME)
    opened = visit(tmp_path / "page.html")
    opened.evaluate("async () => { Object.assign(window, await import('lapcraft/race-page.js')) }")
    return opened


def press_beside_the_driver(page, lengths_ahead):
    x, y = page.evaluate(
        """(lengths) => {
          const { x, y, heading, lengthM } = stage.cars[0];
          const { left, top } = stage.canvas.element.getBoundingClientRect();
          const [across, down] = stage.camera.toScreen(
            x + lengths * lengthM * Math.cos(heading), y + lengths * lengthM * Math.sin(heading));
          return [left + across, top + down];
        }""",
        lengths_ahead,
    )
    page.mouse.click(x, y)


def test_it_completes_a_lap_in_the_engines_time(page):
    (expected,) = lapcraft.race("generalist", track="oval", laps=1)
    assert page.inner_text("h1") == NAME
    # The page's clock runs fast, so that the test does not take as long as the lap.
    page.evaluate("() => { const now = performance.now.bind(performance); "
                  "performance.now = () => 50 * now(); }")  # fmt: skip
    page.get_by_label("Play or pause").click()
    page.wait_for_function("() => race.driver.lapsS.length > 0", timeout=120_000)
    lap_s = page.evaluate("race.driver.lapsS[0]")

    assert lap_s == pytest.approx(expected.laps_s[0], rel=0.005)
    assert f"0:{lap_s:05.2f}" in page.inner_text(".live-hud")


def test_boxes_are_dropped_seen_and_taken_away(page):
    ahead = "() => race.driver.rays.find(({ angle }) => !angle).readingM"
    clear_m = page.evaluate(ahead)
    press_beside_the_driver(page, 3)
    assert page.evaluate(ahead) < 15 < clear_m
    press_beside_the_driver(page, 3)
    assert page.evaluate(ahead) == clear_m
    press_beside_the_driver(page, 0)
    assert "in the way" in page.inner_text(".remark")
    page.keyboard.press("b")
    assert page.evaluate("race.boxes.length") == 1
    page.get_by_role("button", name="Clear").click()
    assert page.evaluate("race.boxes.length") == 0


def test_keys_and_pads_race_it(page):
    page.get_by_label("Pace").fill("50")
    assert page.evaluate("race.driver.car.wantedPace") == 0.5
    page.get_by_text("Race it").click()
    page.keyboard.down("ArrowUp")
    page.keyboard.down("KeyA")
    page.wait_for_function("() => race.player.car.speedMps > 1 && race.player.car.yawRateRadps > 0")
    page.keyboard.up("ArrowUp")
    page.keyboard.up("KeyA")
    page.keyboard.press("r")
    assert page.evaluate("race.player.placings") == 1

    page.get_by_label("Start again").click()
    page.locator(".pad.go").hover()
    page.mouse.down()
    page.wait_for_function("() => race.player.car.speedMps > 1")
    page.mouse.up()
    page.keyboard.press("Escape")
    assert page.evaluate("race.player") is None

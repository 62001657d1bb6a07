"""The page's shell, and the live stage that its views share."""

from urllib.parse import urlsplit

import numpy as np
import pytest

from lapcraft.apps.studio.compiling import Compiling
from lapcraft.apps.studio.messages import STUDIO
from tests.apps.studio.pointing import View
from tests.apps.studio.serving import TOKEN, serving, until

_PLACES = "stage.cars.map(({ x, y }) => [x, y])"


@pytest.fixture
def view(visit, studio):
    return View(visit, studio.rooms["train"])


def test_the_stage_shows_the_engines_cars_and_works_its_clock(view):
    room = view.room
    view.press("Step")
    until(lambda: room.live.time_s > 0)
    view.steps(10)
    view.wait(f"stage.frame.timeS > {room.live.time_s - 0.01}")
    view.pixels((0, 0))
    places = np.column_stack([room.live.field("x_m"), room.live.field("y_m")])
    assert np.array(view.page.evaluate(_PLACES)) == pytest.approx(places, abs=1e-3)

    view.keys("]")
    chosen = until(lambda: room.selected is not None and [room.selected])[0]
    view.wait(f"stage.selected?.index === {chosen}")
    view.keys("f")
    view.wait("stage.following")
    box = view.canvas.bounding_box()
    middle = [box["x"] + box["width"] / 2, box["y"] + box["height"] / 2]
    assert view.pixels(places[chosen]) == pytest.approx(middle, abs=box["height"] / 8)
    view.keys("Escape", "Space")
    until(lambda: room.selected is None and room.playing)

    view.page.get_by_role("slider", name="Speed", exact=True).press("Home")
    until(lambda: room.rate == 0.1)
    view.press("Pause")
    until(lambda: not room.playing)


def test_a_click_beside_a_box_adds_another(visit, studio):
    view = View(visit, studio.rooms["meddle"])
    world = view.room.live
    count = len(world.boxes)
    view.press("Add boxes")
    view.click(
        world.track.route.points_at(np.array([0.1 * world.track.length_m]))[0] - world.origin
    )
    view.wait(f"stage.boxes.length === {count + 1}")
    box = view.page.evaluate("stage.boxes.at(-1)")
    x, y = view.pixels(np.add(box["at"], (box["sizeM"][0] / 2, 0)))
    view.page.mouse.click(x + 5, y)
    until(lambda: len(world.boxes) == count + 2)
    view.drag(box["at"], np.add(box["at"], (0, 40 * view.page.evaluate("stage.pixel"))))
    until(lambda: world.boxes[box["id"]].y_m - world.origin[1] > box["at"][1] + box["sizeM"][0] / 4)
    assert len(world.boxes) == count + 2


def test_the_score_chart_draws_the_trend_and_keeps_a_changes_step(visit):
    generation = np.arange(1, 301)
    truth = np.where(generation < 200, np.minimum(generation, 14.0), 9.0)
    scores = np.where((generation > 20) & (generation % 7 == 0), -1, truth)
    curve = {"generation": generation.tolist(), "bestScore": scores.tolist()}
    drawn = visit("keep").evaluate(
        """async (curve) =>
            (await import("/apps/studio/page/train/curves.js")).trend(curve, "bestScore")""",
        curve | {"marks": [{"generation": 200}]},
    )
    assert drawn == pytest.approx(truth)


def test_tabs_work_by_keyboard_and_a_reload_keeps_the_tab_and_the_theme(visit, studio):
    page = visit("keep")
    page.get_by_role("button", name="Switch between light and dark").click()
    page.get_by_role("tab", name="Tracks").click()
    page.go_back()
    page.get_by_role("tab", name="Keep", selected=True).wait_for()
    page.go_forward()
    page.reload()
    page.get_by_role("tab", name="Tracks", selected=True).press("End")
    page.get_by_role("tabpanel", name="Keep").wait_for()
    until(lambda: studio.rooms["keep"].watched and not studio.rooms["tracks"].watched)
    assert page.evaluate("document.documentElement.dataset.theme") == "dark"
    assert "train" not in studio.rooms.open


def test_a_compile_and_a_refusal_are_put_in_words(visit, studio):
    page = visit("keep")
    compiling = Compiling(part="the simulator", done=[], seconds=3)
    studio.broadcaster.publish(STUDIO, "compiling", compiling)
    page.get_by_text("Compiling the simulator, just this once").wait_for()
    studio.rooms["keep"].notify("<script>alert(1)</script> is no track.", "error")
    assert page.get_by_role("alert").inner_text() == "<script>alert(1)</script> is no track."


def test_a_dead_server_is_announced_and_the_page_comes_back_with_it(tab, studio):
    notice = tab.get_by_role("heading", name="The studio is not answering")
    with serving(studio) as url:
        tab.goto(f"{url}/?token={TOKEN}#keep")
        tab.wait_for_selector("#room-keep > *")
        until(lambda: studio.broadcaster.is_watched("keep"))
    notice.wait_for()
    assert not studio.broadcaster.is_watched("keep")
    with serving(studio, urlsplit(url).port):
        notice.wait_for(state="hidden")
        until(lambda: studio.broadcaster.is_watched("keep"))
    with serving(studio, urlsplit(url).port, token="another"):
        tab.get_by_text("Open the whole address").wait_for()
        tab.goto("about:blank")


def test_a_report_opens_from_the_page_and_never_learns_the_token(visit, studio):
    (studio.folder / "run").mkdir()
    (studio.folder / "run/report.html").write_text("<h1>From a stranger</h1>")
    page = visit("keep")
    with page.expect_popup() as opened:
        page.evaluate("open('/report?name=run')")
    with opened.value as report:
        report.get_by_text("From a stranger").wait_for()
        assert TOKEN not in report.evaluate("location.href + document.referrer")
        report.reload()
        report.get_by_text("From a stranger").wait_for()
    assert page.context.cookies() == []


def test_gliding_is_even_and_not_late_though_frames_come_unevenly(visit):
    """Steps of 20 ms arrive on ticks of a sixtieth of a second, so every sixth tick has none."""
    shown_s, latest_s = np.array(
        visit("keep").evaluate(
            """async () => {
              const clock =
                new (await import("/apps/studio/page/live/frame-clock.js")).FrameClock();
              let latest = -1;
              return Array.from({ length: 300 }, (_, tick) => {
                const [nowMs, due] = [(tick * 1000) / 60, Math.floor(tick / 1.2) * 0.02];
                if (due > latest) clock.arrived((latest = due), nowMs);
                return [latest + (clock.share(nowMs + 8, 1 / 60, true) - 1) * clock.stepS, latest];
              });
            }"""
        )[60:]
    ).T
    assert np.diff(latest_s).min() == 0
    assert np.diff(shown_s) == pytest.approx(1 / 60, rel=0.3)
    assert abs(np.mean(shown_s - latest_s)) < 0.004

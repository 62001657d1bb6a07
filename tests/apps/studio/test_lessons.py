"""The teaching guide's lessons, step by step in a browser. Each outcome is the one that it gives.

The cars' clock is wound on by script, and so are the volunteer's keys.
"""

import numpy as np
import pytest
from playwright.sync_api import expect

from lapcraft.apps.studio.drive import keyboard
from tests.apps.studio.pointing import View
from tests.apps.studio.scripted_driving import tap_round, wait
from tests.apps.studio.serving import PATIENCE_S, until
from tests.apps.studio.training import ready

expect.set_options(timeout=PATIENCE_S * 1000)


def press(page, name):
    """And wait until the studio has done it."""
    page.get_by_role("button", name=name, exact=True).click()
    expect(page.locator("[aria-busy]")).to_have_count(0)


def slide(page, name, key):
    page.get_by_role("slider", name=name, exact=True).press(key)


def test_lesson_1_evolution(visit, studio):
    room, page = ready(studio), visit("train")

    def stop_at(generation):
        page.get_by_label("Stop at generation").fill(str(generation))
        page.keyboard.press("Enter")
        until(lambda: room.latest("stop") == generation)

    def at(generation):
        page.get_by_text(f"Stopped at generation {generation}.").wait_for()
        until(lambda: room.latest("progress").showing.endswith(f"generation {generation}"))
        return room.latest("progress")

    def late_median():
        """Each generation has its own start and pace, so one alone says little."""
        scores = room.latest("curve").median_score[15:30]
        return sum(scores) / len(scores)

    stop_at(30)
    assert room.latest("curve").median_score[0] < 1
    press(page, "Skip")
    page.get_by_label("The cars on the track").press("]")
    expect(page.get_by_role("region", name="Driver")).to_contain_text("weights")
    page.keyboard.press("Escape")
    slide(page, "Speed", "End")
    usual, usual_median = at(30), late_median()
    expect(page.locator(".scoreboard")).to_contain_text(f"{usual.best_lap_s:.2f} s")

    page.get_by_role("slider", name="Traction").fill("0.5")
    press(page, "Skip")
    assert at(31).best_lap_s is None
    stop_at(60)
    assert at(60).best_lap_s > 1.1 * usual.best_lap_s

    stop_at(30)
    for name, end, may_lap in [
        ("Mutation", "Home", False),
        ("Mutation", "End", True),
        ("Population", "Home", True),
        ("Pace", "Home", False),
    ]:
        press(page, "Reset")
        until(lambda: room.latest("progress").generation == 30)
        assert at(30).best_lap_s == usual.best_lap_s
        slide(page, name, end)
        page.get_by_text(f"At the next generation: {name}.").wait_for()
        press(page, "Start again")
        result = at(30)
        assert room.latest("last_curve").best_lap_s[-1] == pytest.approx(usual.best_lap_s, abs=1e-3)
        assert late_median() < usual_median
        assert may_lap or result.best_lap_s is None


def test_lesson_2_a_mind_of_two_wires(visit, studio):
    view = View(visit, studio.rooms["meddle"])
    room, page = view.room, view.page

    def bumps_in(seconds):
        before = room.live.field("contacts")[0]
        room.run(lambda: room.advance(round(seconds / room.live.step_s))).result()
        return room.live.field("contacts")[0] - before

    assert (bumps_in(60), room.live.laps[0].count) == (0, 1)

    press(page, "To the start")
    box, nose = room.latest("boxes")[0], np.add(room.live.place_of(0), (2, 0))
    view.drag(box.at, nose + 4)
    until(lambda: view.ray(0, "readingM") < view.ray(0, "rangeM"))
    view.steps(1)
    assert room.live.field("steering")[0] < 0  # The box is to its left.

    press(page, "Cross the wires")
    assert bumps_in(30) > 0
    stuck_m = room.live.field("progress_m")[0]
    bumps_in(10)
    assert room.live.field("progress_m")[0] == pytest.approx(stuck_m, abs=5)

    press(page, "Undo changes")
    press(page, "To the start")
    page.get_by_role("button", name="Cut the wire from Left to Turn right").press("Enter")
    until(lambda: room.latest("driver").changed)
    assert bumps_in(30) > 0

    ready(studio)
    page.get_by_role("tab", name="Train").click()
    press(page, "Meddle")
    page.locator(".link-name").wait_for()
    expect(page.get_by_role("combobox", name="Track")).to_have_value("sketch")


def test_lesson_3_learning_from_you_and_sharing_a_page(visit, studio, monkeypatch):
    monkeypatch.setattr(keyboard, "SILENCE_S", 1e9)
    room, page = studio.rooms["drive"], visit("drive")

    def race(track):
        """The pupils' metres and contacts in twenty seconds."""
        page.get_by_role("combobox", name="Track").select_option(track)
        until(lambda: room.latest("place").track == track)
        press(page, "Start again")
        room.ask("pause")
        wait(room, 20)
        return room.world.field("progress_m").sum(), room.world.field("contacts").sum()

    press(page, "Record")
    tap_round(room, 45)
    room.ask("steer", steering=0, pedal=0)
    press(page, "Teach")
    expect(page.get_by_role("table", name="Your pupils").get_by_role("row")).to_have_count(4)
    assert sorted(room.world.labels) == ["linear", "network", "trees"]

    (road_m, _), (hangar_m, bumps) = race("parkland"), race("hangar")
    assert road_m > hangar_m
    assert bumps > 0
    prompt_m, _ = race("sketch")
    slide(page, "Rivals' latency", "End")
    until(lambda: room.latest("race").latency_s == 0.5)
    late_m, _ = race("sketch")
    assert late_m < 0.75 * prompt_m

    press(page, "Race your pupils")
    expect(page.get_by_role("table", name="Standings").get_by_role("row")).to_have_count(5)
    assert (room.player, room.latest("race").latency_s) == (0, 0)

    page.get_by_role("tab", name="Keep").click()
    page.get_by_role("region", name="Drivers").get_by_label("taught/network").click()
    expect(page.get_by_role("region", name="Chosen")).to_contain_text("sketch")
    with page.expect_download() as download:
        press(page, "Web page")
    assert download.value.suggested_filename == "network.html"

"""What a replay shows of a race: states, paths, obstacles, contacts and the running order."""

from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from lapcraft.model.tracks.obstacles import Obstacle
from tests.view.looking import CARS, ORANGE, find, scrub, time_of
from tests.view.scripted import drive, history, ring, straight

STATES = {
    "Accelerating": (61, 220, 106),
    "Braking": (255, 77, 67),
    "Reversing": (255, 229, 61),
    "Idle": (180, 186, 196),
}
PATH, FIXED, MOVING = (61, 155, 255), (201, 183, 156), (217, 140, 255)


def metres_east(page, colour):
    """On the straight, seen whole."""
    width_px = page.get_by_role("img", name=CARS).bounding_box()["width"]
    return (find(page, colour).x - 40) * 200 / (width_px - 80)


def test_a_car_takes_the_colour_and_sign_of_its_state(replay):
    track = straight()
    plain = drive(track, (8.0,))
    page = replay(track, replace(plain, state=np.minimum(plain.time_s // 2 + 1, 4)))
    for number, name in enumerate(STATES):
        scrub(page, 2 * number + 1)
        assert [key for key, colour in STATES.items() if find(page, colour).pixels > 50] == [name]
        expect(page.locator(".dashboard")).to_contain_text(name)
    legend = page.get_by_role("group", name="Legend")
    assert legend.locator("> span").all_inner_texts() == list(STATES)
    assert len({each.get_attribute("d") for each in legend.locator("path").all()}) == 4
    before = find(page, ORANGE).pixels
    page.get_by_label("States").uncheck()
    assert find(page, ORANGE).pixels > before + 50


def test_a_plain_replay_has_no_legend_and_no_idle_switches(replay):
    page = replay(ring(), drive(ring()))
    expect(page.get_by_role("group", name="Legend")).to_be_hidden()
    assert page.locator(".check").all_inner_texts() == ["Rays"]


def test_the_path_is_drawn_where_its_nodes_are(replay):
    track = straight((1e6, 0))
    nodes = np.array([[1e6 + 120, 3], [1e6 + 140, 3], [1e6 + 160, 3]])
    page = replay(track, replace(drive(track), path=nodes))
    page.get_by_label("Whole track").check()
    assert metres_east(page, PATH) == pytest.approx(140, abs=1)
    page.get_by_label("Paths").uncheck()
    assert find(page, PATH).pixels == 0


def test_obstacles_are_where_the_clock_puts_them_in_replays_and_reports(replay, report):
    obstacles = (
        Obstacle(x_m=30, y_m=3, length_m=4),
        Obstacle(
            shape="circle", x_m=100, y_m=3, length_m=4, travel_m=(40, 0), speed_mps=10, phase=0.125
        ),
    )
    track = replace(straight(), obstacles=obstacles)
    for show in (lambda d: replay(track, d), lambda d: report(track, [d], history(5))):
        page = show(drive(track, (1000.0,), rays=1))
        page.get_by_label("Whole track").check()
        for time_s, east_m in ((0, 110), (2, 130), (6, 110), (7, 100)):
            scrub(page, time_s)
            assert metres_east(page, MOVING) == pytest.approx(east_m, abs=1)
        assert metres_east(page, FIXED) == pytest.approx(30, abs=1)
    assert find(page, FIXED, "The driven line").pixels > 0


def test_the_running_order_and_gaps_follow_the_race(replay):
    track = ring()
    page = replay(
        track,
        drive(track, (10.0, 30.0), label="hare"),
        drive(track, (20.0, 10.0), label="tortoise"),
    )

    def order():
        rows = sorted(page.locator(".roster label").all(), key=lambda row: row.bounding_box()["y"])
        return [" ".join(row.locator("b, span").all_inner_texts()).split() for row in rows]

    scrub(page, 8)
    assert order() == [["1", "hare"], ["2", "tortoise", "+4.0", "s"]]
    scrub(page, 28)  # The hare has done 1.6 laps, as the tortoise had at 26 s.
    assert order() == [["1", "tortoise"], ["2", "hare", "+2.0", "s"]]
    scrub(page, 40)
    assert order() == [["1", "tortoise"], ["2", "hare", "+10.0", "s"]]


def test_a_button_goes_from_contact_to_contact(replay):
    track = ring()
    plain = drive(track)
    page = replay(track, replace(plain, contacts=(plain.time_s >= 2) + (plain.time_s >= 6) * 1.0))
    for expected_s in (2, 6, 2):
        page.get_by_role("button", name="next contact").click()
        assert time_of(page) == pytest.approx(expected_s, abs=0.05)

"""Going from pass to pass in a replay."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

import lapcraft as lc
from lapcraft.sim.passes import Pass
from tests.view.looking import BLUE, CARS, find, scrub, time_of
from tests.view.scripted import drive, ring

RING = ring(400)
MARKUP = "<img src=x>"
BOX = "mark => mark.getBoundingClientRect().toJSON()"


@pytest.fixture
def page(replay):
    """The passes are made up. Two are at one moment, and one is just after the start."""
    passes = {"first": [Pass(60, 1)], MARKUP: [Pass(1, 0), Pass(30, 0), Pass(30, 2)], "third": []}
    drives = [
        replace(drive(RING, (lap_s,), label=label), solid=True, passes=tuple(own))
        for lap_s, (label, own) in zip((80, 90, 100), passes.items(), strict=True)
    ]
    return replay(RING, *drives)


def test_the_buttons_visit_every_pass_in_order_and_go_round(page):
    visits = [
        (0, f"{MARKUP} passes firstPass 1 of 4"),
        (27, f"{MARKUP} passes firstPass 2 of 4"),
        (27, f"{MARKUP} passes thirdPass 3 of 4"),
        (57, f"first passes {MARKUP}Pass 4 of 4"),
    ]
    for name, order in (("Next pass", [0, 1, 2, 3, 0]), ("Previous pass", [3, 2, 1, 0])):
        for time_s, caption in (visits[at] for at in order):
            page.get_by_role("button", name=name).click()
            expect(page.get_by_role("status")).to_have_text(caption)
            assert time_of(page) == time_s


def test_keys_jump_from_wherever_the_replay_is_and_follow_the_passing_car(page):
    page.get_by_label("Whole track").check()
    scrub(page, 45)
    expect(page.get_by_role("status")).to_be_hidden()
    canvas = page.get_by_role("img", name=CARS)
    canvas.press("p")
    assert time_of(page) == 27
    expect(page.get_by_role("radio", name=MARKUP)).to_be_checked()
    expect(page.get_by_label("Follow", exact=True)).to_be_checked()
    car, box = find(page, BLUE), canvas.bounding_box()
    assert abs(complex(car.x - box["width"] / 2, car.y - box["height"] / 2)) < box["height"] / 3
    scrub(page, 32)
    expect(page.get_by_role("status")).to_contain_text("passes")
    scrub(page, 45)
    page.get_by_role("slider").press("n")
    assert time_of(page) == 57


def test_a_click_on_a_mark_goes_to_its_time(page):
    for _ in range(2):
        page.get_by_role("button", name="Next pass").click()
    for mark, share, time_s in ((".current", 0.5, 30), (":first-child", 1, 60)):
        box = page.locator(f".pass-marks {mark}").evaluate(BOX)
        page.mouse.click(box["x"] + share * box["width"], box["y"] + 0.8 * box["height"])
        assert time_of(page) == pytest.approx(time_s, abs=0.4)


def test_a_real_races_page_has_its_counts_and_ghosts_have_no_passes(visit, tmp_path):
    options = {"track": "oval", "laps": 2, "settings": {"1.pace": 0.4}}
    results = lc.race(["steady"] * 2, replay=tmp_path / "solid.html", **options)
    page = visit(tmp_path / "solid.html")
    for row, result in zip(page.locator("tbody tr").all_inner_texts(), results[::-1], strict=True):
        counts = result.wall_contacts, result.car_contacts, result.passes
        assert row.split("\t")[4:7] == list(map(str, counts))
    page.get_by_role("button", name="Previous pass").click()
    expect(page.get_by_role("status")).to_contain_text("steady #2 passes steady #1")
    lc.race(["steady"] * 2, ghosts=True, replay=tmp_path / "ghosts.html", **options)
    expect(visit(tmp_path / "ghosts.html").get_by_role("button", name="Next pass")).to_have_count(0)

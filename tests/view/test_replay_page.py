"""The replay, used as a person would use it."""

import pytest
from playwright.sync_api import expect

from tests.view.looking import BLUE, CARS, ORANGE, WHITE, find, scrub, time_of
from tests.view.scripted import drive, figure_of_eight, ring, straight


@pytest.mark.parametrize("origin", [(0, 0), (500_000, 5_200_000)])
def test_scrubbing_moves_the_car_along_the_road(replay, origin):
    track = straight(origin)
    page = replay(track, drive(track))
    page.get_by_label("Whole track").check()
    page.get_by_label("Rays").uncheck()
    width_px = page.get_by_role("img", name=CARS).bounding_box()["width"]
    for time_s in (7.5, 2.5):
        scrub(page, time_s)
        assert find(page, ORANGE).x == pytest.approx(40 + (width_px - 80) * time_s / 10, abs=4)


def test_north_is_up(replay):
    track = ring()
    page = replay(track, drive(track))
    page.get_by_label("Whole track").check()
    scrub(page, 2.5)
    north = find(page, ORANGE)
    scrub(page, 7.5)
    assert find(page, ORANGE).y > north.y + 200


def test_play_pause_and_speed(replay):
    track = ring()
    page = replay(track, drive(track, (10.0, 10.0)))
    page.get_by_role("button", name="Play", exact=True).click()
    page.wait_for_function("() => document.querySelector('[type=range]').value > 0.1")
    page.get_by_role("button", name="Pause").click()
    paused_s = time_of(page)
    page.wait_for_timeout(100)
    assert time_of(page) == paused_s < 10

    page.get_by_label("Playback speed").select_option("32")
    page.get_by_role("button", name="Play", exact=True).click()
    expect(page.locator(".reading")).to_have_text("0:20.0 / 0:20.0", timeout=5000)
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()


def test_it_plays_by_itself_unless_motion_is_unwanted(replay):
    track = ring()
    page = replay(track, drive(track, (100.0,)))
    assert time_of(page) == 0
    page.emulate_media(reduced_motion="no-preference")
    page.reload()
    page.wait_for_function("() => document.querySelector('[type=range]')?.value > 0.1")


def test_keys_scrub_zoom_pan_and_switch_the_camera(replay):
    track = straight()
    page = replay(track, drive(track))
    for key in ("ArrowRight", "ArrowRight", "Shift+ArrowLeft"):
        page.get_by_role("slider").press(key)
    assert time_of(page) == pytest.approx(1.9)

    canvas = page.get_by_role("img", name=CARS)
    before = find(page, ORANGE)
    canvas.press("ArrowLeft")
    assert find(page, ORANGE).x > before.x + 30
    canvas.press("+")
    assert find(page, ORANGE).pixels > 1.7 * before.pixels
    canvas.press("0")
    assert find(page, ORANGE) == before
    canvas.press("f")
    expect(page.get_by_label("Whole track")).to_be_checked()


def test_the_mouse_pans_zooms_and_picks_a_car(replay):
    track = straight()
    page = replay(track, drive(track, label="quick"), drive(track, (20.0,), label="slow"))
    scrub(page, 4)
    page.get_by_label("Whole track").check()
    box = page.get_by_role("img", name=CARS).bounding_box()
    before = find(page, BLUE)
    page.mouse.move(box["x"] + 400, box["y"] + 50)
    page.mouse.down()
    page.mouse.move(box["x"] + 500, box["y"] + 90)
    page.mouse.up()
    moved = find(page, BLUE)
    assert (moved.x - before.x, moved.y - before.y) == pytest.approx((100, 40), abs=2)

    page.mouse.move(box["x"] + moved.x, box["y"] + moved.y)
    page.mouse.wheel(0, -200)
    page.wait_for_timeout(100)
    assert find(page, BLUE).pixels > 1.7 * moved.pixels
    page.mouse.click(box["x"] + moved.x, box["y"] + moved.y)
    expect(page.get_by_role("radio", name="slow")).to_be_checked()
    expect(page.locator(".speed b")).to_have_text("10.0")


def test_rays_end_at_their_measured_distance(replay):
    track = straight()
    page = replay(track, drive(track, rays=1))
    scrub(page, 5)
    page.get_by_label("Whole track").check()
    car, tip = find(page, ORANGE), find(page, WHITE)
    pixels_per_m = (page.get_by_role("img", name=CARS).bounding_box()["width"] - 80) / 200
    assert (tip.x - car.x, tip.y - car.y) == pytest.approx((0, 6 * pixels_per_m), abs=5)
    page.get_by_label("Rays").uncheck()
    assert find(page, WHITE).pixels == 0


def test_a_bridge_covers_the_car_below_and_not_the_one_on_it(replay):
    track = figure_of_eight()
    page = replay(track, drive(track, (20.0,)))
    scrub(page, 15)
    on_top = find(page, ORANGE).pixels
    scrub(page, 5)
    # What remains below the bridge is the dot on the overview.
    assert find(page, ORANGE).pixels < on_top / 2


def test_results_laps_and_crashes(replay):
    track = ring()
    page = replay(
        track,
        drive(track, label="wreck", crash_s=5),
        drive(track, (31.0, 30.5), label="second"),
        drive(track, (30.5, 29.25), label="winner"),
    )
    assert [row.split("\t") for row in page.locator("tbody tr").all_inner_texts()] == [
        ["1", "winner", "Finished", "2", "0", "0:59.750", "–", "0:29.250", "10.7 m/s"],
        ["2", "second", "Finished", "2", "0", "1:01.500", "+1.750 s", "0:30.500", "10.3 m/s"],
        ["3", "wreck", "Crashed after 157\xa0m", "0", "1", "–", "–", "–", "31.4 m/s"],
    ]
    page.get_by_role("button", name="Go to lap 2").click()
    assert time_of(page) == 30.5
    expect(page.locator(".dashboard")).to_contain_text("Lap 20:00.00")
    page.get_by_role("radio", name="wreck").check()
    page.get_by_role("button", name="Go to the end: Crashed").click()
    assert time_of(page) == 5


def test_a_long_race_says_where_its_rays_stop(replay):
    track = ring()
    page = replay(track, drive(track, (100.0,) * 3, rays=200))
    expect(page.get_by_text("no rays from here on")).to_be_hidden()
    scrub(page, 290)
    expect(page.get_by_text("no rays from here on")).to_be_visible()

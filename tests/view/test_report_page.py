"""The training report, used as a person would use it."""

import dataclasses

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.view.looking import find
from tests.view.scripted import drive, history, ring, straight

LINE = "The driven line, coloured by speed"
SLOWEST, FASTEST = (0x5A, 0x3F, 0xE0), (0xF5, 0xEC, 0x4A)


def test_it_shows_the_saved_drivers_best_flying_lap(report):
    track = ring()
    saved = drive(track, (9.0, 12.0, 10.0), label="saved")
    saved = dataclasses.replace(saved, speed_mps=np.where(saved.y_m > 0, 40.0, 20.0))
    page = report(track, [drive(track, crash_s=1), saved], history(10), [("seed", "42")])
    expect(page.locator(".facts")).to_have_text("seed42")
    expect(page.get_by_role("radio", name="saved")).to_be_checked()
    lap = page.get_by_role("region", name="Best flying lap")
    expect(lap).to_contain_text("Lap 3 of 3, in 0:10.000")
    expect(lap.locator(".line-map figcaption")).to_have_text("20.0 m/s40.0 m/s")
    assert find(page, FASTEST, LINE).y < find(page, SLOWEST, LINE).y - 100

    speed = lap.get_by_role("img", name="Speed (m/s)")
    speed.hover(position={"x": speed.bounding_box()["width"] / 3, "y": 40})
    expect(lap).to_contain_text("Speed 40.0 m/s")


def test_the_curves_read_out_every_generation_by_keyboard(report):
    track = ring()
    page = report(track, [drive(track)], history(30_000))
    learning = page.get_by_role("region", name="Learning")
    expect(learning).to_contain_text("Best 30,000.00Median 15,000.00generation 30,000")
    chart = learning.get_by_role("img", name="Score")
    chart.press("Home")
    expect(learning).to_contain_text("Lap –generation 1,")
    chart.press("Shift+ArrowRight")
    chart.press("Shift+ArrowRight")
    expect(learning).to_contain_text("Lap 100.000 sgeneration 3,")

    green = (0x00, 0x80, 0x5E)
    logarithmic = find(page, green, "Best lap (s)")
    learning.get_by_label("Logarithmic").uncheck()
    assert find(page, green, "Best lap (s)") != logarithmic


@pytest.mark.parametrize(
    ("track", "crash_s", "generations", "note"),
    [
        (ring(), 0, 0, "Crashed after 0.0 m, with no lap finished"),
        (ring(3, width_m=0.6), 5, 1, "Crashed after 9.4 m, with no lap finished"),
        (straight(), None, 2, "0:10.000 from a standing start"),
    ],
)
def test_runs_with_little_to_show(report, track, crash_s, generations, note):
    page = report(track, [drive(track, crash_s=crash_s, rays=0)], history(generations))
    expect(page.get_by_role("region", name="Driven line")).to_contain_text(note)
    text = page.locator("body").inner_text()
    assert not [word for word in ("NaN", "undefined", "Infinity") if word in text]


def test_users_text_stays_text(report, replay):
    name = "</title></script><script>throw 1</script><!--<img src=x onerror=f()>{data} \u2028é🏁"
    track = ring(name=name)
    drives = [drive(track, label=name), drive(track, label="\udcff")]
    page = report(track, drives, history(3), [(name, name)])
    assert page.locator("h1, dt, dd").all_text_contents() == [name] * 3
    assert "<script>throw 1</script>" in page.title()
    assert page.locator("img").count() == 0

    page = replay(track, *drives)
    assert page.locator("tbody th").first.text_content() == name


def test_themes_follow_the_system_and_the_button(report):
    light_ground, dark_ground = (0xE7, 0xEE, 0xE3), (0x10, 0x17, 0x13)
    track = ring()
    page = report(track, [drive(track)], history(3))
    assert find(page, light_ground).pixels > 10_000
    page.emulate_media(color_scheme="dark")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    assert find(page, dark_ground).pixels > 10_000
    page.get_by_role("button", name="light and dark").click()
    assert find(page, light_ground, LINE).pixels > 10_000


def test_it_fits_a_phone(report, replay):
    track = ring(name="x" * 80)
    drives = [drive(track, label="runs/" + "long" * 20)]
    for show in (lambda: report(track, drives, history(3)), lambda: replay(track, *drives)):
        page = show()
        page.set_viewport_size({"width": 340, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == 340

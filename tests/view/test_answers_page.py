"""The red flash of a late answer."""

from dataclasses import replace

import numpy as np

from tests.view.looking import find, scrub
from tests.view.scripted import drive, straight

RED = (240, 20, 47)
ROAD = straight()


def answered_every(period_s):
    plain = drive(ROAD)
    return replace(plain, answers=np.floor(plain.time_s / period_s + 1e-6))


def glowing(page, *times_s):
    """A glow is far larger than the newest dot."""
    return [scrub(page, time_s) or find(page, RED).pixels > 80 for time_s in times_s]


def test_slow_answers_flash_but_not_quickly_or_with_reduced_motion(replay):
    page = replay(ROAD, answered_every(1.0))
    assert page.get_by_text("An answer arrives").is_visible()
    assert glowing(page, 0.5, 1.1, 1.8, 2.1) == [False, True, True, True]
    page.emulate_media(reduced_motion="no-preference")
    assert glowing(page, 0.5, 1.1, 1.8, 2.1) == [False, True, False, True]
    page.get_by_role("combobox", name="Playback speed").select_option("4")
    assert glowing(page, 1.1, 1.8, 1.95) == [True] * 3
    page.get_by_role("checkbox", name="Answers").uncheck()
    assert find(page, RED).pixels == 0


def test_fast_answers_glow_steadily_and_a_local_driver_has_none(replay):
    page = replay(ROAD, answered_every(0.28))
    page.emulate_media(reduced_motion="no-preference")
    assert all(glowing(page, 1.13, 1.2, 1.3, 1.39))
    page = replay(ROAD, drive(ROAD))
    assert glowing(page, 1.1) == [False]
    assert page.get_by_text("An answer arrives").count() == 0

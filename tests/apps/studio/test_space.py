"""Space pauses the view in sight, whichever control was last clicked."""

from tests.apps.studio.serving import until


def test_space_pauses_a_race_and_does_not_start_it_again(visit, studio):
    page, room = visit("drive"), studio.rooms["drive"]
    page.get_by_role("cell", name="You").wait_for()
    page.get_by_role("button", name="Start again").click()
    page.keyboard.down("ArrowUp")
    until(lambda: room.live.time_s > 0.2)
    page.get_by_role("button", name="Pause", exact=True).wait_for()
    page.keyboard.press("Space")
    page.keyboard.up("ArrowUp")
    page.get_by_role("button", name="Play", exact=True).wait_for()
    assert room.live.time_s > 0.2
    page.keyboard.press("Space")
    until(lambda: room.playing)

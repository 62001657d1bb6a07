"""Space pauses the exported page, whichever control was last clicked."""

import lapcraft


def test_space_pauses_unless_tab_led_to_a_button(visit, tmp_path):
    lapcraft.export("generalist", to="html", out=tmp_path / "page.html", track="oval")
    page = visit(tmp_path / "page.html")
    page.evaluate("async () => { Object.assign(window, await import('lapcraft/race-page.js')) }")

    def after(key):
        page.keyboard.press(key)
        return page.evaluate("[stage.playing, race.boxes.length]")

    page.get_by_role("button", name="Drop a box").click()
    assert [after("Space"), after("Space")] == [[True, 1], [False, 1]]
    page.get_by_label("Pace").click()
    assert [after("Space"), after("Space")] == [[True, 1], [False, 1]]
    page.keyboard.press("Tab")
    page.get_by_role("button", name="Clear").focus()
    assert after("Space") == [False, 0]

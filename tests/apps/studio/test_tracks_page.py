"""The Tracks view, in a browser."""

import math

import pytest

from lapcraft import load_track
from tests.apps.studio.serving import until
from tests.apps.studio.test_tracks import Editor, ring_map


@pytest.fixture
def page(visit):
    page = visit("tracks")
    page.get_by_text("ready to race").wait_for()
    return page


def press(page, name):
    page.locator("#room-tracks").get_by_role("button", name=name, exact=True).click()


def drag(page, pixels):
    page.mouse.move(*pixels[0])
    page.mouse.down()
    for pixel in pixels[1:]:
        page.mouse.move(*pixel)
    page.mouse.up()


def drop(page, name, text):
    files = page.evaluate_handle(
        """([name, text]) => {
            const files = new DataTransfer();
            files.items.add(new File([text], name));
            return files;
        }""",
        [name, text],
    )
    page.dispatch_event("#room-tracks canvas", "drop", {"dataTransfer": files})


def test_a_drawn_track_trains(page, studio):
    press(page, "Circuit")
    page.get_by_text("Draw a loop with the pen").wait_for()
    turns = [step * math.tau / 24 for step in range(25)]
    drag(page, [(440 + 250 * math.cos(turn), 430 + 200 * math.sin(turn)) for turn in turns])
    page.get_by_text("ready to race").wait_for()
    press(page, "Train on it")
    page.wait_for_url("**/*#train")

    drawn, train = load_track(studio.folder / "tracks/My-circuit.json"), studio.rooms["train"]
    across, down = drawn.route.points.max(axis=0) - drawn.route.points.min(axis=0)
    assert across / down == pytest.approx(250 / 200, rel=0.05)
    until(lambda: train.latest("run") and train.latest("run").track == "tracks/My-circuit.json")
    train.ask("speed", rate=None)
    until(lambda: train.latest("progress").best_lap_s)
    assert train.world.track.length_m == drawn.length_m


def test_an_arena_with_a_clicked_wall_is_driven_on(page, studio):
    press(page, "Arena")
    press(page, "Wall")
    for pixel in [(400, 400), (480, 400), (440, 460)]:
        page.mouse.click(*pixel)
    until(lambda: len(studio.rooms["tracks"].latest("drawing").handles) == 17)
    page.keyboard.press("Escape")
    press(page, "Drive on it")
    drive = studio.rooms["drive"]
    until(lambda: (drive.latest("race") and drive.world.track.name) == "My arena")
    assert [len(wall.points) for wall in drive.world.track.walls] == [5, 5, 3]


def test_a_dragged_point_stays_through_a_reload_and_is_undone(page, studio):
    def first_point():
        return studio.rooms["tracks"].latest("drawing").handles[0].at

    before = first_point()
    page.locator("#room-tracks canvas").press("]")
    page.keyboard.press("Shift+ArrowDown")
    until(lambda: first_point()[1] < before[1])
    page.reload()
    press(page, "Undo")
    until(lambda: first_point() == before)

    press(page, "Point")
    page.mouse.click(400, 720)
    until(lambda: len(studio.rooms["tracks"].latest("drawing").handles) == 33)
    press(page, "Move")
    page.get_by_role("button", name="Undo", disabled=False).wait_for()
    length_m = studio.rooms["tracks"].latest("drawing").figures.length_m
    drag(page, [(400, 720), (400, 740), (400, 780)])
    until(lambda: studio.rooms["tracks"].latest("drawing").figures.length_m > length_m + 10)


def test_a_chosen_waypoint_is_moved_on_in_the_order(page, studio):
    def waypoints():
        handles = studio.rooms["tracks"].latest("drawing").handles
        return [each.at for each in handles if each.part == "waypoint"]

    press(page, "Arena")
    page.get_by_role("button", name="Waypoint", exact=True).wait_for()
    a, b, c, d = waypoints()
    for _ in range(9):  # Past the eight corners.
        page.locator("#room-tracks canvas").press("]")
    assert page.get_by_role("button", name="Earlier").is_disabled()
    for number in (2, 3):
        press(page, "Later")
        page.get_by_text(f"Waypoint {number}", exact=True).wait_for()
    assert waypoints() == [b, c, a, d]


def test_a_maps_scale_is_by_the_pixel(page, studio):
    Editor(studio).drop(ring_map(90))
    page.get_by_label("Scale (m per pixel)").wait_for(state="attached")
    drop(page, "line.csv", "x,y\n0,0\n100,0\n200,50\n")
    page.get_by_label("Scale (m per unit)").wait_for(state="attached")


def test_a_track_named_script_is_shown_as_text(page, studio):
    name = "<script>window.ran = true</script>"
    page.get_by_label("Name", exact=True).fill(name)
    with page.expect_download() as download:
        press(page, "Download")
    assert load_track(studio.folder / "tracks" / download.value.suggested_filename).name == name
    page.reload()
    page.get_by_text("Saved as").wait_for()
    assert page.get_by_label("Name", exact=True).input_value() == name

    drop(page, "map.yaml", f"image: {name}\nresolution: 1\n")
    page.get_by_text(f'its picture "{name}" is missing').wait_for()
    assert page.evaluate("window.ran") is None


def test_a_bad_file_gets_a_plain_message_and_a_good_one_is_corrected(page):
    drop(page, "line.csv", "x,y\n0,0\n10,oops\n20,5\n")
    message = page.locator(".problems .fatal").inner_text()
    assert "uploads/line.csv, line 3" in message
    assert page.get_by_role("button", name="Train on it").is_disabled()

    rows = (f"{200 * math.cos(n / 10):.2f},{200 * math.sin(n / 10):.2f}" for n in range(63))
    drop(page, "ring.csv", "\n".join(["x,y", *rows]))
    guess = page.locator(".guess", has_text="guessed 12 m")
    guess.get_by_label("Width (m)").fill("20")
    page.keyboard.press("Enter")
    page.locator("#room-tracks .tiles").get_by_text("20 m", exact=True).wait_for()


@pytest.mark.parametrize(("held", "chosen"), [("Control+Alt", 1), ("Alt", 1), ("Control", 0)])
def test_a_bracket_that_needs_alt_to_type_still_chooses_a_handle(page, held, chosen):
    page.locator("#room-tracks canvas").press(f"{held}+]")
    assert page.locator("#room-tracks .board > .chosen:visible").count() == chosen


def test_a_patch_is_added_dragged_and_deleted_on_a_road_with_open_edges(page, studio):
    def drawing():
        return studio.rooms["tracks"].latest("drawing")

    page.get_by_text("Open edges").click()
    page.get_by_label("Grip off the road").fill("0.4")
    until(lambda: drawing().off_road and drawing().off_road.grip == 0.4)
    press(page, "Patch")
    page.mouse.click(500, 450)
    press(page, "Mud")
    until(lambda: drawing().patches[0].kind == "mud")
    before = drawing().handles[-5].at
    drag(page, [(500, 450), (530, 450), (560, 450)])
    until(lambda: drawing().handles[-5].at[0] > before[0] + 20)
    press(page, "Delete")
    until(lambda: not drawing().patches)

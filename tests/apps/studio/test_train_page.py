"""The Train view in a browser: what is done on the page reaches the training, and comes back."""

import re
import tomllib

import numpy as np
import pytest
from playwright.sync_api import expect

import lapcraft as lc
from tests.apps.studio.serving import PATIENCE_S, until

expect.set_options(timeout=PATIENCE_S * 1000)

SMALL = 'tracks = ["sketch"]\n[rules]\ntime_limit_s = 10\n[trials]\ncheck_laps = 1\n'


@pytest.fixture
def room(studio):
    return studio.rooms["train"]


@pytest.fixture
def page(visit, studio, room):
    """On a small run, which is paused."""
    (studio.library.folder / "small.toml").write_text(SMALL)
    studio.library.refresh()
    room.ask("start", recipe="small.toml")
    room.ask("pause")
    page = visit("train")
    expect(page.get_by_label("Recipe", exact=True)).to_have_value("small.toml")
    return page


def button(page, name):
    return page.locator("#room-train").get_by_role("button", name=name, exact=True)


def tile(page, name):
    return page.locator(f".scoreboard dt:text-is('{name}') + dd")


def legend(page, name):
    return page.locator(".curves figcaption > :visible", has_text=name).locator("b")


def reading(page, name):
    return float(legend(page, name).inner_text().replace("−", "-"))


def skip(page):
    wanted = int(tile(page, "Generation").inner_text()) + 1
    button(page, "Skip").click()
    expect(tile(page, "Generation")).to_have_text(str(wanted))
    return wanted


def picture(canvas):
    return canvas.evaluate("canvas => canvas.toDataURL()")


def test_cars_learn_with_no_clicks(visit, room):
    page = visit("train")
    expect(tile(page, "Driving")).to_have_text(re.compile(r"\d+/\d+"))
    for canvas in (page.locator(".live canvas").first, page.locator(".brain .plot canvas")):
        seen = set()
        until(lambda canvas=canvas, seen=seen: seen.add(picture(canvas)) or len(seen) > 3)
    first = room.latest("curve").best_score[0]
    until(lambda: reading(page, "Best") > first + 1)
    assert int(tile(page, "Generation").inner_text()) > 1


def test_a_slider_is_logged_and_a_reload_loses_nothing(page, studio):
    page.get_by_role("slider", name="Traction").fill("0.5")
    expect(page.get_by_text("At the next generation: Traction.")).to_be_visible()
    generation = skip(page)
    button(page, "Keep this run").click()
    expect(page.get_by_text("--resume")).to_be_visible()
    (recipe,) = studio.library.folder.glob("runs/*/recipe.toml")
    (change,) = tomllib.loads(recipe.read_text())["schedule"]["changes"]
    assert change["generation"] == generation
    assert change["settings"] in ({"car.traction": 0.5}, {"car": {"traction": 0.5}})

    before = page.locator(".dock").inner_text()
    page.reload()
    expect(page.locator(".dock")).to_have_text(before, use_inner_text=True)
    expect(page.get_by_role("slider", name="Traction")).to_have_value("0.5")
    expect(page.get_by_text("--set car.traction=0.5")).to_be_visible()
    expect(button(page, "Play")).to_be_visible()
    chart = page.get_by_role("img", name="Score by generation")
    for key in ("Home", *["ArrowRight"] * (generation - 1)):
        chart.press(key)
    expect(page.get_by_text(f"Generation {generation}: Traction 0.5").first).to_be_visible()

    button(page, "Reset").click()
    expect(page.get_by_role("slider", name="Traction")).to_have_value("1")


def test_starting_again_leaves_the_last_curve_and_a_refused_recipe_leaves_the_run(page, studio):
    skip(page)
    best = legend(page, "Best").inner_text()
    button(page, "Start again").click()
    expect(legend(page, "Last run")).to_have_text(best)

    (studio.library.folder / "broken.toml").write_text("tracks = [3]\n")
    studio.library.refresh()
    recipe = page.get_by_label("Recipe", exact=True)
    recipe.select_option("broken.toml")
    expect(page.get_by_role("alert")).to_contain_text("broken.toml")
    expect(recipe).to_have_value("small.toml")
    page.get_by_label("Track", exact=True).select_option("hangar")
    until(lambda: studio.rooms["train"].world.track.name == "hangar")


def test_a_clicked_car_shows_its_genes_and_is_saved_raced_and_meddled_with(page, studio, room):
    button(page, "Follow the car").evaluate("b => b.ariaPressed === 'true' || b.click()")
    stage, card = page.locator(".live canvas").first, page.get_by_role("region", name="Driver")
    until(lambda: stage.click() or "Car " in card.inner_text())  # They are in the middle.
    stage.press("]")
    expect(card).to_contain_text("Car 2 of generation")
    weights = room.world.driver_of(1).driver.weights
    expect(card).to_contain_text(f"{len(weights)} weights")

    button(page, "Save").click()
    expect(page.get_by_text("Saved as drivers/")).to_be_visible()
    (saved,) = studio.library.folder.glob("drivers/*.json")
    np.testing.assert_allclose(lc.load_driver(saved).driver.weights, weights, atol=1e-6)

    button(page, "Race").click()
    expect(page.locator("#room-drive:visible, .toast.problem").first).to_be_visible()
    assert page.locator(".toast.problem").all_inner_texts() == []
    race = studio.rooms["drive"].world
    assert race.track.name == "sketch"
    assert any(saved.stem in label for label in race.labels)

    page.go_back()
    button(page, "Meddle").click()
    expect(page.locator("#room-meddle:visible, .toast.problem").first).to_be_visible()
    assert page.locator(".toast.problem").all_inner_texts() == []
    bench = studio.rooms["meddle"].world
    assert bench.track.name == "sketch"
    np.testing.assert_allclose(bench.driver_of(0).driver.weights, weights, atol=1e-6)


def test_flat_out_a_slow_page_rests_between_frames(page, room):
    page.evaluate("""() => {
        const { clearRect } = CanvasRenderingContext2D.prototype;
        CanvasRenderingContext2D.prototype.clearRect = function (...box) {
            clearRect.apply(this, box);
            for (const end = performance.now() + 20; performance.now() < end; );
        };
        const { send } = WebSocket.prototype;
        window.sent = [];
        WebSocket.prototype.send = function (text) {
            sent.push([JSON.parse(text).type, performance.now()]);
            send.call(this, text);
        };
    }""")
    room.ask("speed", rate=None)
    room.ask("play")
    until(lambda: page.evaluate("sent.length") > 7)
    assert np.diff([ms for _, ms in page.evaluate("sent.slice(-3)")]).min() > 400
    button(page, "Pause").click()
    until(lambda: not room.playing and room.context.broadcaster.wants_frame("train"))

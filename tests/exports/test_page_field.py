"""An exported page's field of aces: in Node against the engine, and in Chromium."""

import numpy as np
import pytest
from playwright.sync_api import expect

import lapcraft as lc
from lapcraft.learn.ace.rehearsed import rehearsed
from lapcraft.learn.racing.entrants import endless_entrant
from lapcraft.model.drivers.dials import DIFFICULTIES
from lapcraft.model.drivers.driver import with_settings
from lapcraft.sim.full_field import PACE_SHARES
from lapcraft.sim.race import Race
from lapcraft.view.web.scene import origin_of
from tests.exports.pages import run_on_page
from tests.view.conftest import tab, visit  # noqa: F401

TRACK = "oval"
VISITOR = 4


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    return lc.export("ace", "html", tmp_path_factory.mktemp("field") / "ace.html", track=TRACK)[0]


def test_the_field_races_as_in_the_engine(page):
    """A slow ace drives the visitor's car, so that the others have to pass it and wait for it."""
    track, dials = lc.load_track(TRACK), DIFFICULTIES["medium"] | {"mistakes": 0.8}
    ace = endless_entrant(rehearsed(lc.load_driver("ace"), track), solid=True)
    drivers = [
        with_settings(ace, dials | {"pace": share * dials["pace"], "catch_up_to": VISITOR + 1})
        for share in PACE_SHARES
    ]
    drivers.insert(VISITOR, with_settings(ace, {"pace": 0.4}))
    race = Race.of_drivers(drivers, track, solid=True, origin=origin_of(track)).start()
    race.step(500)
    script = """
        race.start(true);
        race.turn({ mistakes: 0.8 });
        const { car } = race.player;
        car.wantedPace = 0.4;
        car.start(car.run, 0);
        race.solid = true;
        for (let step = 0; step < 500; step++) {
          car.consultDriver();
          race.keys = race.player.controls;
          race.step();
        }
        return race.drivers.toSpliced(given, 0, race.player).map(({ car }) => [car.xM, car.yM]);"""
    got = run_on_page(page, script, VISITOR)

    assert race.field("progress_m")[VISITOR + 1 :].max() > race.field("progress_m")[VISITOR]
    expected = np.column_stack([race.field("x_m"), race.field("y_m")])
    # The page works in float64, so a car may choose a lane one decision sooner or later.
    apart_m = np.hypot(*(np.array(got) - expected).T)
    assert np.median(apart_m) < 0.25 and apart_m.max() < ace.car.length_m / 2


def test_an_ace_steers_round_a_dropped_box_and_keeps_its_dials_when_put_back(page):
    script = """
        race.driverCount = 1;
        race.turn({ mistakes: 0 });
        const drive = (boxes) => {
          race.start(false);
          for (const at of boxes) race.dropBox(...at);
          run(8);
          const at = [race.driver.car.xM, race.driver.car.yM];
          run(8);
          return { at, progressM: race.driver.progressM, contacts: race.driver.car.contacts };
        };
        const clear = drive([]);
        const boxed = drive([clear.at]);
        const onwards = (mistakes) => {
          race.clearBoxes();
          race.start(false);
          race.turn({ mistakes });
          race.driver.putBack();
          run(60);
          return race.driver.progressM;
        };
        return [clear, boxed, onwards(0), onwards(1)];"""
    clear, boxed, clean_m, erring_m = run_on_page(page, script)

    assert boxed["contacts"] == 0
    assert boxed["progressM"] > 0.8 * clear["progressM"]
    assert abs(clean_m - erring_m) > 5


def test_a_short_grid_has_fewer_aces_and_dials_that_were_set_are_kept(tmp_path):
    road = tmp_path / "short.csv"
    road.write_text("x,y,width\n" + "".join(f"{x},0,10\n" for x in range(50)))
    settings = {"difficulty": "easy"}
    [short] = lc.export("ace", "html", tmp_path / "short.html", track=road, settings=settings)
    script = """
        run(30);
        return [race.drivers.map(({ finished }) => finished), race.dials];"""
    finished, dials = run_on_page(short, script)

    assert 1 < len(finished) < 7
    assert all(finished)
    assert dials == DIFFICULTIES["easy"]


def test_a_visitor_races_the_field_and_changes_it_in_play(page, visit):  # noqa: F811
    opened = visit(page)
    opened.evaluate("async () => { Object.assign(window, await import('lapcraft/race-page.js')) }")
    rows = opened.get_by_role("list", name="Standings").get_by_role("listitem")
    expect(rows).to_have_count(8)
    expect(rows.nth(VISITOR)).to_contain_text("You")
    expect(opened.get_by_role("radio", name="Medium")).to_be_checked()
    assert opened.evaluate("race.steps") == 0

    opened.keyboard.down("ArrowUp")
    opened.wait_for_function("() => race.racers.every(({ car }) => car.speedMps > 1)")
    opened.keyboard.up("ArrowUp")
    opened.evaluate("window.first = race.drivers[0]")
    opened.get_by_role("radio", name="Hard").click()
    opened.get_by_role("button", name="Dials").click()
    pace = opened.get_by_role("slider", name="Pace")
    expect(pace).to_have_value(f"{DIFFICULTIES['hard']['pace']:g}")
    pace.fill("0.7")
    expect(opened.get_by_role("radio", name="Hard")).not_to_be_checked()
    assert opened.evaluate("first === race.drivers[0] && first.car.wantedPace") == pytest.approx(
        0.7 * PACE_SHARES[0]
    )
    opened.evaluate("while (race.timeS < 25) race.step()")
    expect(rows.last).to_contain_text("You")

    opened.get_by_role("slider", name="Aces").fill("2")
    expect(rows).to_have_count(3)
    opened.get_by_role("button", name="Watch").click()
    expect(rows).to_have_count(2)

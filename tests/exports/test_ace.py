"""An exported `ace` has its plan, decides as the engine does, and drives in a game's own terms."""

import re
from functools import cache

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.apps.cli.main import run as command
from lapcraft.exports.source import source_of
from lapcraft.learn.runs.load import with_car
from lapcraft.model.cars.game import Game
from lapcraft.model.drivers.kind import REVERSING
from tests.exports import pixel_game
from tests.exports.pages import run_on_page
from tests.exports.recordings import arguments, errors, recorded
from tests.exports.runners import TARGETS, live
from tests.exports.test_game_units import PIXELS, written

TRACK = lc.load_track("parkland")
MARGIN = 1.0
"""The pixel game's physics are only nearly the engine's, and one touch ends its run."""


@cache
def ace(pace=1.0, car=None):
    return with_car(lc.load_driver("ace"), "ace", car, TRACK, {"pace": pace})


@cache
def recording(*keys):
    """One car drives off, one faces a wall and one the wrong way. Poses are the track's own."""
    cars = lc.Simulation(TRACK, 3, driver=ace(*keys), threads=1)
    cars.reset(poses=cars.poses + np.array([[0, 0, 0], [0, 3, 1.5], [0, 0, 3]]))
    poses, states = [], []

    def note(_):
        poses.append(cars.poses)
        states.append(cars._fleet.field("state").copy())

    made = recorded(ace(*keys), cars, 700, note)
    backed = (np.array(states) == REVERSING).any(axis=0)
    assert backed[2]
    assert not backed[0]
    assert (cars.progress_m > 50).all()
    return made._replace(poses=np.stack(poses, axis=1))


def assert_near(off):
    """Midway between two stations, doubles may choose the other one for a decision."""
    assert np.quantile(off, 0.97) < 1e-3
    assert np.mean(off) < 1e-3


@pytest.mark.parametrize("target", TARGETS)
def test_the_controls_are_the_engines_through_recoveries(target):
    source = source_of(ace(), target)
    assert_near(errors(recording(), target, source=source))
    assert max(len(line.expandtabs(4)) for line in source.splitlines()) <= 100
    assert not re.search("set_?path|distances", source, re.IGNORECASE)


def test_a_games_units_signs_and_origin_and_a_slowed_arcade_car_change_nothing():
    game = Game(scale=0.07, axes="x,-z", steering="right", pedal="back", origin_x_m=-1.3)
    assert_near(errors(recording(0.6, "arcade"), "js", game))


def test_it_laps_in_closed_loop_as_the_engine_does_and_slows_when_its_pace_is_changed():
    cars = lc.Simulation(TRACK, driver=ace(), threads=1)
    [own] = lc.race(ace(), track=TRACK, laps=1)
    with live(source_of(ace(), "js"), 1) as each:
        while cars.laps[0] < 2 and cars.clock_s < 400:
            each("pace", [[0.6 if cars.laps[0] else 1]])
            state = cars.readings[0], cars.velocities[0], cars.poses[0]
            cars.step(each("decide", [arguments(ace(), *state)]))
    first, slowed = cars.laps_s()
    assert first == pytest.approx(own.laps_s[0], rel=0.002)
    assert 1.25 * first < slowed < first / 0.6
    assert not cars.contacts.any()


def test_a_page_drives_it_as_the_engine_does_and_recovers_it(tmp_path):
    [page] = lc.export(ace(), "html", tmp_path / "page.html", track=TRACK)
    script = """
        race.driverCount = 1;
        race.turn({ pace: 1, mistakes: 0 });
        race.start(false);
        const { car } = race.driver;
        race.driver.putBack = () => {};
        run(20);
        const alone = race.driver.progressM;
        [car.cosine, car.sine, car.speedMps] = [-car.cosine, -car.sine, 0];
        car.headingRad = Math.atan2(car.sine, car.cosine);
        run(25);
        return [alone, race.driver.progressM - alone];"""
    alone_m, after_spin_m = run_on_page(page, script)
    cars = lc.Simulation(TRACK, driver=ace(), threads=1)
    for _ in range(round(20 / cars.step_s)):
        cars.step()
    assert alone_m == pytest.approx(cars.progress_m[0], rel=0.005)
    assert after_spin_m > 100


def laps_in_the_pixel_game(path, flip=False):
    """`flip` is for a game whose y is measured up from the picture's foot."""
    source, sign = path.read_text("utf-8"), -1 if flip else 1
    period_s = float(re.search(r"PERIOD_S = ([\d.]+)", source)[1])
    with live(source, 1) as each:

        def decide(_, ahead, aside, spin, x, y, forward_x, forward_y):
            given = ahead, sign * aside, sign * spin, x, 1200 * flip + sign * y, forward_x
            return each("decide", [(*given, sign * forward_y)])[0]

        start, later = (
            complex(*map(float, re.search(rf"{words} +\((.+), (.+)\)", source).groups()))
            for words in ("its start", "a tenth along")
        )
        middle = pixel_game.MIDDLE.mean()
        way = sign * int(np.sign(np.angle((later - middle) / (start - middle))))
        assert (
            abs(pixel_game.MIDDLE - complex(start.real, 1200 * flip + sign * start.imag)).min() < 80
        )
        return pixel_game.play(decide, np.zeros(0), period_s, 30, way, posed=True)[0]


@pytest.mark.parametrize(
    ("file", "axes"), [("walls.csv", "x,-y"), ("level.png", None), ("level.png", "x,y")]
)
def test_it_laps_a_game_in_the_coordinates_of_that_games_file(file, axes, tmp_path):
    out, track = tmp_path / "ace.mjs", written(tmp_path / file)
    words = f"export ace --to js --car arcade --set driver.margin={MARGIN} --scale 0.1"
    assert (
        command(
            [
                *words.split(),
                "--track",
                str(track),
                "--out",
                str(out),
                *["--axes", axes] * bool(axes),
            ]
        )
        == 0
    )
    assert laps_in_the_pixel_game(out, flip=axes == "x,y") > 1.5


def test_a_run_needs_no_flags_and_its_driver_needs_no_run(tmp_path):
    keys = {"car": "arcade", "generations": 2, "threads": 1, "out": tmp_path / "run"}
    keys["settings"] = {"driver.margin": MARGIN}
    run = lc.train("ace", track=written(tmp_path / "level.png"), track_options=PIXELS, **keys)
    run.driver.save(tmp_path / "alone.json")
    sources = [
        lc.export(each, "js", tmp_path / "a.mjs", settings={"pace": 0.7}, overwrite=True)[
            0
        ].read_text()
        for each in (run.folder, tmp_path / "alone.json")
    ]
    assert sources[0] == sources[1]
    assert laps_in_the_pixel_game(tmp_path / "a.mjs") > 1.5


def test_a_track_chooses_among_plans_and_brings_its_own_notes(tmp_path):
    oval = lc.load_track("oval")
    other = ace().driver.model_copy(update={"plans": (), "offsets": (), "speeds": ()})
    first = other.prepared_for([oval], ace().car)
    both = {
        key: getattr(first, key) + getattr(ace().driver, key)
        for key in ("plans", "offsets", "speeds")
    }
    driver = ace().model_copy(update={"driver": other.model_copy(update=both)})
    [path] = lc.export(driver, "js", tmp_path / "driver.mjs", track="parkland")
    assert path.read_text("utf-8") == source_of(ace(), "js")


@pytest.mark.parametrize(
    ("driver", "to", "keys", "said"),
    [
        ("ace", "js", {}, "no plan of its own. Name a --track"),
        ("ace", "js", {"track_options": {"reverse": True}}, "--reverse changes a track"),
        ("ace", "onnx", {}, "cannot be an ONNX model"),
        ("ace", "onnx", {"track": "oval"}, "cannot be an ONNX model"),
        ("generalist", "js", {"track": "oval"}, "--track means nothing to --to js with this"),
    ],
)
def test_what_cannot_be_exported_is_refused(driver, to, keys, said, tmp_path):
    with pytest.raises(lc.InputError, match=said):
        lc.export(driver, to, tmp_path / "out", **keys)
    assert not list(tmp_path.iterdir())


def test_a_flag_overrides_the_axes_that_the_car_was_fitted_with(tmp_path):
    keys = {"car": {"preset": "arcade", "game": PIXELS}, "settings": {"driver.margin": MARGIN}}
    track = written(tmp_path / "level.png")
    [path] = lc.export("ace", "js", tmp_path / "a.mjs", track=track, scale=0.1, axes="x,y", **keys)
    assert laps_in_the_pixel_game(path, flip=True) > 1.5


def test_a_track_must_be_read_in_the_units_that_the_car_was_fitted_in(tmp_path):
    car = {"preset": "arcade", "game": PIXELS}
    with pytest.raises(lc.InputError, match=r"Pass --scale 0\.1"):
        lc.export(
            "ace", "js", tmp_path / "a.mjs", car=car, track=written(tmp_path / "w.csv"), scale=0.2
        )

"""The Train room with no page: its shows, sliders and boxes, and the runs that it leaves."""

import shlex
import shutil
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.apps.cli.main import run as run_lapcraft
from lapcraft.apps.studio.opening import Opening
from lapcraft.apps.studio.studio import Studio
from lapcraft.apps.studio.train.choice import TrainingChoice
from lapcraft.apps.studio.train.curve import MOST_POINTS, curve_of
from lapcraft.apps.studio.train.room import KEPT_FROM_GENERATION
from lapcraft.apps.studio.train.sliders import settings_for, sliders_of
from lapcraft.io.errors import InputError
from lapcraft.learn.recipes.builtin import FILES
from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.training.history import History
from tests.apps.studio.serving import until
from tests.apps.studio.training import SMALL, generation, on_the_route, ready, skip, slider


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my recipe.toml").write_text(SMALL)


def studio_on(**opening):
    return Studio(Path(), Opening(**opening))


def run_command(command, *more):
    assert run_lapcraft([*shlex.split(command)[1:], *more, "--threads", "1"]) == 0


def scores(folder):
    return np.genfromtxt(Path(folder, "history.csv"), delimiter=",", skip_header=1)[:, 3:]


def test_it_starts_by_itself_and_if_untouched_leaves_nothing():
    with studio_on() as studio:
        room = ready(studio)
        assert room.world.size == room.latest("progress").population == 32
        for _ in range(150):  # Fifteen simulated seconds, where a trial has sixty.
            room.ask("step")
        until(lambda: generation(room) > 1)
        skip(room, KEPT_FROM_GENERATION)
        assert room.latest("run").folder is None
    assert list(Path().iterdir()) == [Path("my recipe.toml")]


@pytest.mark.parametrize(
    ("before", "meanwhile", "playing"),
    [([], ["pause"], False), (["pause"], [], True), ([], ["pause", "play"], True)],
)
def test_a_new_run_plays_unless_it_was_paused_while_loading(
    before, meanwhile, playing, monkeypatch
):
    with studio_on(recipe="my recipe.toml") as studio:
        room, load, loadable = ready(studio), TrainingChoice.load, threading.Event()
        monkeypatch.setattr(TrainingChoice, "load", lambda *given: loadable.wait() and load(*given))
        for command in before:
            room.ask(command)
        started = room.submit("start", {})
        for command in meanwhile:
            room.ask(command)
        loadable.set()
        started.result()
        assert room.latest("clock").playing == playing


def test_a_meddled_run_repeats_and_resumes_from_the_command_line():
    with studio_on(recipe="my recipe.toml") as studio:
        room = ready(studio)
        skip(room, 2)
        room.ask("adjust", key="optimiser.population", value=20)
        room.ask("adjust", key="car.traction", value=0.7)
        assert (slider(room, "car.traction").pending, room.world.size) == (True, 32)
        skip(room)
        assert (slider(room, "car.traction").pending, room.world.size) == (False, 20)
        assert room.world.driver_of(0).car.traction == 0.7
        box = room.ask("add_box", **on_the_route(room, 0.3))
        room.ask("adjust", key="optimiser.least_sigma", value=0.8)
        skip(room, 2)
        assert list(room.world.boxes) == [box]
        room.ask("speed", rate=None)
        until(lambda: generation(room) > 12)
        room.ask("pause")
        marks = [(mark.generation, mark.label) for mark in room.latest("curve").marks]
        assert marks == [(4, "Population 20, Traction 0.7"), (5, "Mutation 0.8"), (5, "1 box")]
        info = room.latest("run")
    run, done = Path(info.folder), len(scores(info.folder))
    assert (run / "report.html").exists()
    run_command(info.repeat_command, "--out", "again")
    assert Path("again/driver.json").read_bytes() == (run / "driver.json").read_bytes()
    np.testing.assert_array_equal(scores("again"), scores(run))

    goal = "--generations", str(done + 3)
    run_command(info.resume_command.removesuffix("--seconds 20"), *goal)
    run_command("lapcraft train again", "--out", "whole", *goal)
    np.testing.assert_array_equal(scores("whole"), scores(run))
    assert Path("whole/driver.json").read_bytes() == (run / "driver.json").read_bytes()


def test_it_goes_on_with_a_run_from_the_command_line_and_has_it_alone():
    lc.train("my recipe.toml", generations=3, out="mine", threads=1)
    with studio_on(run="mine") as studio:
        room = ready(studio)
        skip(room)
        assert room.latest("curve").generation == [1, 2, 3, 4, 5]
        for how in ({"resume": True}, {"overwrite": True}):
            with pytest.raises(InputError, match="mine is in use"):
                lc.train("my recipe.toml", generations=9, out="mine", **how)
        with studio_on(recipe="my recipe.toml") as other, pytest.raises(InputError, match="in use"):
            ready(other).ask("open", run="mine")
        room.ask("start", recipe="my recipe.toml")
        room.ask("open", run="mine")
        assert generation(room) == 6
    lc.train("my recipe.toml", generations=6, out="whole", threads=1)
    np.testing.assert_array_equal(scores("mine"), scores("whole"))


def test_the_best_lap_is_one_that_the_saved_driver_can_drive():
    lc.train("my recipe.toml", generations=40, out="mine", threads=1)
    with studio_on(run="mine") as studio:
        room = ready(studio)
        dry_s = room.latest("progress").best_lap_s
        room.ask("adjust", key="car.traction", value=1.3)
        skip(room)
        lap_s = room.latest("progress").best_lap_s
        (result,) = lc.race(room.ask("save"), track="hangar", laps=2)
        assert lap_s == pytest.approx(result.laps_s[1], abs=1e-3)
        assert lap_s != dry_s
        room.ask("add_box", size=4, **on_the_route(room, 0.5))
        skip(room)
        assert room.latest("progress").best_lap_s is None
        room.ask("again")
        assert (generation(room), room.latest("curve").marks[0].label) == (1, "1 box")
        assert slider(room, "car.traction").value == 1.3
    assert lc.race("mine", laps=2)[0].ended != "finished"


def test_starting_again_keeps_the_settings_and_the_curve_and_the_command_does_the_same():
    with studio_on(recipe="my recipe.toml") as studio:
        room = ready(studio)
        room.ask("again")
        assert room.latest("run").seed == 2
        skip(room, 2)
        before = room.latest("curve")
        room.ask("adjust", key="rules.time_limit_s", value=8)
        room.ask("adjust", key="rules.score.crash", value=-3)
        room.ask("adjust", key="rules.score.weaving", value=0)
        room.ask("add_box", **on_the_route(room, 0.1))
        room.ask("again")
        assert slider(room, "rules.score.weaving").low < 0
        assert (generation(room), room.latest("last_curve")) == (1, before)
        assert (room.latest("progress").time_limit_s, len(room.world.boxes)) == (8, 1)
        skip(room, 2)
        run, command = room.ask("keep"), room.latest("run").command
    assert command.startswith("lapcraft train 'my recipe.toml' --seed 2 --set ")
    run_command(command, "--generations", "3", "--out", "typed")
    np.testing.assert_array_equal(scores("typed"), scores(run))


def test_the_mutation_slider_shows_how_much_the_cars_differ_and_moves_it_either_way():
    key = "optimiser.least_sigma"
    with studio_on(recipe="my recipe.toml") as studio:
        room = ready(studio)
        shown = []
        for wish in (None, None, 0.02, 1.2, None):
            if wish:
                room.ask("adjust", key=key, value=wish)
            skip(room, 2)
            genomes = np.array([car.genome for car in room._preview.entrants])
            shown.append(slider(room, key).value)
            assert genomes.var(axis=0).mean() ** 0.5 == pytest.approx(shown[-1], rel=0.15)
        assert shown[0] > shown[1]
        assert shown[2:] == [0.02, 1.2, 1.2]
        assert slider(room, key).high == 1.4


def test_a_clicked_car_shows_its_genes_stays_and_is_saved():
    with studio_on(recipe="braitenberg") as studio:
        room = ready(studio)
        room.ask("select", car=7)
        genes = {gene.name: gene.value for gene in room.latest("focus").genes}
        assert room.latest("cars").cars[7].hue_deg == pytest.approx(genes["car.hue_deg"], abs=1e-3)
        skip(room)
        assert (room.selected, room.latest("focus").label) == (100, "Car 8 of generation 1")
        car = lc.load_driver(room.ask("save")).car
        assert car.drive_mps2 == pytest.approx(genes["car.drive_mps2"])
        assert room.ask("save") == room.ask("save")


def test_what_is_refused_leaves_the_run_going():
    Path("bad.toml").write_text("genes = []")
    with studio_on(recipe="my recipe.toml") as studio:
        room = ready(studio)
        for name, arguments, words in [
            ("start", {"recipe": "bad.toml"}, "genes"),
            ("start", {"track": "../elsewhere.csv"}, "working folder"),
            ("open", {"run": "bad.toml"}, "no training run"),
            ("adjust", {"key": "car.mass_kg", "value": 1}, "no slider"),
            ("adjust", {"key": "optimiser.population", "value": 1e9}, "expected 4 to 500"),
        ]:
            with pytest.raises(InputError, match=words):
                room.ask(name, **arguments)
        skip(room)
        weights = room.latest("focus").network.weights
        assert weights == pytest.approx(room.world.driver_of(0).driver.weights, abs=1e-4)


def test_a_recipe_with_opponents_shows_its_best_car_among_them():
    few = "[trials]\nstarts = 1\ncheck_starts = 1\n[rules]\ntime_limit_s = 3\n"
    Path("few.toml").write_text(f'extends = "traffic"\n{few}')
    with studio_on(recipe="few.toml") as studio:
        room = ready(studio)
        room.ask("step")
        assert (room.world.size, room.world.solid) == (9, True)
        assert (room.world.field("speed_mps") > 0).any()
        room.ask("select", car=0)
        assert room.latest("focus").rank == 1


@pytest.mark.parametrize("name", FILES)
def test_both_ends_of_every_slider_make_a_valid_recipe(name):
    recipe = load_job(name, "hangar", held_out=[], settings={"schedule.first_tracks": 0}).recipe
    sliders = sliders_of(recipe, recipe, 1, recipe.optimiser.population, recipe.rules.time_limit_s)
    scored = ["Score"] * (name != "ace")  # Its notes are credited with time alone.
    assert {each.group for each in sliders} == {"Evolution", "World", *scored}
    for end in ("low", "high"):
        settings = {}
        for each in sliders:
            settings |= settings_for(each.key, getattr(each, end), recipe)
        assert recipe.changed(settings, name).car.traction == {"low": 0.1, "high": 2}[end]


def test_the_curve_is_thinned_but_keeps_its_ends():
    rows = np.tile(np.arange(1.0, 5001)[:, None], 6)
    curve = curve_of(History(rows), 5000, load_job().recipe.schedule, "")
    assert MOST_POINTS / 2 <= len(curve.generation) <= MOST_POINTS + 1
    assert curve.generation == curve.best_score
    assert (curve.generation[0], curve.generation[-1]) == (1, 5000)


def test_it_stops_at_a_generation_in_every_run_until_that_is_raised():
    with studio_on(recipe="my recipe.toml") as studio:
        room = ready(studio)
        room.ask("stop_at", generation=6)
        room.ask("speed", rate=None)
        for _ in range(2):
            until(lambda: "generation 6" in room.latest("progress").showing)
            assert len(scores(room.ask("keep"))) == 6
            room.ask("again")
        until(lambda: "generation 6" in room.latest("progress").showing)
        show = room.world
        until(lambda: room.ask("step") or room.world is not show)  # It is shown again.
        assert generation(room) == 6
        skip(room)
        room.ask("play")
        room.ask("stop_at", generation=9)
        until(lambda: generation(room) == 9)
        assert len(scores(room.ask("keep"))) == 9


@pytest.mark.parametrize(
    ("name", "arguments", "traction"), [("reset", {}, 1), ("start", {"track": "oval"}, 0.7)]
)
def test_an_opened_runs_old_changes_do_not_come_back(name, arguments, traction):
    box = "{x_m = 0, y_m = 0, length_m = 0.1}"
    change = f'generation = 3\nsettings = {{"car.traction" = 0.7}}\nobstacles = [{box}]\n'
    Path("changed.toml").write_text(f"{SMALL}[[schedule.changes]]\n{change}")
    lc.train("changed.toml", generations=3, out="mine", threads=1)
    with studio_on(run="mine") as studio:
        room = ready(studio)
        assert len(room.world.boxes) == 1
        room.ask(name, **arguments)
        for _ in range(4):
            assert room.world.driver_of(0).car.traction == traction
            assert (room.world.boxes, room.latest("curve").marks) == ({}, [])
            skip(room)


def test_another_track_keeps_the_sliders_and_another_recipe_does_not():
    with studio_on(recipe="my recipe.toml") as studio:
        room = ready(studio)
        room.ask("adjust", key="optimiser.population", value=10)
        skip(room)
        room.ask("adjust", key="car.traction", value=0.6)
        room.ask("start", track="oval")
        assert (room.world.track.name, room.world.size) == ("oval", 10)
        assert room.world.driver_of(0).car.traction == 0.6
        room.ask("start", recipe="my recipe.toml")
        assert room.world.driver_of(0).car.traction == 1


@pytest.mark.skipif(sys.platform == "win32", reason="Windows will not move a folder in use")
def test_a_run_follows_its_renamed_folder_and_replaces_a_removed_one():
    lc.train("my recipe.toml", generations=1, out="other", threads=1)
    with studio_on(recipe="my recipe.toml") as studio:
        room = ready(studio)
        Path(room.ask("keep")).rename("runs/mine")
        skip(room)
        assert (room.ask("keep"), len(scores("runs/mine"))) == ("runs/mine", 2)
        assert list(Path("runs").iterdir()) == [Path("runs/mine")]
        shutil.rmtree("runs/mine")
        kept = Path(room.ask("keep"))
        assert lc.load_driver(kept) == lc.load_driver(room.ask("save"))
        kept.rename("runs/moved")
        room.ask("open", run="other")
        Path("other").rename("another")
        room.ask("reset")
        assert room.latest("run").recipe == "another"
        room.ask("open", run="runs/moved")
        assert generation(room) == 3

"""The Python functions, the track readers, the exports and the environments."""

import pickle
import shlex
import sys
from collections.abc import Callable
from contextlib import chdir, redirect_stdout, suppress
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from lightgbm import LGBMRegressor
from PIL import Image
from scipy import ndimage
from sklearn.neural_network import MLPRegressor

import lapcraft as lc
from benchmarks.serve import drivers
from benchmarks.waits.inputs import SMALL, Inputs
from benchmarks.waits.timing import A_FRAME, Floor, Timer, Wait, children_s, driving, peer, timed
from lapcraft.apps.cli import main as command
from lapcraft.exports.targets import TARGETS
from lapcraft.model.tracks.writers import write_track
from tests.games.catalogue import GAMES, ROOT
from tests.model.tracks import road_meshes
from tests.model.tracks.drawings.harness import all_writers, generated_road

FORMATS = {
    "cones": "cones",
    "SVG": "svg line",
    "picture": "picture line",
    "ROS map": "ros map",
    "KML": "kml",
    "NMEA": "nmea",
    "Tiled": "Tiled objects",
    "walls": "two walls",
}
"""The tests' writer for each."""


def calls(time: Timer, inputs: Inputs) -> None:
    track, size = inputs.track, inputs.size
    step_s = lc.load_driver("generalist").car.step_s

    def trained(run: lc.Run) -> Floor:
        return driving(run.car_steps)

    def raced(results: list[lc.RaceResult]) -> Floor:
        return driving(sum(sum(each.laps_s) for each in results) / step_s)

    train = partial(lc.train, track=track, threads=1)
    run = time("`train()`", partial(train, generations=inputs.generations), trained)
    time('`train("ace")`', partial(train, "ace", generations=size.times), trained)
    time("`Driver.save()`", partial(run.driver.save, "saved.json"))
    time("`load_driver()`", partial(lc.load_driver, "saved.json"))

    race = partial(lc.race, track=track)
    time("`race()` of aces", partial(race, ["ace"] * size.cars), raced)
    ghosts = partial(race, ["generalist"] * size.cars, ghosts=True)
    time("`race()` of networks", ghosts, raced)
    time("`race(replay=)`", partial(ghosts, replay="replay.html"), raced)
    time("`race(trace=)`", partial(ghosts, laps=1, trace="trace.csv"), _saving("trace.csv"))
    time(
        "`evaluate()`",
        partial(lc.evaluate, "generalist", track=track, seeds=10 * size.times, threads=1),
        lambda rows: driving(3 * rows[0].runs * rows[0].ideal_lap_s / step_s),
    )
    problem = time("`Problem()`", partial(lc.Problem, track=track, threads=1))
    genomes = np.random.default_rng(inputs.seed).normal(size=(100 * size.times, problem.size))
    score = partial(problem.evaluate, genomes)
    time("`Problem.evaluate()`", score, lambda _: driving(problem.car_steps))

    record = partial(lc.record, "teacher", "taught.csv", minutes=inputs.minutes, seed=inputs.seed)
    time("`record()`", record, _saving("taught.csv"))
    rows = _numbers("taught.csv")
    for model, name, fitter in (
        ("trees", "LightGBM", LGBMRegressor(n_estimators=200, n_jobs=1, verbose=-1)),
        ("network", "scikit-learn", MLPRegressor(random_state=1)),
    ):
        floor = peer(name, partial(fitter.fit, rows[:, :-2], rows[:, -2]))
        time(f"`imitate()` by {model}", partial(lc.imitate, "taught.csv", model=model), floor)
    if size is SMALL and not time.warming:
        _tune(time, inputs)


def _tune(time: Timer, inputs: Inputs) -> None:
    game, folder, before_s = GAMES["pixel"], Path.cwd(), children_s()
    flags = game.level(inputs.seed, folder)["flags"]
    line = ["tune", "--game", shlex.join(game.command(inputs.seed)), *map(str, flags)]
    line += ["--game-minutes", "4", "--out", str(folder / "tuned")]
    with chdir(ROOT), redirect_stdout(sys.stderr):
        seconds, _ = timed(partial(command.run, line))
    time.add("`tune`", Wait(seconds, Floor("the game", children_s() - before_s)))


def _numbers(path: str) -> np.ndarray:
    rows = np.genfromtxt(path, delimiter=",", skip_header=1, max_rows=20_000)
    return np.nan_to_num(rows)


def _saving(path: str) -> Callable[[Any], Floor]:
    def floor(_: Any) -> Floor:
        sample, count = _numbers(path), Path(path).read_bytes().count(b"\n")
        seconds = timed(partial(np.savetxt, "peer.csv", sample, "%.6g", ","))[0]
        return Floor("`np.savetxt`", seconds * count / len(sample))

    return floor


def readers(time: Timer, inputs: Inputs) -> None:
    def read(name: str, path: Path, **options: Any) -> None:
        def job() -> None:
            with suppress(lc.InputError):  # A refusal is waited for too. See `track-readers`.
                lc.load_track(path, **options)

        drawn = [each for each in path.parent.iterdir() if each.suffix in (".png", ".pgm")]
        floor = peer("SciPy's distances", partial(_distances, drawn[0])) if drawn else A_FRAME
        time(f"`load_track()`: {name}", job, floor)

    def folder(name: str) -> Path:
        Path(name).mkdir()
        return Path(name)

    size, seed = inputs.size, inputs.seed
    generate = partial(lc.load_track, f"random:{seed}", length_m=size.length_m)
    track = time("`load_track()`: generated", generate)
    for suffix in ("csv", "json"):
        write_track(track, path := folder(suffix) / f"track.{suffix}")
        read(suffix.upper(), path)
    for name, key in FORMATS.items():
        writer = all_writers()[key]
        road = generated_road(writer, seed, size.times)
        drawing = writer.write(road, np.random.default_rng(seed), folder(name))
        read(name, drawing.path, **drawing.options or {})
    mesh = road_meshes.gltf({"Road": {"": road_meshes.swept(road_meshes.hilly(seed))}})
    road_meshes.write_glb(path := folder("mesh") / "level.glb", *mesh)
    read("mesh", path)


def _distances(picture: Path) -> None:
    """The least that a reader might do: decode the picture, and one distance transform."""
    ndimage.distance_transform_edt(np.asarray(Image.open(picture).convert("L")) > 128)


def exports(time: Timer, inputs: Inputs) -> None:
    """The small driver is a network, and the large one an `ace` with its plan, or else trees."""
    large = inputs.size is not SMALL
    ace = lc.train("ace", track=inputs.track, generations=1, threads=1).driver
    for driver in (ace, "generalist") if time.warming else (ace if large else "generalist",):
        (source,) = lc.export(driver, "python", "peer.py", overwrite=True)
        floor = peer("Python compiling it", partial(compile, source.read_text(), source, "exec"))
        for to, target in TARGETS.items():
            if target.bare:
                continue
            own = drivers()["trees"] if to == "onnx" and driver is ace else driver
            track = {"track": inputs.track} if to == "html" else {}
            time(f"`export()`: {to}", partial(lc.export, own, to, overwrite=True, **track), floor)


def environments(time: Timer, inputs: Inputs) -> None:
    """Rows of steps take 1,000 of them, under random actions, with resets."""
    track, size = inputs.track, inputs.size
    cars, steps = 40 * size.times**2, 1000

    def stepping(env: Any, *, resets: bool) -> Callable[[], None]:
        env.action_space.seed(inputs.seed)
        actions = [env.action_space.sample() for _ in range(50)]
        env.reset(seed=inputs.seed)

        def job() -> None:
            for step in range(steps):
                _, _, terminated, truncated, _ = env.step(actions[step % 50])
                if resets and (terminated or truncated):
                    env.reset()

        return job

    make = partial(gymnasium.make, "Lapcraft/Race-v0", track=track, render_mode="rgb_array")
    env = time("`gymnasium.make()`", make)
    pole = peer("CartPole", stepping(gymnasium.make("CartPole-v1"), resets=True))
    time("Gymnasium's steps", stepping(env, resets=True), pole)
    time("`render()`", env.render)
    time("Pickling an environment and back", lambda: pickle.loads(pickle.dumps(env)))

    envs = time("`make_vec()`", partial(lc.make_vec, cars, track=track, start="moving", threads=1))
    time("The vector environment's steps", stepping(envs, resets=False), driving(cars * steps))

    race = time("`parallel_env()`", partial(lc.parallel_env, size.cars, track=track))
    actions = {agent: np.array([0, 0.2], np.float32) for agent in race.possible_agents}

    def racing() -> None:
        for step in range(steps):
            if not (step and race.agents):
                race.reset(seed=inputs.seed)
            race.step({agent: actions[agent] for agent in race.agents})

    time("PettingZoo's steps", racing, Floor("CartPole for each car", pole.seconds * size.cars))

    make = partial(lc.Simulation, track, cars, driver="generalist", start="moving", threads=1)
    sim = time("`Simulation()`", make)

    def driven() -> None:
        for _ in range(steps):
            sim.step()

    time("`Simulation`'s steps", driven, lambda _: driving(sim.time_s.sum() / sim.car.step_s))
    time("`laps_s()` of every car", lambda: [sim.laps_s(car) for car in range(cars)])
    time("`Simulation.reset()`", sim.reset)

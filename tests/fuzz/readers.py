"""Each reader of users' files: how its mutants are made, and what is done with those it takes."""

import io
import json
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

import lapcraft as lc
from lapcraft.io.settings import flattened, parse_settings
from lapcraft.learn.fitting.drive import read_drive
from lapcraft.learn.fitting.options import FitOptions
from lapcraft.learn.imitation.dataset import make_dataset
from lapcraft.learn.logs.read import read_log
from lapcraft.learn.logs.roles import choose
from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.runs.folder import RunFolder
from lapcraft.learn.training.run import Training
from lapcraft.model.cars.load import build_car
from lapcraft.model.tracks.native import from_document, to_document
from lapcraft.sim.engine.answers import Answerer
from tests.fuzz import samples
from tests.fuzz.mutants import as_json, as_toml, at_its_bounds, of_bytes, of_structure, of_text
from tests.fuzz.samples import RING
from tests.learn.fitting.games import COLUMNS, tutorial_drive
from tests.model.tracks.drawings import tiled


class Reader(NamedTuple):
    """Paths are in the working folder, which has `ring.json`."""

    path: Path
    sample: bytes
    mutate: Callable
    """From a `random.Random` to a mutant's bytes."""
    use: Callable
    """Of the path."""
    named_by: tuple[str, ...] = ()
    """What an error may name in place of that path's stem."""


def _text(name, sample, use):
    return Reader(Path(name), sample, partial(of_text, sample), use)


def _document(name, document, use, write=as_json, mutate_text=of_text):
    def mutate(chance):
        if chance.random() < 0.2:
            return mutate_text(write(document), chance)
        return write(of_structure(document, chance, samples.WORDS))

    return Reader(Path(name), write(document), mutate, use)


_PROBE = lc.Driver.from_document(samples.driver("waypoint") | {"driver": {"kind": "waypoint"}}, "")


def _drive(track, **keys):
    """Alone from the line, and then as a pair of solid cars that are already moving."""
    for more in ({}, {"cars": 2, "race_size": 2, "start": "moving"}):
        try:
            simulation = lc.Simulation(track, threads=1, **keys, **more)
        except lc.InputError as error:
            if more and "room" in str(error):
                return
            raise
        for _ in range(20):
            readings = simulation.step(None if "driver" in keys else [0.3, 1])
        assert np.isfinite(simulation.poses).all(), "a pose is not finite"
        assert np.isfinite(readings).all(), "a reading is not finite"


def use_track(path):
    track = lc.load_track(path)
    from_document(json.loads(json.dumps(to_document(track))), "The saved copy")
    _drive(track, driver=_PROBE)


def use_driver(path):
    driver = lc.load_driver(path)
    if driver.has_car:
        _drive(RING, driver=driver)
    if len(getattr(driver.driver, "plans", ())) == 1:
        _follow_own_plan(driver)


def _follow_own_plan(driver):
    """With no track, even a plan that suits none is used, by cars on it and far from it."""
    answerer, random = Answerer(driver), np.random.default_rng(0)
    memory = answerer.new_memory(20)
    for size in (1, 60, 1e9, 60):
        readings = random.normal(0, size, (len(memory), len(answerer.names)))
        assert (np.abs(answerer.answer(readings, memory)) <= 1).all(), "a control is out of range"


def _extreme_driver():
    documents = [samples.driver(kind) for kind in samples.KINDS if kind != "trees"]

    def mutate(chance):
        document = chance.choice(documents)
        return as_json(document | at_its_bounds(lc.Driver.from_document(document, ""), chance))

    # A sound file may hold a car for which an ace can make no plan.
    return Reader(Path("mutant.json"), as_json(documents[0]), mutate, use_driver, ('The car "gt"',))


def use_car(path):
    _drive(RING, car=path)


def use_recipe(path, settings=None):
    job = load_job(path, settings=settings)
    job.recipe.as_toml().encode()
    for recipe in job.recipe.by_stage():
        runs = recipe.optimiser.population_at(2) * max(
            recipe.trials.starts, recipe.trials.check_starts
        )
        weights = len(getattr(recipe.driver, "weights", ()))
        if runs * recipe.rules.time_limit_s > 200 or recipe.variety.generated > 1 or weights > 500:
            return  # It is rightly long.
    training = Training(job, 1)
    for _ in range(2):
        assert np.isfinite(training.evolution.breed().scores).all(), "a score is not finite"
    training.driver()


def _recipe(name):
    Path("sample.toml").write_bytes(as_toml(samples.RECIPES[name]))
    return samples.whole_recipe("sample.toml")


def _settings():
    recipe = _recipe("genetic")
    Path("base.toml").write_bytes(as_toml(recipe))
    own = flattened(recipe) | {key: recipe[key] for key in ("car", "driver", "optimiser", "rules")}
    own |= {"genes.1.high": 5, "car.rays.0.count": 5, "car.preset": "gt", "genes+": recipe["genes"]}

    def mutate(chance):
        flags = []
        for key in chance.sample(sorted(own), chance.choice((1, 1, 2))):
            toml = as_toml({"v": [of_structure(own[key], chance, samples.WORDS), 0]}).decode()
            flag = f"{key}={' '.join(toml.split()).removeprefix('v = [ ').removesuffix(', 0, ]')}"
            flags.append(of_text(flag.encode(), chance) if chance.random() < 0.2 else flag.encode())
        return b"\1".join(flags)

    def use(path):
        flags = path.read_bytes().decode(errors="surrogateescape").replace("\0", "").split("\1")
        use_recipe("base.toml", parse_settings(flags))

    return Reader(Path("flags"), b"seed=2", mutate, use, ("",))


def _npy(rows):
    try:
        array = np.array(rows)
    except ValueError:
        array = np.array(str(rows))
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def _picture(kind):
    image = samples.picture(0, 255)

    def mutate(chance):
        if chance.random() < 0.6:
            return of_bytes(samples.encoded(image, kind), chance)
        pixels = np.array(image.resize((chance.choice((1, 16, 40, 96)), chance.choice((16, 72)))))
        for _ in range(chance.randrange(4)):
            top, left, height, width = (chance.randrange(size) for size in pixels.shape * 2)
            pixels[top : top + height, left : left + width] = chance.choice((0, 128, 255))
        modes = ("1", "L", "P", "RGBA", "I;16") if kind in ("png", "tiff") else ("L", "RGB")
        return samples.encoded(Image.fromarray(pixels).convert(chance.choice(modes)), kind)

    return Reader(Path(f"mutant.{kind}"), samples.encoded(image, kind), mutate, use_track)


def _kmz():
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("doc.kml"), samples.KML)
    sample = file.getvalue()
    return Reader(Path("mutant.kmz"), sample, partial(of_bytes, sample), use_track)


def _map():
    Path("map.png").write_bytes(samples.encoded(samples.picture(254, 0), "png"))
    return _text("ros.yaml", samples.MAP, use_track)._replace(named_by=("map.png",))


def use_log(path):
    log = read_log(path)
    roles = choose(log, None, None, None)
    make_dataset(log, roles, speed_mps=None, mirror=False, lead_rows=0, seed=1)
    if log.notes:
        log.notes.load_track(path)


def _log():
    rows = np.random.default_rng(1).uniform(0, 1, (70, 6)).round(3)
    cells = [
        [at / 50, row[0] - 0.5, row[1], f'"{row[2:5].tolist()}"', row[5]]
        for at, row in enumerate(rows)
    ]
    header = "timestamp,steering_input,acceleration_input,raycasts,speed"
    return _text("mutant.csv", samples.table(header, cells), use_log)


def _notes():
    lc.record("steady", "noted.csv", minutes=0.2, track=RING, overwrite=True)
    notes = json.loads(Path("noted.lapcraft.json").read_text())
    reader = _document("noted.lapcraft.json", notes, lambda _: use_log(Path("noted.csv")))
    return reader._replace(named_by=("noted.csv",))


def use_fitting_log(path):
    read_drive(path, FitOptions())


def _fitting_log():
    sample = samples.table(",".join(COLUMNS), tutorial_drive(25)[::6].round(4))
    return _text("mutant.csv", sample, use_fitting_log)


def _onnx():
    import onnx

    lc.export(
        lc.Driver.from_document(samples.driver("trees"), ""), "onnx", "sample.onnx", overwrite=True
    )
    model = onnx.load("sample.onnx")
    sample = model.SerializeToString()
    entry = next(each for each in model.metadata_props if each.key == "lapcraft")
    metadata = json.loads(entry.value)

    def mutate(chance):
        if chance.random() < 0.6:
            return of_bytes(sample, chance)
        entry.value = json.dumps(of_structure(metadata, chance, samples.WORDS))
        return model.SerializeToString()

    def use(path):
        lc.race(path, track=RING, laps=1, settings={"rules.time_limit_s": 0.1})

    return Reader(Path("mutant.onnx"), sample, mutate, use)


def _checkpoint(name):
    Path("sample.toml").write_bytes(as_toml(samples.RECIPES[name]))
    lc.train("sample.toml", out=name, threads=1, overwrite=True)
    job, path = load_job(name), Path(name, "checkpoint.npz")
    with np.load(path) as stored:
        sample, arrays = path.read_bytes(), {key: stored[key].tolist() for key in stored.files}

    def mutate(chance):
        if chance.random() < 0.2:
            return of_bytes(sample, chance)
        changed, file = of_structure(arrays, chance), io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            for key, rows in changed.items() if isinstance(changed, dict) else ():
                archive.writestr(f"{key}.npy", _npy(rows))
        return file.getvalue()

    def use(_):
        """Resume from it, and start another run from its population."""
        for begin in (Training.restore, Training.adopt):
            training = Training(job, 1)
            begin(training, RunFolder(Path(name)))
            training.folder = None
            with training.learning():
                training.advance()
            training.driver(), training.history.rows, training.evolution.state()

    return Reader(path, sample, mutate, use)


READERS = {
    "native track": lambda: _document("mutant.json", samples.NATIVE, use_track),
    "centre line": lambda: _text("mutant.csv", samples.CENTRE_LINE, use_track),
    "cones": lambda: _text("mutant.csv", samples.CONES, use_track),
    "cones in YAML": lambda: _document("mutant.yaml", samples.CONES_YAML, use_track),
    "Tiled JSON": lambda: _document("mutant.tmj", samples.TILED, use_track),
    "TMX": lambda: _text(
        "mutant.tmx", tiled.save(Path("sample.tmx"), samples.TILED).read_bytes(), use_track
    ),
    "GPS log": lambda: _text("mutant.csv", samples.GPS_LOG, use_track),
    "GeoJSON": lambda: _document("mutant.geojson", samples.GEOJSON, use_track),
    "GPX": lambda: _text("mutant.gpx", samples.GPX, use_track),
    "KML": lambda: _text("mutant.kml", samples.KML, use_track),
    "KMZ": _kmz,
    "VBO": lambda: _text("mutant.vbo", samples.VBO, use_track),
    "NMEA": lambda: _text("mutant.nmea", samples.NMEA, use_track),
    "waypoints": lambda: _text("mutant.csv", samples.WAYPOINTS, use_track),
    "borders": lambda: _text("mutant.csv", samples.BORDERS, use_track),
    "SVG": lambda: _text("mutant.svg", samples.SVG, use_track),
    "spline": lambda: _document("spline.json", samples.SPLINE, use_track),
    "godot scene": lambda: _text("scene.tscn", samples.GODOT_SCENE, use_track),
    "obj": lambda: _text("level.obj", samples.OBJ, use_track),
    "gltf": lambda: _document("level.gltf", samples.GLTF, use_track),
    "game JSON": lambda: _document("mutant.json", samples.GAME, use_track),
    "game table": lambda: _text("mutant.csv", samples.GAME_TABLE, use_track),
    "DeepRacer": lambda: _document("mutant.npy", samples.DEEPRACER, use_track, _npy, of_bytes),
    **{
        f"{kind} picture": partial(_picture, kind)
        for kind in ("png", "jpeg", "bmp", "gif", "webp", "ppm", "tiff")
    },
    "ROS map": _map,
    **{
        f"{kind} driver": lambda kind=kind: _document(
            "mutant.json", samples.driver(kind), use_driver
        )
        for kind in samples.KINDS
    },
    "extreme driver": _extreme_driver,
    "car": lambda: _document(
        "mutant.toml", build_car(samples.CAR, None, "").model_dump(mode="json"), use_car, as_toml
    ),
    **{
        f"{name} recipe": lambda name=name: _document(
            "mutant.toml", _recipe(name), use_recipe, as_toml
        )._replace(named_by=("ring.json",))
        for name in samples.RECIPES
    },
    "--set": _settings,
    "log": _log,
    "log notes": _notes,
    "fitting log": _fitting_log,
    "ONNX policy": _onnx,
    **{f"{name} checkpoint": partial(_checkpoint, name) for name in samples.RECIPES},
}

"""The files that the manual supposes its reader to have. Each is made once, when first named."""

import shutil
from functools import partial
from pathlib import Path

import numpy as np

import lapcraft as lc
from lapcraft.model.tracks.writers import write_track
from tests.learn.fitting.games import tutorial_drive, written
from tests.model.tracks import road_meshes
from tests.model.tracks.pictures.painting import BLACK, CIRCUIT, WHITE, paint

PIXEL_M = 0.0625


def centre_line(path, seed, length_m=800, width_m=12):
    write_track(lc.load_track(f"random:{seed}", length_m=length_m, width_m=width_m), path)


def centre_lines(path, seeds):
    path.mkdir()
    for seed in seeds:
        centre_line(path / f"circuit-{seed}.csv", seed)


def painted(path, zoom=1):
    paint([(CIRCUIT.buffer(25), (110, 110, 112))], zoom=zoom).save(path)


def level_mesh(path):
    line = road_meshes.hilly(1)
    if path.suffix == ".glb":
        road_meshes.write_glb(path, *road_meshes.gltf({"Road": {"": road_meshes.swept(line)}}))
    else:
        road = 100 * road_meshes.swept(line)
        road_meshes.write_obj(path, {"o Bridge": road[:40], "o Lap\nusemtl Asphalt": road[40:]})


def ros_map(path):
    shapes = [(CIRCUIT.buffer(27), BLACK), (CIRCUIT.buffer(25), WHITE)]
    paint(shapes, ground=(205, 205, 205)).convert("L").save(path.with_suffix(".pgm"))
    path.write_text(f"image: {path.stem}.pgm\nresolution: 0.05\norigin: [-12.8, -12.8, 0.0]\n")


def godot_log(path):
    rows = tutorial_drive(seconds=24) * [1, 1 / PIXEL_M, -1 / PIXEL_M, -1, -1, 1]
    written(path, rows, ("time", "x", "y", "rotation", "steering", "pedal"))


def bare_log(path):
    """No header, and 46 columns, of which the second to the fourth are the controls."""
    rows = np.random.default_rng(1).random((200, 46))
    rows[:, 3] = rows[:, 10] - rows[:, 11]
    np.savetxt(path, rows, "%.4f")


def trained(path):
    lc.train(track="sketch", generations=2, threads=1, out=path)


SAMPLES = {
    "circuit.csv": partial(centre_line, seed=1),
    "Monza.csv": partial(centre_line, seed=3),
    "Monza_centerline.csv": partial(centre_line, seed=3, length_m=150, width_m=2.2),
    "circuits": partial(centre_lines, seeds=[4, 5, 6]),
    "held-out": partial(centre_lines, seeds=[7, 8]),
    "level.glb": level_mesh,
    "level.obj": level_mesh,
    "painted.png": painted,
    "level.png": partial(painted, zoom=2),
    "game.py": partial(shutil.copy, Path(__file__).with_name("pygame_game.py")),
    "corridor.yaml": ros_map,
    "drive.csv": godot_log,
    "drive.txt": bare_log,
}
# A reference page may suppose these too. The tutorial and the guides make their own.
REFERENCE_SAMPLES = SAMPLES | {"runs/mine": trained, "runs/sketch": trained}


def made(name, store: Path):
    """A folder that holds this sample, with whatever goes with it."""
    folder = store / name.replace("/", "-")
    if not folder.exists():
        (folder / name).parent.mkdir(parents=True)
        REFERENCE_SAMPLES[name](folder / name)
    return folder

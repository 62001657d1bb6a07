"""1,080 beams on F1TENTH's Spielberg map, beside gymkhana, in CPU time on one thread."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.standard_job import DATA
from lapcraft import Simulation, load_track
from lapcraft.envs.make import make_vec
from lapcraft.model.tracks.track import Floats, Track

MAP = DATA / "f1tenth/Spielberg/Spielberg_map.yaml"
PEER_PYTHON = Path(os.environ.get("GYMKHANA_PEER", ".peers/gymkhana")) / "bin" / "python"
MAKE_PEER = "python -m venv .peers/gymkhana && .peers/gymkhana/bin/pip install gymkhana==1.2.0"
BEAMS, STEPS, TARGET = 1080, 20, 50
LIKE_GYMKHANA = {"car.step_s": 0.01, "car.rays.0.noise": 0.01 / 30}
"""Its physics step, and its centimetre of noise on each beam."""


def car_steps_per_s(track: Track, poses: Floats, race_size: int = 1, *, env: bool = False) -> float:
    """Driving off from rest, with every reading copied out at every step."""
    cars, times_s = len(poses), []
    options: dict[str, Any] = {"car": "f1tenth_lidar", "settings": LIKE_GYMKHANA, "threads": 1}
    if env:
        vector = make_vec(
            cars, track=track, actions="ackermann", observations="readings", **options
        )
        vector.reset(seed=1)
        simulation = vector.simulation
    else:
        simulation = Simulation(track, cars, start="standing", race_size=race_size, **options)
    step, actions = vector.step if env else simulation.step, np.tile([0.0, 1.0], (cars, 1))
    for _ in range(16):
        simulation.reset(poses=poses)
        began = time.process_time()
        for _ in range(STEPS):
            step(actions)
        times_s.append(time.process_time() - began)
    return cars * STEPS / float(np.median(times_s))


def ask_gymkhana(poses: Floats) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        poses_file, script = Path(folder, "poses.npy"), Path(__file__).with_name("lidar_peer.py")
        np.save(poses_file, poses)
        command = [
            str(PEER_PYTHON),
            "-I",
            str(script),
            str(MAP.parent),
            str(poses_file),
            str(BEAMS),
        ]
        one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        return json.loads(subprocess.check_output(command, env=one_thread))


def gaps_m(track: Track, poses: Floats, peer: Any) -> Floats:
    """Between its scans and ours, with no noise and over its own field of view."""
    half_deg = float(np.degrees(peer["fov_rad"])) / 2
    rays = [{"angles_deg": {"first": -half_deg, "last": half_deg, "count": BEAMS}, "range_m": 30}]
    ours = Simulation(track, len(poses), car={"preset": "f1tenth", "rays": rays, "gauges": []})
    return np.asarray(np.abs(ours.reset(poses=poses) - peer["scans"]))


def main() -> None:
    track = load_track(MAP)
    poses = Simulation(track, 1024, car="f1tenth", start="standing").poses
    poses = np.random.default_rng(1).permutation(poses)
    rates = {
        "Simulation, 1 car": car_steps_per_s(track, poses[:1]),
        "Simulation, 64 cars": car_steps_per_s(track, poses[:64]),
        "Simulation, 256 cars": car_steps_per_s(track, poses[:256]),
        "Simulation, 1,024 cars": car_steps_per_s(track, poses),
        "Simulation, 64 races of 4": car_steps_per_s(track, poses[:256], race_size=4),
        "make_vec, 256 cars": car_steps_per_s(track, poses[:256], env=True),
    }
    print(f"{'':32} Car steps/s  Over gymkhana's quicker step, and over its scan alone")
    if not PEER_PYTHON.exists():
        for name, rate in rates.items():
            print(f"{name:32} {rate:11,.0f}")
        print(f"gymkhana needs an environment of its own. Make it with:\n{MAKE_PEER}")
        return
    peer = ask_gymkhana(poses[:64])
    for cars, rate in peer["rates"].items():
        name = f"gymkhana {peer['version']}, {cars} at once"
        print(f"{name:32} {rate:11,.0f}")
    print(f"{'gymkhana, its scan alone':32} {peer['scan_rate']:11,.0f}")
    best = max(peer["rates"].values())
    for name, rate in rates.items():
        print(f"{name:32} {rate:11,.0f} {rate / best:6.0f}× {rate / peer['scan_rate']:6.0f}×")
    gaps = gaps_m(track, poses[:64], peer)
    print(f"Target: {TARGET}× on a batch.")
    print(f"The scans differ by a median of {np.median(gaps):.3f} m; a pixel is 0.058 m.")


if __name__ == "__main__":
    main()

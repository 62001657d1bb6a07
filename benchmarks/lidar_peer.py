"""gymkhana's side of `lidar`, run by its own Python: map folder, poses file, beams; prints JSON."""

import contextlib
import json
import sys
import time
from pathlib import Path
from unittest import mock

import numpy as np
from gymkhana import __version__
from gymkhana.envs import GKEnv
from gymkhana.envs.base_classes import RaceCar
from gymkhana.envs.track import Track

STEPS = 20


def main(folder: Path, poses_file: str, beams: int) -> dict[str, object]:
    poses = np.load(poses_file)
    # Left to itself, it would download the map.
    with mock.patch("gymkhana.envs.track.track.find_track_dir", return_value=folder):
        track = Track.from_track_name(folder.name)
    rates = {}
    for cars in (1, 4):
        config = {"map": track, "num_agents": cars, "num_beams": beams, "normalize_act": False}
        env, actions = GKEnv(config), np.tile([0.0, 1.0], (cars, 1))
        times_s = []
        for start in np.array_split(poses[: 8 * cars], 8):
            env.reset(options={"poses": start})
            began = time.process_time()
            for _ in range(STEPS):
                env.step(actions)
            times_s.append(time.process_time() - began)
        rates[cars] = cars * STEPS / float(np.median(times_s))
    scanner, times_s = RaceCar.scan_simulator, []
    for _ in range(5):
        began = time.process_time()
        scans = [scanner.scan(pose, None) for pose in poses]
        times_s.append(time.process_time() - began)
    return {
        "version": __version__,
        "rates": rates,
        "scan_rate": len(poses) / float(np.median(times_s)),
        "fov_rad": scanner.fov,
        "scans": np.array(scans).tolist(),
    }


if __name__ == "__main__":
    with contextlib.redirect_stdout(sys.stderr):
        found = main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
    print(json.dumps(found))

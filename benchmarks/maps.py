"""Reading F1TENTH's 2000 × 2000 maps: the time beside a floor, and the length beside the truth."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

from benchmarks.standard_job import DATA
from lapcraft import load_track


def floor(picture: Path) -> None:
    """The least that a reader might do: decode the picture, and one distance transform."""
    ndimage.distance_transform_edt(np.asarray(Image.open(picture)) > 128)


def fastest_s(job: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return min(times)


def main() -> None:
    print("Map          Read   Decode + distances  Ratio   Length  Centre line   Error  Walls")
    for path in sorted(DATA.glob("f1tenth/*/*_map.yaml")):
        name, track = path.parent.name, load_track(path)
        truth_m = load_track(path.with_name(f"{name}_centerline.csv")).length_m
        read_s = fastest_s(partial(load_track, path))
        floor_s = fastest_s(partial(floor, path.with_suffix(".png")))
        segments = sum(len(wall.points) - 1 for wall in track.walls)
        print(
            f"{name:10} {read_s:4.2f} s {floor_s:18.2f} s {read_s / floor_s:5.1f}× "
            f"{track.length_m:6.1f} m {truth_m:10.1f} m {track.length_m / truth_m - 1:+7.2%} "
            f"{segments:6}"
        )


if __name__ == "__main__":
    main()

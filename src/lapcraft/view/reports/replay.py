"""The replay page: recorded drives on their track, and a table of results."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from lapcraft.io.files import write_text
from lapcraft.model.cars.body import rays_in_use
from lapcraft.model.tracks.track import Floats, Track
from lapcraft.sim.passes import Pass
from lapcraft.sim.results import CarRun
from lapcraft.view.reports.marks import TrackMarks, marks_of, path_of
from lapcraft.view.web.packing import pack
from lapcraft.view.web.page import render_page
from lapcraft.view.web.scene import origin_of, pack_lines, scene_data

_FINEST_INTERVAL_S = 0.04
_COARSEST_INTERVAL_S = 0.2
"""The page joins samples with straight lines, which beyond this would visibly cut corners."""
_SAMPLE_BUDGET = 50_000
_RAY_BUDGET = 800_000
"""Readings in a page. Longer races keep the rays of their first part only."""
_CREEPING = 0.1
"""Below this share of its best speed, the way that a car is going says nothing about its grip."""


@dataclass(frozen=True)
class ReplayedDrive:
    """One car's recorded run, with a row per physics step from time 0."""

    label: str
    """Users' text, such as "generation 12" or a driver's path."""
    length_m: float
    width_m: float
    time_s: Floats
    """(n,) evenly spaced, n ≥ 1. The fields down to `level` have the same shape."""
    x_m: Floats
    y_m: Floats
    heading_rad: Floats
    speed_mps: Floats
    steering: Floats
    pedal: Floats
    progress_m: Floats
    """The distance along the route since the start, over all laps."""
    level: NDArray[np.int64]
    """See `Wall.level`."""
    rays_m: Floats
    """(n, rays) measured distances."""
    ray_mounts: Floats
    """(rays, 3) metres ahead, metres to the left and angle in radians, in the car's frame."""
    laps_s: tuple[float, ...]
    """A time per lap. The first lap starts at time 0."""
    ended: str
    """Why the run ended: finished, crashed, stalled, wrong_way, timeout or no_answer."""
    sideways_mps: Floats | float = 0.0
    """(n,) to the car's left."""
    contacts: Floats | float = 0.0
    """(n,) with walls, obstacles and cars, so far."""
    hue_deg: float | None = None
    marks: TrackMarks = field(default_factory=TrackMarks)
    state: Floats | float = 0.0
    """(n,) what its driver said that it was doing: an index into `STATE_NAMES`."""
    answers: Floats | float = 0.0
    """(n,) that have arrived so far, from a service or after a simulated latency."""
    path: Floats | None = None
    """(nodes, 2) what its driver followed. A loop repeats its first node last."""
    solid: bool = False
    """Whether it met the other cars, and so left the road when its run ended."""
    car_contacts: int = 0
    """How many of all its contacts were with cars."""
    passes: tuple[Pass, ...] = ()
    """They name cars by number, so its race's drives must be replayed together and in order."""

    @classmethod
    def of(cls, run: CarRun, label: str) -> Self:
        """From a race that was recorded."""
        car, columns = run.driver.car, run.columns()
        in_use, rays = rays_in_use(car)
        levels = np.unique(run.group.track.route.levels)
        return cls(
            label=label,
            length_m=car.length_m,
            width_m=car.width_m,
            level=levels[columns.pop("level").astype(int)],
            rays_m=columns.pop("readings")[:, in_use],
            ray_mounts=rays[:, :3],
            laps_s=run.laps_s,
            ended=run.ended,
            hue_deg=car.hue_deg,
            marks=marks_of(run.group),
            path=path_of(run.group),
            solid=run.solid,
            car_contacts=run.car_contacts,
            passes=run.passes,
            **columns,
        )

    @property
    def slip_deg(self) -> Floats:
        """(n,) from the car's axis to the way that it is going; left is positive."""
        speed_mps = np.hypot(self.speed_mps, self.sideways_mps)
        slip_deg = np.degrees(np.arctan2(self.sideways_mps, np.abs(self.speed_mps)))
        return np.where(speed_mps > _CREEPING * speed_mps.max(), slip_deg, 0.0)


def write_replay(path: Path, track: Track, drives: Sequence[ReplayedDrive]) -> None:
    """Write one offline page that replays the drives together and ranks them."""
    page = render_page(f"Replay on {track.name}", "replay-page.js", replay_data(track, drives))
    write_text(path, page)


def replay_data(
    track: Track, drives: Sequence[ReplayedDrive], *, with_rays: bool = True
) -> dict[str, object]:
    """The `ReplayData` of `view/web/js/drive.js`, thinned so that long races make small files."""
    if not drives:
        raise ValueError("A replay needs at least one drive.")
    driven_s = sum(float(drive.time_s[-1]) for drive in drives)
    interval_s = min(max(driven_s / _SAMPLE_BUDGET, _FINEST_INTERVAL_S), _COARSEST_INTERVAL_S)
    kept = [_kept_rows(drive, interval_s) for drive in drives]
    readings = sum(len(rows) * len(d.ray_mounts) for d, rows in zip(drives, kept, strict=True))
    ray_samples = (
        max(map(len, kept))
        if readings <= _RAY_BUDGET
        else _RAY_BUDGET // sum(len(drive.ray_mounts) for drive in drives)
    )
    paths = {drive.path.tobytes(): drive.path for drive in drives if drive.path is not None}
    return {
        "scene": scene_data(track),
        "paths": pack_lines(list(paths.values()), origin_of(track), drives[0].width_m / 200),
        "drives": [
            _drive_data(track, drive, rows, ray_samples if with_rays else 0)
            | {"path": None if drive.path is None else list(paths).index(drive.path.tobytes())}
            for drive, rows in zip(drives, kept, strict=True)
        ],
    }


def _kept_rows(drive: ReplayedDrive, interval_s: float) -> NDArray[np.intp]:
    """Rows about `interval_s` apart, and the last, where the car finished or crashed."""
    last = len(drive.time_s) - 1
    stride = max(1, round(interval_s * last / float(drive.time_s[-1]))) if last else 1
    return np.append(np.arange(0, last, stride), last)


def _drive_data(
    track: Track, drive: ReplayedDrive, rows: NDArray[np.intp], ray_samples: int
) -> dict[str, object]:
    origin_x, origin_y = origin = origin_of(track)
    fine_m = drive.width_m / 200
    # A ray of unlimited range that hits nothing is drawn to well beyond the track.
    reach_m = 2 * (math.hypot(*np.ptp(track.route.points, axis=0)) + track.width_max_m)
    rays_m = np.minimum(drive.rays_m[rows[:ray_samples]], reach_m)
    return {
        "label": drive.label,
        "lengthM": float(drive.length_m),
        "widthM": float(drive.width_m),
        "lapsS": [float(lap_s) for lap_s in drive.laps_s],
        "ended": drive.ended,
        "topSpeedMps": float(np.max(np.nan_to_num(np.abs(drive.speed_mps), posinf=0))),
        "hueDeg": drive.hue_deg,
        "solid": drive.solid,
        "carContacts": drive.car_contacts,
        "passes": [[round(time_s, 2), passed] for time_s, passed in drive.passes],
        "marks": {
            "gates": (drive.marks.gates - origin).round(4).tolist(),
            "waypoints": (drive.marks.waypoints - np.append(origin, 0)).round(4).tolist(),
        },
        "rayMounts": drive.ray_mounts.tolist(),
        "series": {
            "timeS": pack(drive.time_s[rows], 0.001),
            "x": pack(drive.x_m[rows] - origin_x, fine_m),
            "y": pack(drive.y_m[rows] - origin_y, fine_m),
            "heading": pack(np.unwrap(drive.heading_rad[rows]), 0.001),
            "speedMps": pack(drive.speed_mps[rows], 0.05 if drive.length_m > 1 else 0.01),
            "steering": pack(drive.steering[rows], 0.02),
            "pedal": pack(drive.pedal[rows], 0.02),
            "progressM": pack(drive.progress_m[rows], 10 * fine_m),
            "level": pack(drive.level[rows], 1),
            "slipDeg": pack(drive.slip_deg[rows], 0.1),
            "contacts": pack(np.broadcast_to(drive.contacts, drive.time_s.shape)[rows], 1),
            "state": pack(np.broadcast_to(drive.state, drive.time_s.shape)[rows], 1),
            "answers": pack(np.broadcast_to(drive.answers, drive.time_s.shape)[rows], 1),
            "raysM": pack(rays_m.T, 10 * fine_m),
        },
    }

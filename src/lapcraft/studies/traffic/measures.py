"""How vehicles drove, as an onlooker would measure it from their places and their steering."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from lapcraft.model.cars.body import Body
from lapcraft.model.tracks.geometry import along_route_m, norm
from lapcraft.model.tracks.track import Floats, Track
from lapcraft.studies.traffic.streets import Journeys

EARLY_M, _BESIDE_M = (10.0, 25.0), (-2.0, 2.0)
"""How far ahead of a vehicle the next fixed obstacle on its path is."""
PERCENTILE = 95
"""The percentile of the distance from the path that is reported."""


class DrivingStyle(NamedTuple):
    """Means over some vehicles. A measure at an obstacle that none of them reached is 0."""

    speed_mps: float
    """Progress along the path, over the time."""
    fewest_laps: float
    contacts_per_hour: float
    off_path_m: float
    """The distance from their paths, at `PERCENTILE`."""
    early_swerve_m: float
    """The distance from the path, when an obstacle is still `EARLY_M` ahead."""
    passing_gap_m: float
    """The distance from a vehicle's side to the obstacle that it is passing."""
    steering_per_km: float
    """Lock to lock is 2."""


def style_of(paths: Sequence[Track], runs: Sequence[Journeys], car: Body) -> DrivingStyle:
    """Each path has its `Journeys`, all equally long."""
    pairs = list(zip(paths, runs, strict=True))
    off_m, ahead_m, gap_m = np.hstack([_offsets(path, run, car) for path, run in pairs])
    together = runs[0]._replace(rows=np.concatenate([run.rows for run in runs]))
    driven_km = np.abs(together.column("speed_mps")).sum() * together.interval_s / 1000

    def mean_when(values: Floats, span_m: tuple[float, float]) -> float:
        chosen = values[(ahead_m >= span_m[0]) & (ahead_m <= span_m[1])]
        return float(chosen.mean()) if len(chosen) else 0.0

    return DrivingStyle(
        speed_mps=float(together.progress_m.mean()) / together.seconds,
        fewest_laps=min(float(run.progress_m.min()) / path.length_m for path, run in pairs),
        contacts_per_hour=float(together.contacts.mean()) * 3600 / together.seconds,
        off_path_m=float(np.percentile(off_m, PERCENTILE)),
        early_swerve_m=mean_when(off_m, EARLY_M),
        passing_gap_m=mean_when(gap_m, _BESIDE_M),
        steering_per_km=float(np.abs(np.diff(together.column("steering"))).sum() / driven_km),
    )


def _offsets(path: Track, run: Journeys, car: Body) -> Floats:
    """(3, samples) the distance from the path; and along it, and aside, to what is in the way."""
    places = np.column_stack([run.column("x_m").ravel(), run.column("y_m").ravel()])
    along_m = along_route_m(path.route, places)
    off_m = norm(places - path.route.points_at(along_m))
    line = shapely.LineString(path.route.path)
    grounds = np.array([each.ground() for each in path.obstacles if not each.moves], object)
    grounds = grounds[shapely.dwithin(grounds, line, car.width_m / 2)]
    if not len(grounds):
        return np.array([off_m, *np.full((2, len(off_m)), np.inf)])
    at_m = along_route_m(path.route, shapely.get_coordinates(shapely.centroid(grounds)))
    ahead_m = (at_m - along_m[:, None] - _BESIDE_M[0]) % path.length_m + _BESIDE_M[0]
    gap_m = shapely.distance(grounds[ahead_m.argmin(axis=1)], shapely.points(places))
    return np.array([off_m, ahead_m.min(axis=1), gap_m - car.width_m / 2])

"""What makes a circuit valid, and what it is like, worked out without the generator's code."""

import numpy as np
import shapely

from lapcraft.model.tracks.track import Track


def faults(track: Track) -> list[str]:
    """Why the track is not one unbroken road of its stated width between two walls."""
    if len(track.walls) != 2 or not track.closed:
        return ["not a circuit between two walls"]
    inner, outer = sorted((shapely.Polygon(w.points) for w in track.walls), key=shapely.area)
    if not (inner.is_valid and outer.is_valid and outer.contains_properly(inner)):
        return ["the walls cross"]
    road, line = outer - inner, shapely.LinearRing(track.route.points)
    widths = track.route.left_m + track.route.right_m
    checks = {
        "a wall has a gap": all((w.points[0] == w.points[-1]).all() for w in track.walls),
        "the route crosses itself": line.is_simple,
        "the route leaves the road": road.contains_properly(line),
        "the route misses the infield": shapely.Polygon(line).contains(inner),
        "the road is pinched": inner.exterior.distance(outer.exterior) > 0.95 * widths.min(),
        "the road overlaps itself": abs(road.area / (line.length * widths.mean()) - 1) < 0.005,
        "the start is off the road": road.contains(shapely.Point(track.starts[0][:2])),
    }
    return [fault for fault, holds in checks.items() if not holds]


def character(track: Track) -> dict[str, float]:
    """Figures of a full-size circuit, from points 5 m apart."""
    line = shapely.LinearRing(track.route.points)
    at_m = np.arange(0, line.length - 2.5, 5.0)
    places = np.column_stack(
        [np.interp(at_m, track.route.distances_m, axis) for axis in track.route.path.T]
    ) @ [1, 1j]
    steps = np.roll(places, -1) - places
    curvature = np.abs(np.angle(steps / np.roll(steps, 1))) / 5

    def stretches_m(mask: np.ndarray) -> np.ndarray:
        mask = np.roll(mask, -mask.argmin())
        return 5 * np.diff(np.flatnonzero(np.diff(mask, prepend=False, append=False)))[::2]

    return {
        "length (m)": line.length,
        "narrowest (m)": track.width_min_m,
        "widest (m)": track.width_max_m,
        "least radius (m)": 1 / curvature.max(),
        "longest straight (m)": stretches_m(curvature < 1 / 600).max(),
        "bends under 200 m": len(stretches_m(curvature > 1 / 200)),
        "bends under 30 m": len(stretches_m(curvature > 1 / 30)),
        "clockwise": float(not line.is_ccw),
    }

"""Kerbs and trees, which `js/scenery.js` draws. They are for the eye, and no car can touch them."""

import numpy as np
import shapely

from lapcraft.model.tracks.road_area import Edges
from lapcraft.model.tracks.track import Floats, Track
from lapcraft.view.track_shapes import TrackShapes
from lapcraft.view.web.packing import pack
from lapcraft.view.web.scene import origin_of, pack_lines

_BEND_RADIUS_WIDTHS = 7
"""A bend this tight has kerbs."""
_MOST_COPSES, _TREES_IN_A_COPSE = 300, 5
_PROBES = 200


def scenery_data(track: Track) -> dict[str, object]:
    """The `SceneryData` of `js/scenery.js`, with coordinates measured from `origin_of(track)`."""
    shapes, origin = TrackShapes(track), origin_of(track)
    edges, width_m = shapes.edges, shapes.width_m
    fine_m, is_road = width_m / 500, track.waypoints is None
    trees = _trees(track, edges, width_m) if is_road else np.empty((0, 3))
    kerbs = _kerbs(edges, width_m) if is_road and _is_walled_in(track, edges, width_m) else []
    columns = zip(("x", "y", "radiusM"), (trees - [*origin, 0]).T, strict=True)
    return {
        "kerbs": pack_lines(kerbs, origin, fine_m),
        "trees": {name: pack(values, fine_m) for name, values in columns},
    }


def _is_walled_in(track: Track, edges: Edges, width_m: float) -> bool:
    """Whether the road's edges are walls nearly all the way, as they are not in a town."""
    walls = shapely.MultiLineString([wall.points for wall in track.walls])
    sides = np.vstack([edges.left, edges.right])
    probes = shapely.points(sides[:: 1 + len(sides) // _PROBES])
    return bool(np.mean(shapely.distance(probes, walls) < width_m / 10) > 0.9)


def _kerbs(edges: Edges, width_m: float) -> list[Floats]:
    """The road's edges through each bend that lasts for more than a road's width."""
    across = edges.left - edges.right
    facing = np.unwrap(np.arctan2(across[:, 1], across[:, 0]))
    turning = np.abs(np.gradient(facing, edges.at_m))
    bent = np.flatnonzero(turning * width_m * _BEND_RADIUS_WIDTHS > 1)
    bends = np.split(bent, np.flatnonzero(np.diff(bent) > 2) + 1)
    long = [bend for bend in bends if len(bend) * edges.at_m[1] > width_m]
    return [side[bend[0] : bend[-1] + 1] for bend in long for side in (edges.left, edges.right)]


def _trees(track: Track, edges: Edges, width_m: float) -> Floats:
    """(trees, 3): x, y and radius, in copses beside the road. A track always has the same ones."""
    random, route = np.random.default_rng(0), track.route
    copses = min(int(0.8 * route.length_m / width_m) + 1, _MOST_COPSES)
    at = np.linspace(0, len(edges.at_m) - 1, copses).astype(int)
    left, right = edges.left[at], edges.right[at]
    aside = random.choice([-1, 1], copses) * (1.2 + random.exponential(1.6, copses))
    centres = (left + right) / 2 + aside[:, None] * (left - right)
    spread = random.normal(0, 0.42 * width_m, (copses, _TREES_IN_A_COPSE, 2))
    places = (centres[:, None] + spread).reshape(-1, 2)
    radii_m = width_m * random.uniform(0.13, 0.3, len(places))

    road = shapely.STRtree(edges.slabs())
    near, _ = road.query(shapely.points(places), "dwithin", radii_m + 0.35 * width_m)
    return np.delete(np.column_stack([places, radii_m]), near, axis=0)

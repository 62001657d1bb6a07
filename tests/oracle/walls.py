"""Rays and bodies against every wall, by shapely and by plain line intersection."""

import numpy as np
import shapely


def segments(track, level=0):
    """(n, 2, 2): the ends of every wall that exists on a level."""
    lines = [wall.points for wall in track.walls if wall.level in (None, level)]
    return np.concatenate([np.stack([line[:-1], line[1:]], axis=1) for line in lines])


def solid(track, level=0):
    walls = shapely.multilinestrings(shapely.linestrings(segments(track, level)))
    shapely.prepare(walls)
    return walls


def unit(angles):
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def on_body(poses, ahead_m, left_m):
    """Where a point that is fixed to each body lies on the track."""
    ahead_m, left_m = np.asarray(ahead_m)[..., None], np.asarray(left_m)[..., None]
    return poses[..., :2] + ahead_m * unit(poses[..., 2]) + left_m * unit(poses[..., 2] + np.pi / 2)


def rays_of(poses, angles_deg, x_m=0.0, y_m=0.0):
    """The origin and direction of each ray of each car, both (cars, rays, 2)."""
    directions = unit(poses[:, 2:] + np.radians(angles_deg))
    return np.broadcast_to(on_body(poses, x_m, y_m)[:, None], directions.shape), directions


def cross(a, b):
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def first_hit_m(walls, origins, directions):
    """Solve origin + t × direction = start + u × span for every wall, and keep the least t."""
    to_start, span = walls[:, 0] - origins[..., None, :], walls[:, 1] - walls[:, 0]
    with np.errstate(divide="ignore", invalid="ignore"):
        slant = cross(directions[..., None, :], span)
        t, u = cross(to_start, span) / slant, cross(to_start, directions[..., None, :]) / slant
    return np.where((t >= 0) & (u >= 0) & (u <= 1), t, np.inf).min(axis=-1)


def ray_faults(walls, origins, directions, readings_m, range_m, tolerance_m=1e-3):
    """Which rays stop in thin air, and which pass through a wall."""
    readings_m = readings_m.astype(float)
    ends = origins + readings_m[..., None] * directions
    stopped = readings_m != np.float32(range_m)
    in_air = stopped & ~shapely.dwithin(walls, shapely.points(ends), tolerance_m)
    in_air |= ~((readings_m >= 0) & (readings_m <= np.float32(range_m)))
    lines = shapely.linestrings(np.stack([origins, ends - tolerance_m * directions], axis=-2))
    through = (readings_m > tolerance_m) & shapely.intersects(walls, lines)
    for ray in zip(*np.nonzero(through), strict=True):
        through[ray] = not is_open(walls, origins[ray], ends[ray], tolerance_m)
    return in_air, through


def is_open(walls, start, end, tolerance_m):
    """Whether a way from near one point to near another keeps near their line and off the walls.

    So a ray that grazes a wall, or clips its end by less than the tolerance, may stop or go on.
    """
    corridor = shapely.buffer(shapely.LineString([start, end]), 1.1 * tolerance_m)
    parts = shapely.get_parts(walls)
    cuts = shapely.buffer(parts[shapely.intersects(corridor, parts)], tolerance_m / 100)
    rooms = shapely.get_parts(shapely.difference(corridor, shapely.union_all(cuts)))
    return shapely.dwithin(rooms[:, None], shapely.points([start, end]), tolerance_m).all(1).any()


def bodies(poses, length_m, width_m):
    corners = [
        on_body(poses, ahead * length_m / 2, left * width_m / 2)
        for ahead, left in ((1, 1), (-1, 1), (-1, -1), (1, -1))
    ]
    return shapely.polygons(np.stack(corners, axis=-2))


def turn_between(before, after):
    return (after[..., 2] - before[..., 2] + np.pi) % (2 * np.pi) - np.pi


def sweep_touches(walls, before, after, length_m, width_m, parts=200):
    """Whether each rectangle meets a wall as it slides and turns evenly between two poses."""
    change = np.column_stack([after[:, :2] - before[:, :2], turn_between(before, after)])
    poses = before + np.linspace(0, 1, parts + 1)[:, None, None] * change
    return shapely.intersects(walls, bodies(poses, length_m, width_m)).any(axis=0)

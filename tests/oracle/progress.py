"""Progress as the distance to the nearest point of the route, and lap times from it."""

import numpy as np
import shapely


def progress_m(track, points):
    """Along a driven path, on a track whose parts keep apart."""
    line = shapely.LineString(track.route.path)
    along_m = shapely.line_locate_point(line, shapely.points(points))
    if track.closed:
        along_m = np.unwrap(along_m, period=line.length)
    return along_m - along_m[0]


def lap_times_s(times_s, distances_m, length_m):
    """From a distance that only rises."""
    lines_m = np.arange(0, distances_m[-1], length_m)
    return np.diff(np.interp(lines_m, distances_m, times_s))

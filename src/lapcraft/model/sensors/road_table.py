"""The road's middle, direction, curvature and width at even *stations*, as a gauge's table."""

import numpy as np

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import Array, Lanes, clamp, gather, rounded, to_int
from lapcraft.model.tracks.geometry import cross_sections, wrap
from lapcraft.model.tracks.track import Floats, Route

LAP, CLOSED, STATIONS_PER_M, LAST_SPAN, RANGE, STATIONS = range(6)
"""The head of the table. A *span* leads from one station to the next."""
X, Y, ALONG_X, ALONG_Y, CURVATURE, WIDTH, STATION_SIZE = range(7)
"""The numbers of a station."""
_RUN_OFF = 2
"""The stations beyond each end. A span of straight road there can be extended to any distance."""
_STATIONS_TO_A_WIDTH = 8
_FEWEST_SPANS, _MOST_SPANS = 64, 200_000


def road_table(route: Route, origin: tuple[float, float], range_m: float = 0.0) -> Floats:
    """`range_m` is for a gauge that searches the road."""
    wanted = route.length_m / route.median_width_m * _STATIONS_TO_A_WIDTH
    spans = int(np.clip(wanted, _FEWEST_SPANS, _MOST_SPANS))
    spacing_m = route.length_m / spans
    at_m = np.arange(-_RUN_OFF, spans + _RUN_OFF + 1, dtype=float) * spacing_m
    middles, ahead, half_m = cross_sections(route, at_m)
    before, after = (cross_sections(route, at_m + by * spacing_m)[1] for by in (-1, 1))
    turns = wrap(np.arctan2(*after.T[::-1]) - np.arctan2(*before.T[::-1]))
    stations = np.column_stack([middles - origin, ahead, turns / (2 * spacing_m), 2 * half_m])
    head = route.length_m, route.closed, 1 / spacing_m, len(at_m) - 2, range_m
    return np.concatenate([head, stations.ravel()])


@inlined
def span_at(table: Array, along_m: Lanes) -> tuple[Lanes, Lanes]:
    """Where the station before a place is in the table, and the share of the way to the next."""
    along_m -= rounded(along_m / table[LAP] - 0.5) * table[LAP] * table[CLOSED]
    at = along_m * table[STATIONS_PER_M] + _RUN_OFF
    before = clamp(rounded(at - 0.5), 0.0, table[LAST_SPAN])
    return to_int(before) * STATION_SIZE + STATIONS, at - before


@inlined
def between(table: Array, place: Lanes, share: Lanes) -> Lanes:
    """One of a station's numbers, blended with the next station's."""
    first = gather(table, place)
    return first + share * (gather(table, place + STATION_SIZE) - first)

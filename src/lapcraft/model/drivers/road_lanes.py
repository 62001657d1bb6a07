"""Lanes: the lines between the racing line, which is lane 0, and the edge lines, which are ±1.

Left is positive. A lane is a blend of two lines that are clear of the walls, and so is clear too.
Only a creeping car goes beyond ±1, where it has seen room. Two cars in lanes of opposite signs are
apart wherever the racing line goes.
"""

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import Array, Lanes, gather, minimum, to_int, where
from lapcraft.model.drivers import plan_table as layout


@inlined
def _edge(table: Array, station: Lanes, lane: Lanes) -> Lanes:
    """Where the numbers of the edge line on a lane's side begin."""
    return station + to_int(
        where(lane < 0.0, layout.RIGHT_EDGE, layout.LEFT_EDGE) + table[layout.EDGES]
    )


@inlined
def edges_at(table: Array, station: Lanes) -> tuple[Lanes, Lanes]:
    """How far the left and the right edge lines are from the racing line."""
    edges = station + int(table[layout.EDGES])
    return gather(table, edges + layout.LEFT_EDGE), gather(table, edges + layout.RIGHT_EDGE)


@inlined
def offset_of(lane: Lanes, edges_m: tuple[Lanes, Lanes]) -> Lanes:
    return lane * where(lane < 0.0, edges_m[1], edges_m[0])


@inlined
def lane_of(left_m: Lanes, edges_m: tuple[Lanes, Lanes], blur_m: Lanes) -> Lanes:
    """The lane that a place is in. Where the edge line is within the blur, it is nearer to 0."""
    away_m = where(left_m < 0.0, edges_m[1], edges_m[0])
    return left_m * away_m / (away_m * away_m + blur_m * blur_m)


@inlined
def edge_beside(table: Array, station: Lanes, lane: Lanes) -> tuple[Lanes, Lanes]:
    """How far the edge line on a lane's side is, and how much further for each metre onwards."""
    edge = _edge(table, station, lane)
    away_m = gather(table, edge)
    return away_m, (gather(table, edge + layout.STATION_SIZE) - away_m) / table[layout.SPACING]


@inlined
def curvature_in(table: Array, station: Lanes, lane: Lanes, racing: Lanes) -> Lanes:
    """`racing` is that of the racing line there."""
    at_edge = gather(table, _edge(table, station, lane) + layout.EDGE_CURVATURE)
    return racing + abs(lane) * (at_edge - racing)


@inlined
def speed_squared_in(table: Array, station: Lanes, lane: Lanes, racing: Lanes) -> Lanes:
    """Curvatures blend, and grip limits curvature × speed², so the reciprocals are blended."""
    at_edge = gather(table, _edge(table, station, lane) + layout.EDGE_SPEED_SQUARED)
    return racing / (1.0 + minimum(abs(lane), 1.0) * (racing / at_edge - 1.0))

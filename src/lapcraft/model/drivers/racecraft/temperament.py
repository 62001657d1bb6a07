"""What the dials do by themselves: mistakes at corners, and catching up with a named car."""

from lapcraft.compiler.jit import inlined, routine
from lapcraft.compiler.lanes import (
    Array,
    Lanes,
    clamp,
    gather,
    load,
    maximum,
    minimum,
    rounded,
    to_float,
    to_int,
    update,
    where,
)
from lapcraft.compiler.maths import scramble, sin_cos
from lapcraft.model.cars.body import LENGTH
from lapcraft.model.drivers import ace_rows as rows
from lapcraft.model.drivers import plan_table as layout
from lapcraft.model.drivers.ace_rows import dial
from lapcraft.model.drivers.dials import CATCH_UP, MISTAKES, PACE
from lapcraft.model.drivers.kind import DecisionInputs
from lapcraft.model.drivers.plan_table import PlanPosition, station_at
from lapcraft.model.sensors.nearby import HAS_NAMED, TO_NAMED_M

LATE_BRAKE, WIDE_LINE = 1.0, 2.0
_GRID_LENGTHS, _STATION_S, _MOST_STATION_S = 1.6, 1.2, 12.0
"""A car that began one place of a grid from the named car aims to be this long from it."""
_WANDER_S, _WANDER_RAD = 1.5, 0.3
"""A station swings by this much, and by this angle at each corner, so that neighbours swap."""
_FULL_EFFECT_S = 4.0
"""At full `catch_up`, its pace changes by all of itself for so long a gap from its station."""
_SLOWEST, _EASING_PER_BEAT = 0.4, 0.04


@inlined
def see_corner(given: DecisionInputs, place: PlanPosition, due: Lanes) -> Lanes:
    """The stations to the next apex, negative for a right turn. A new one may draw a mistake."""
    memory = given.memory
    to_apex = gather(given.table, place.station + int(given.table[layout.EDGES]) + layout.TO_APEX)
    last = load(memory, rows.TO_APEX)
    new = due & ((abs(to_apex) > abs(last) + 4.0) | (to_apex * last < 0.0))
    corners = load(memory, rows.CORNERS) + 1.0
    drawn = scramble(load(given.cars.noise_key) ^ scramble(to_int(corners)))
    errs = to_float(drawn & 0xFFFF) < 65536.0 * dial(given, MISTAKES)
    mistake = where(errs, where(((drawn >> 16) & 1) == 0, LATE_BRAKE, WIDE_LINE), 0.0)
    update(new, corners, memory, rows.CORNERS)
    update(new, mistake, memory, rows.MISTAKE)
    update(new, 0.0, memory, rows.DEFENCE)
    update(due, to_apex, memory, rows.TO_APEX)
    return to_apex


@inlined
def _planned_s(table: Array, along_m: Lanes) -> Lanes:
    """The plan's time to a place, which on a circuit may be laps away."""
    at = along_m / table[layout.SPACING]
    laps = rounded(at / table[layout.COUNT] - 0.5) * table[layout.CLOSED]
    station = station_at(table, rounded(at - laps * table[layout.COUNT]))
    seconds = gather(table, station + int(table[layout.EDGES]) + layout.PLANNED_S)
    total_s: Lanes = seconds + laps * table[layout.LAP_S]
    return total_s


@routine
def catch_up(given: DecisionInputs, along_m: Lanes, due: Lanes) -> None:
    """Set `EASED`, the share that is added to the pace.

    Each car has a station of its own, from where it began, so that the field does not bunch.
    """
    table, memory, pace = given.table, given.memory, dial(given, PACE)
    seen, known = load(given.rivals, HAS_NAMED) > 0.0, load(memory, rows.NAMED_KNOWN) > 0.0
    ahead_m, lap_m = load(given.rivals, TO_NAMED_M), table[layout.ROUTE_M]
    laps = rounded((load(memory, rows.NAMED_AHEAD_M) - ahead_m) / lap_m) * table[layout.CLOSED]
    ahead_m += laps * lap_m
    station_s = -ahead_m * (_STATION_S / _GRID_LENGTHS) / load(given.parameters, LENGTH)
    station_s = clamp(station_s, -_MOST_STATION_S, _MOST_STATION_S)
    update(due & seen & ~known, station_s, memory, rows.STATION_S)
    update(due & seen, 1.0, memory, rows.NAMED_KNOWN)
    update(due & seen, ahead_m, memory, rows.NAMED_AHEAD_M)

    eased = load(memory, rows.EASED)
    on_plan_m = ahead_m * (table[layout.COUNT] * table[layout.SPACING] / lap_m)
    lead_s = _planned_s(table, along_m) - _planned_s(table, along_m + on_plan_m)
    station_s = load(memory, rows.STATION_S)
    wander, _ = sin_cos(_WANDER_RAD * load(memory, rows.CORNERS) + 2.0 * station_s)
    early_s = lead_s / (pace * (1.0 + eased)) - station_s - _WANDER_S * wander
    wanted = where(seen, -dial(given, CATCH_UP) * early_s / _FULL_EFFECT_S, 0.0)
    most = _EASING_PER_BEAT * given.period_s / table[layout.BEAT]
    eased += clamp(maximum(wanted, _SLOWEST - 1.0) - eased, -most, most)
    update(due, minimum(eased, 1.0 / pace - 1.0), memory, rows.EASED)

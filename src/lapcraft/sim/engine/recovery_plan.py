"""Recovery by a driver's own plan, whose line and room serve alike in a race and in a game.

While all is well it reads only the place that the driver found at its last decision. Where the
road's edges are open, a car that is beyond them or facing backwards is left to `rejoin`, and backs
away only if something stops it.

A game may have no walls where its track has them, and no reverse gear where its fitted car has one.
So there `rejoin` also has any car that is beyond an edge, or that has failed to back away.
"""

from lapcraft.compiler.jit import inlined, routine
from lapcraft.compiler.lanes import (
    Array,
    Lanes,
    Record,
    bits,
    clamp,
    every,
    gather,
    load,
    maximum,
    minimum,
    rounded,
    update,
    where,
)
from lapcraft.compiler.maths import angle_of
from lapcraft.compiler.stages import Stage
from lapcraft.model.cars.body import LENGTH, REVERSE_SPEED, WIDTH
from lapcraft.model.drivers import plan_table as layout
from lapcraft.model.drivers.ace_rows import GIVING_WAY, STOPPED_S
from lapcraft.model.drivers.kind import DecisionInputs
from lapcraft.model.drivers.plan_table import PlanPosition, locate, remember, station_at
from lapcraft.sim.engine.course import Course
from lapcraft.sim.engine.recovery import (
    AIM_LENGTHS,
    AWAY_LENGTHS,
    BACKWARDS,
    DRIVE_ON_LENGTHS,
    MOST_TRIES,
    Aim,
    Headway,
    beat_and_cruise,
    hand_back,
    has_rested,
    manoeuvre,
    nears_the_edge,
    watch,
)
from lapcraft.sim.engine.rejoin import rejoin, room_left_m
from lapcraft.sim.engine.setup import Setup
from lapcraft.sim.engine.state import Block

JUMP_LENGTHS = 4.0
"""A car whose place falls back this far has begun a lap, or has been put somewhere else."""
PASS_LENGTHS = 3.0
"""A try to one side goes this far, or the driver would head back for what it cannot see."""
_ASTRAY_COSINE = 0.5
"""Of the angle from the line to the nose, beyond which a car has to rejoin an open road."""


@inlined
def _headway(setup: Setup, block: Block, due: Lanes, retries: Lanes) -> Headway:
    table, cars, length = setup.driver_table, block.cars, load(block.parameters, LENGTH)
    along_m = load(block.memory, layout.ALONG)
    update(due & (along_m < load(cars.mark_m) - JUMP_LENGTHS * length), -1e30, cars.mark_m)
    station = station_at(table, rounded(along_m / table[layout.SPACING]))
    facing = load(cars.seen_cosine) * gather(table, station + layout.ALONG_X)
    facing += load(cars.seen_sine) * gather(table, station + layout.ALONG_Y)
    gained_m, lap_m = along_m - load(cars.trouble_m), table[layout.COUNT] * table[layout.SPACING]
    gained_m -= rounded(gained_m / lap_m) * (lap_m * table[layout.CLOSED])
    backwards = (facing < BACKWARDS) & (load(block.memory, layout.JOINED) > 0.0)
    return Headway(along_m, backwards, (gained_m > AWAY_LENGTHS * length) | retries)


@inlined
def _aim_at_room(setup: Setup, block: Block, place: PlanPosition) -> Aim:
    """The first try aims at the middle of the room ahead, and later ones to each side in turn."""
    table, cars, length = setup.driver_table, block.cars, load(block.parameters, LENGTH)
    ahead = station_at(
        table, rounded((place.along_m + AIM_LENGTHS * length) / table[layout.SPACING])
    )
    left_m, right_m = gather(table, ahead + layout.LEFT), gather(table, ahead + layout.RIGHT)
    spare_m = maximum(0.5 * (left_m + right_m) - load(block.parameters, WIDTH), 0.0)
    tries = load(cars.tries)
    side = where((tries == 2) | (tries == 5), 0.8, where((tries == 3) | (tries == 6), -0.8, 0.0))
    aside_m = 0.5 * (left_m - right_m) + side * spare_m
    dx = gather(table, ahead + layout.X) - aside_m * gather(table, ahead + layout.ALONG_Y)
    dy = gather(table, ahead + layout.Y) + aside_m * gather(table, ahead + layout.ALONG_X)
    dx, dy = dx - load(cars.seen_x_m), dy - load(cars.seen_y_m)
    cosine, sine = load(cars.seen_cosine), load(cars.seen_sine)
    left_m = gather(table, place.station + layout.LEFT) - place.left_m
    right_m = gather(table, place.station + layout.RIGHT) + place.left_m
    at_edge = nears_the_edge(setup, block, place.cosine, place.sine, left_m, right_m)
    return Aim(
        angle_of(dx * cosine + dy * sine, dy * cosine - dx * sine),
        at_edge & (every(table[layout.OPEN_EDGES]) == 0.0) & (minimum(left_m, right_m) > 0.0),
        where(side == 0.0, DRIVE_ON_LENGTHS, PASS_LENGTHS) * length,
        False,
    )


@inlined
def _is_astray(table: Array, station: Lanes, left_m: Lanes, cosine: Lanes) -> Lanes:
    turned = (cosine < _ASTRAY_COSINE) & (every(table[layout.OPEN_EDGES]) > 0.0)
    return (room_left_m(table, station, left_m) < 0.0) | turned


@inlined
def _may_be_astray(setup: Setup, block: Block) -> Lanes:
    """By the station of its last decision, which is quicker than finding its place again."""
    table, cars = setup.driver_table, block.cars
    station = station_at(table, rounded(load(block.memory, layout.ALONG) / table[layout.SPACING]))
    along_x = gather(table, station + layout.ALONG_X)
    along_y = gather(table, station + layout.ALONG_Y)
    left_m = (load(cars.seen_y_m) - gather(table, station + layout.Y)) * along_x
    left_m -= (load(cars.seen_x_m) - gather(table, station + layout.X)) * along_y
    cosine = load(cars.seen_cosine) * along_x + load(cars.seen_sine) * along_y
    return _is_astray(table, station, left_m, cosine) | (load(cars.rejoining) > 0.0)


@routine
def _rejoin_on_plan(setup: Setup, block: Block, given: DecisionInputs, free: Lanes) -> Lanes:
    """Drive those of the `free` cars that need it, and return which they are."""
    cars = block.cars
    place, gap_m = locate(given, free)
    astray = _is_astray(setup.driver_table, place.station, place.left_m, place.cosine)
    update(free & astray & (load(cars.rejoining) == 0.0), 0.0, cars.turning)
    update(free & astray, 1.0, cars.rejoining)
    active = free & (load(cars.rejoining) > 0.0)
    if bits(active):
        remember(given, place, gap_m, active)
        rejoin(setup, block, place, active)
        # Only standing still counts as trouble for these.
        update(active, 0.0, cars.waited_s)
        update(active, load(block.memory, layout.ALONG), cars.mark_m)
    return active


@routine
def _manoeuvre_on_plan(setup: Setup, block: Block, given: DecisionInputs, active: Lanes) -> None:
    """A car keeps still while others go by. Its driver keeps its memory."""
    place, gap_m = locate(given, active)
    remember(given, place, gap_m, active)
    aim = _aim_at_room(setup, block, place)
    waits = active & (load(block.memory, GIVING_WAY) > 0.0)
    manoeuvre(setup, block, active & ~waits, aim, len(block.memory))
    _, cruise = beat_and_cruise(setup, block)
    update(waits, clamp(-3.0 * load(block.cars.speed_mps) / cruise, -1.0, 1.0), block.cars.pedal)


@inlined
def _recover(setup: Setup, block: Block, due: Lanes, retries: Lanes, rejoins: bool) -> Lanes:
    """Cars that `retries` marks have their tries counted afresh."""
    queueing = due & (load(block.memory, STOPPED_S) > 0.0) & (load(block.cars.leg) == 0.0)
    update(queueing, 0.0, block.cars.still_s)
    update(queueing, 0.0, block.cars.waited_s)
    update(queueing, load(block.memory, layout.ALONG), block.cars.mark_m)
    given = DecisionInputs(
        setup.driver_shape,
        setup.driver_table,
        block.parameters,
        setup.driver_row,
        block.readings,
        block.signals,
        block.memory,
        block.rivals,
        block.cars,
        due,
        setup.decision_steps * setup.step_s,
    )
    rejoining = due & ~due
    if rejoins:
        free = due & (load(block.cars.leg) == 0.0) & _may_be_astray(setup, block)
        if bits(free):
            rejoining = _rejoin_on_plan(setup, block, given, free)
    headway = _headway(setup, block, due, retries)
    headway = Headway(headway.progress_m, headway.backwards & ~rejoining, headway.afresh)
    begins, active = watch(setup, block, due, headway)
    if bits(active):
        # A car may have rebounded, so its mark is nearer to where the trouble is.
        reached_m = maximum(headway.progress_m, load(block.cars.mark_m))
        update(begins & (load(block.cars.tries) == 1), reached_m, block.cars.trouble_m)
        _manoeuvre_on_plan(setup, block, given, active)
    return due & ~active & ~rejoining


@Stage
def recover_by_plan(
    course: Course, setup: Setup, block: Block, scratch: Record, due: Lanes
) -> Lanes:
    """Drive the `due` cars that need it, and return the others, which are left to their driver."""
    rejoins = setup.driver_table[layout.OPEN_EDGES] > 0.0
    return _recover(setup, block, due, has_rested(setup, block), rejoins)


@inlined
def recover_in_game(setup: Setup, block: Block, due: Lanes) -> Lanes:
    """Set the controls of a car that is stuck or has spun. Gives whether its driver is to drive.

    No rule of a game will take the car away, so this never gives up.
    """
    cars, parameters = block.cars, block.parameters
    unmoved = (load(cars.leg) < 0.0) & (load(cars.leg_m) < 0.1 * load(parameters, LENGTH))
    drives = _recover(setup, block, due, load(cars.tries) >= MOST_TRIES, True)
    forwards_only = (load(cars.leg) > 0.0) & (unmoved | (load(parameters, REVERSE_SPEED) == 0.0))
    hand_back(block, forwards_only, len(block.memory))
    update(forwards_only, 1.0, cars.rejoining)
    return drives

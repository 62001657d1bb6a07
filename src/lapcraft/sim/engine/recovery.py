"""Recovery: taking the controls of a car that is stuck or facing backwards.

It drives *legs*, backwards and forwards in turn, and in each it turns the nose towards an aim. A
leg ends at the edge of the road, or when the car is blocked. So one mechanism backs away from a
wall and makes a turn of three points, or of as many as it takes.

It knows nothing of the road itself. At each decision a caller tells `watch` the car's `Headway`,
and if the car needs help, tells `manoeuvre` its `Aim`. A race finds those from its route
(`recovery_route`), and an exported driver from its rays and speeds (`recovery_rays`). A driver
that has a plan finds them from that, in both (`recovery_plan`).
"""

from typing import NamedTuple

from lapcraft.compiler.jit import inlined, routine
from lapcraft.compiler.lanes import (
    Lanes,
    clamp,
    load,
    maximum,
    minimum,
    sqrt,
    to_float,
    update,
    where,
)
from lapcraft.model.cars.body import BRAKE, DRIVE, LENGTH, REVERSE_SPEED, TOP_SPEED, WIDTH
from lapcraft.model.drivers.kind import ACCELERATING, BRAKING, REVERSING
from lapcraft.sim.engine.setup import Setup
from lapcraft.sim.engine.state import Block

MOST_TRIES = 6
"""After this many it gives up, until it is told to count them afresh."""

# Times are in beats: about how long the car takes to move half its length from rest.
LEAST_BEAT_S, MOST_BEAT_S = 0.5, 5.0
STILL_BEATS, NO_GAIN_BEATS = 1.2, 6.0
"""A car is stuck after this long at rest, or without gaining its length."""
BLOCKED_BEATS, LEG_BEATS, TRY_BEATS = 0.7, 6.0, 30.0
"""A leg ends after this long at rest, or in all; and a whole try."""
EDGE_BEATS = 0.4
"""How long before the edge of the road a leg ends."""
CRUISE = 0.8
"""The speed of a manoeuvre, in car lengths to a beat."""
CRAWL = 0.15
"""Below this share of `CRUISE` a car counts as at rest."""
ALIGNED_RAD = 0.25
"""A car faces its aim if it is within this angle of it."""
BACK_LENGTHS = 0.7
"""The least that a first try backs away. Each later one backs half as far again."""

# The rest are for callers that know where the road goes.
BACKWARDS = -0.2
"""The cosine of the angle to the road beyond which a car faces the wrong way."""
AIM_LENGTHS = 2.0
"""How far along the road a car aims."""
DRIVE_ON_LENGTHS = 1.0
AWAY_LENGTHS = 2.0
"""A car has got away once it is this much further than it was before its first try."""
REST_S = 30.0
"""A car that was given up on, and that no rule has stopped, is tried again after this long."""


class Headway(NamedTuple):
    """How the cars are getting on."""

    progress_m: Lanes
    """Along the way that they should go, measured as `mark_m` is."""
    backwards: Lanes
    """Whether they face the wrong way."""
    afresh: Lanes
    """Whether their tries are to be counted from 0 again, as when they have got away."""


class Aim(NamedTuple):
    """Where the cars that are being recovered should go."""

    off_rad: Lanes
    """From the nose, with left positive."""
    at_edge: Lanes
    """Whether the end of the car that leads will be off the road in `EDGE_BEATS`."""
    drive_on_m: Lanes
    """A car that faces its aim goes back to its driver once a forward leg is this long."""
    guessed: bool
    """The aim may be out of reach, so such a car also goes back if it can get no further."""


@inlined
def beat_and_cruise(setup: Setup, block: Block) -> tuple[Lanes, Lanes]:
    """A beat in seconds, and the speed of a manoeuvre in metres a second."""
    parameters, length = block.parameters, load(block.parameters, LENGTH)
    push = minimum(load(parameters, DRIVE), load(parameters, BRAKE))
    push = maximum(minimum(push, setup.handling.grip_mps2), 1e-6)
    beat_s = clamp(sqrt(length / push), LEAST_BEAT_S, MOST_BEAT_S)
    return beat_s, minimum(CRUISE * length / beat_s, load(parameters, TOP_SPEED))


@inlined
def has_rested(setup: Setup, block: Block) -> Lanes:
    """Whether a car that was given up on is to be tried again."""
    beat_s, _ = beat_and_cruise(setup, block)
    since_s = load(block.cars.try_s) + setup.decision_steps * setup.step_s
    return (load(block.cars.tries) >= MOST_TRIES) & (since_s > REST_S + TRY_BEATS * beat_s)


@inlined
def nears_the_edge(
    setup: Setup, block: Block, cosine: Lanes, sine: Lanes, left_m: Lanes, right_m: Lanes
) -> Lanes:
    """`Aim.at_edge`, from the nose's angle to the road, and the room beside the car's centre."""
    cars, parameters = block.cars, block.parameters
    beat_s, _ = beat_and_cruise(setup, block)
    across = sine * load(cars.leg)
    ahead_m = 0.5 * load(parameters, LENGTH) + EDGE_BEATS * beat_s * abs(load(cars.speed_mps))
    reach_m = abs(across) * ahead_m + 0.5 * abs(cosine) * load(parameters, WIDTH)
    return (reach_m > where(across > 0.0, left_m, right_m)) & (abs(across) > 0.3)


@inlined
def _in_trouble(setup: Setup, block: Block, watched: Lanes, headway: Headway) -> Lanes:
    """Whether the car is at rest, getting nowhere, losing ground or facing the wrong way.

    A driver that says what it is doing is left longer, since it may be waiting or backing.
    """
    cars, parameters, progress_m = block.cars, block.parameters, headway.progress_m
    length, pace = load(parameters, LENGTH), load(parameters, setup.pace_row)
    beat_s, cruise = beat_and_cruise(setup, block)
    paced_s = setup.decision_steps * setup.step_s * pace
    speed, sideways = load(cars.speed_mps), load(cars.sideways_mps)
    still = sqrt(speed * speed + sideways * sideways) < CRAWL * cruise * pace
    still_s = where(still, load(cars.still_s) + paced_s, 0.0)
    gained = progress_m > load(cars.mark_m) + length
    waited_s = where(gained, 0.0, load(cars.waited_s) + paced_s)
    update(watched, still_s, cars.still_s)
    update(watched, waited_s, cars.waited_s)
    update((watched & gained) | (abs(load(cars.leg)) > 0.0), progress_m, cars.mark_m)

    silent = load(cars.state) == 0
    stuck = silent & (
        (still_s > STILL_BEATS * beat_s) | (progress_m < load(cars.mark_m) - 2.0 * length)
    )
    stuck |= waited_s > where(silent, 1.0, 2.0) * NO_GAIN_BEATS * beat_s
    return watched & (stuck | (headway.backwards & ~(load(cars.state) == REVERSING)))


@inlined
def watch(setup: Setup, block: Block, due: Lanes, headway: Headway) -> tuple[Lanes, Lanes]:
    """Whether a try at recovery begins now, and whether one is under way."""
    cars = block.cars
    watched = due & (load(cars.leg) == 0.0)
    trouble = _in_trouble(setup, block, watched, headway)
    update(watched & headway.afresh, 0, cars.tries)
    hopeful = load(cars.tries) < MOST_TRIES
    update(due, load(cars.steps) + setup.decision_steps, cars.excused_step)
    update(trouble & ~hopeful, 0, cars.excused_step)

    begins = trouble & hopeful
    update(due, load(cars.try_s) + setup.decision_steps * setup.step_s, cars.try_s)
    update(begins, load(cars.tries) + 1, cars.tries)
    update(begins, where(load(block.parameters, REVERSE_SPEED) > 0.0, -1.0, 1.0), cars.leg)
    for floats in (cars.try_s, cars.leg_s, cars.leg_m, cars.still_s, cars.waited_s, cars.turning):
        update(begins, 0.0, floats)
    return begins, due & (abs(load(cars.leg)) > 0.0)


@inlined
def hand_back(block: Block, done: Lanes, kept_rows: int) -> None:
    """Leave the car to its driver, whose memory is cleared but for its first rows."""
    cars = block.cars
    for floats in (cars.leg, cars.still_s, cars.paced_steering):
        update(done, 0.0, floats)
    update(done, 0, cars.state)
    for row in range(kept_rows, len(block.memory)):
        update(done, 0.0, block.memory, row)


@routine
def manoeuvre(setup: Setup, block: Block, active: Lanes, aim: Aim, kept_rows: int) -> Lanes:
    """Drive backwards and forwards in turn, swinging the nose. Gives whether the try is over."""
    cars, parameters = block.cars, block.parameters
    length, speed, leg = load(parameters, LENGTH), load(cars.speed_mps), load(cars.leg)
    beat_s, cruise = beat_and_cruise(setup, block)
    period_s = setup.decision_steps * setup.step_s
    # With the aim behind it, a car keeps to the way round that it began.
    off = aim.off_rad
    off = where((abs(off) > 2.0) & (off * load(cars.turning) < 0.0), -off, off)
    update(active, off, cars.turning)

    leg_s = load(cars.leg_s) + period_s
    leg_m = load(cars.leg_m) + maximum(speed * leg, 0.0) * period_s
    still_s = where(speed * leg < CRAWL * cruise, load(cars.still_s) + period_s, 0.0)
    aligned = abs(off) < ALIGNED_RAD
    backed = leg_m > BACK_LENGTHS * length * (0.5 + 0.5 * to_float(load(cars.tries)))
    edge = aim.at_edge & (leg_m > 0.1 * length)
    blocked = (still_s > BLOCKED_BEATS * beat_s) & (leg_s > 2.0 * BLOCKED_BEATS * beat_s)
    over = (
        blocked
        | (edge & ~aligned)
        | ((leg < 0.0) & aligned & backed)
        | (leg_s > LEG_BEATS * beat_s)
    )
    over &= load(parameters, REVERSE_SPEED) > 0.0
    onwards = ~over & (leg_m > aim.drive_on_m)
    if aim.guessed:
        onwards |= blocked | edge
    done = active & (((leg > 0.0) & aligned & onwards) | (load(cars.try_s) > TRY_BEATS * beat_s))
    leg = where(over, -leg, leg)
    update(active, leg, cars.leg)
    update(active, where(over, 0.0, leg_s), cars.leg_s)
    update(active, where(over, 0.0, leg_m), cars.leg_m)
    update(active, where(over, 0.0, still_s), cars.still_s)

    rolling = where(abs(speed) > CRAWL * cruise, speed, leg * CRAWL * cruise)
    turns_left = setup.handling.spin_radps + setup.handling.turn_radpm * rolling > 0.0
    steering = clamp(3.0 * off - 0.5 * beat_s * load(cars.yaw_rate_radps), -1.0, 1.0)
    pedal = clamp(3.0 * (leg - speed / cruise), -1.0, 1.0)
    update(active, where(turns_left, steering, -steering), cars.steering)
    update(active, pedal, cars.pedal)
    update(active, ACCELERATING, cars.state)
    update(active & (leg < 0.0), REVERSING, cars.state)
    update(active & (speed * leg < -CRAWL * cruise), BRAKING, cars.state)
    hand_back(block, done, kept_rows)
    return done

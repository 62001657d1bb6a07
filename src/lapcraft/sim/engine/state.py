"""The state that changes: cars in blocks of sixteen, a car to a vector lane, and their runs."""

from typing import NamedTuple

import numpy as np

from lapcraft.compiler.lanes import LANES, Array
from lapcraft.compiler.memory import aligned_zeros
from lapcraft.model.sensors.nearby import rows_for
from lapcraft.model.sensors.rays import MAX_RAYS
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.engine.setup import Setup

VACANT, WAITING = -2, -1
"""Values of `ended` besides those of `Ending`: no car, and one that has yet to be placed."""
ON_ROAD, REJOINED, OFF_ROAD = range(3)
"""Values of `excursion`. The second is for the first step back on the road."""

_FLOATS = (
    "x_m",  # The body's centre, from the course's origin.
    "y_m",
    "heading_rad",  # Within ±π.
    "cosine",  # Of the heading.
    "sine",
    "speed_mps",  # The fields of `Motion`.
    "sideways_mps",
    "yaw_rate_radps",
    "wheel_angle_rad",
    "set_yaw_radps",
    "wheelspin_mps",
    "acceleration_mps2",
    "steering",  # The decision that is being held.
    "pedal",
    "old_steering",
    "old_pedal",
    "sent_steering",  # A decision that has yet to arrive.
    "sent_pedal",
    "steered",  # The totals of the changes in those two.
    "pedalled",
    "old_x_m",  # The pose before the last step.
    "old_y_m",
    "old_heading_rad",
    "old_cosine",
    "old_sine",
    "seen_x_m",  # The pose that readings are taken from.
    "seen_y_m",
    "seen_cosine",
    "seen_sine",
    "longest_ray_m",
    "clearance_m",  # No wall is nearer to the body than this.
    "gate_x_m",  # Copies from the gate behind the car and the gate ahead.
    "gate_y_m",
    "gate_along_x",
    "gate_along_y",
    "gate_reach_m2",
    "next_x_m",
    "next_y_m",
    "next_along_x",
    "next_along_y",
    "start_share",  # How far between two gates the run began.
    "lap_m",  # Progress since this lap began.
    "goal_m",  # The progress at which it ends.
    "furthest_m",  # The most progress so far.
    "milestone_m",  # The progress when the car last gained its own length.
    "odometer_m",
    "waypoint_x_m",  # Copies from the next waypoint. After the last, the radius is 0.
    "waypoint_y_m",
    "waypoint_radius_m",
    "waypoint_leg_m",
    "waypoints",  # Those passed, less the share of its first leg that the car began with.
    "paced_steering",  # Where the wheel of a car at full pace would be.
    "owed_steering",  # What pulses of a three-way control have yet to make up.
    "owed_pedal",
    "leg",  # Of a recovery: 1 forwards, −1 backwards, and 0 while the driver is in charge.
    "leg_s",  # How long and how far that leg has gone on.
    "leg_m",
    "turning",  # The angle that the car has yet to be turned through.
    "try_s",  # Since the last recovery began.
    "still_s",  # How long the car has barely moved.
    "mark_m",  # The progress, over all laps, when the car last gained its length or recovered.
    "waited_s",  # Since then.
    "trouble_m",  # The progress from which it must get away for `tries` to be counted afresh.
    "way_x",  # With no route: the way that the car has lately been going, in its own frame.
    "way_y",
    "spare_m",  # How much further the car has driven than progressed, since it left the road.
    "rejoining",  # 1 while it is being driven back onto the road.
)
_INTS = (
    "ended",
    "run",  # An index into the runs.
    "own_angles",  # 1 if it has changed an even fan, so that its rays cannot be swept.
    "noise_key",
    "steps",
    "hold_steps",  # Left until the next decision.
    "gate",
    "gates_passed",  # In this lap; backwards counts against.
    "level",
    "laps",
    "milestone_step",
    "waypoint",
    "contacts",
    "car_contacts",  # Those of them in which it touched another car,
    "last_car_contact",  # and the number of the latest such.
    "touch_step",  # When the car last touched anything.
    "clock_steps",  # The time on the obstacles' clock when the run began.
    "answers",  # Late decisions that have arrived.
    "race",  # Which race a solid car is in, and its place among that race's bodies.
    "place",
    "touched",  # What the last round of meetings with other cars did to it.
    "tries",  # Recoveries since the car last got further than before.
    "excused_step",  # Until which recovery holds off the stall and wrong-way rules.
    "state",  # What the driver says that it is doing; 0 if it does not say.
    "excursion",
    "excursions",  # The times that it has left the road,
    "off_road_steps",  # and for how long in all.
)
CARS = np.dtype(
    [(name, "f4", LANES) for name in _FLOATS] + [(name, "i4", LANES) for name in _INTS], align=True
)

OWN_LINE = -1
"""Laps are measured from wherever the car starts."""
ENTRY = np.dtype(
    [
        ("x_m", "f4"),
        ("y_m", "f4"),
        ("heading_rad", "f4"),
        ("speed_mps", "f4"),
        ("gate", "i4"),  # Near the start.
        ("values", "i4"),  # The row of `Runs.values` that the car has.
        ("noise_key", "i4"),
        ("clock_steps", "i4"),
        ("line", "i4"),  # The gate that laps are measured from, or OWN_LINE.
    ],
    align=True,
)
RESULT = np.dtype(
    [
        ("ended", "i8"),
        ("steps", "i8"),
        ("laps", "i8"),
        ("lap_began_s", "f8"),  # When the last whole lap ended.
        ("progress_m", "f8"),
        ("furthest_m", "f8"),
        ("furthest_share", "f8"),  # Of the lap that is under way.
        ("odometer_m", "f8"),
        ("waypoints", "f8"),
        ("contacts", "i8"),
        ("car_contacts", "i8"),
        ("excursions", "i8"),
        ("off_road_steps", "i8"),
        ("speed_mps", "f8"),
        ("steered", "f8"),
        ("pedalled", "f8"),
    ]
)

AIM = np.dtype([("x", "f4", LANES), ("y", "f4", LANES)], align=True)
"""The directions of one fan's rays, in the car's frame. Spare lanes repeat the last ray."""

STRIPS_AT_ONCE = 4 * LANES
_SCAN_ROWS = MAX_RAYS // LANES
TO_X, TO_Y, HALF, AXIS_X, AXIS_Y, ENTER, INSIDE, LEAVE, FAR, _SLAB_ROWS = range(10)
SCRATCH = np.dtype(
    [
        ("square", "f4", (LANES, LANES)),
        ("aim_x", "f4", (LANES, LANES)),  # Each car's rays, on the track.
        ("aim_y", "f4", (LANES, LANES)),
        ("bearings", "i4", (LANES, LANES)),
        ("corners", "i4", (STRIPS_AT_ONCE, LANES)),  # Strips of walls as a ray's origin sees them.
        ("strips", "i4", STRIPS_AT_ONCE + LANES),  # Which they are, and whose.
        ("owners", "i4", STRIPS_AT_ONCE + LANES),
        ("again", "i4", STRIPS_AT_ONCE + LANES),
        ("slabs", "f4", (2, _SLAB_ROWS, LANES)),  # Boxes as a ray's origin sees them.
        ("x_m", "f4", LANES),
        ("y_m", "f4", LANES),
        ("number", "f4", LANES),
        ("region", "i4", LANES),
        ("first", "i4", LANES),  # The first of the strips that a car's rays could meet,
        ("count", "i4", LANES),  # and their number.
        ("middle_x", "f4", LANES),  # The rest is for sweeps: the way that each car's fan faces,
        ("middle_y", "f4", LANES),
        ("walls", "f4", (4, LANES)),  # one strip as that sees it,
        ("spans", "i4", (2, LANES)),  # the beams that cross each wall,
        ("watching", "i4", _SCAN_ROWS),  # a bit for each car whose row could meet a body,
        # and each car's distances. A spare row keeps the cars in different sets of the CPU's cache.
        ("scans", "f4", (LANES, _SCAN_ROWS + 1, LANES)),
    ],
    align=True,
)
"""One thread's working space."""

TRACE_COLUMNS = (
    "x_m",
    "y_m",
    "heading_rad",
    "speed_mps",
    "steering",
    "pedal",
    "progress_m",
    "level",
    "sideways_mps",
    "contacts",
    "state",
    "answers",
)
"""A trace row is these and then the readings."""


class Runs(NamedTuple):
    """What is to be driven, and what came of it."""

    entries: Array
    """(runs,) ENTRY."""
    values: Array
    """(any, parameters) float32."""
    results: Array
    """(runs,) RESULT."""
    laps_s: Array
    """(runs, any) float64: lap times. Once a row is full, it wraps round."""
    next_run: Array
    """(1,) int64: the first run that no lane has taken."""


class Blocks(NamedTuple):
    cars: Array
    """(blocks,) CARS."""
    parameters: Array
    """(blocks, parameters, 16) float32."""
    aims: Array
    """(blocks, fans, 16) AIM."""
    readings: Array
    """(blocks, sensors, 16) float32."""
    signals: Array
    """(blocks, signals, 16) float32: the driver's inputs, its working space, and pace's."""
    queue: Array
    """(blocks, queue steps, 2, 16) float32: the latest steering and pedal, as a ring."""
    memory: Array
    """(blocks, any, 16) float32: what the driver keeps between decisions. It starts as zeros."""
    rivals: Array
    """(blocks, any, 16) float32: the nearest rivals, as `sensors.nearby` lists them, if needed."""


class Block(NamedTuple):
    """One of `Blocks`."""

    cars: Array
    parameters: Array
    aims: Array
    readings: Array
    signals: Array
    queue: Array
    memory: Array
    rivals: Array


def make_blocks(count: int, parameters: Parameters, setup: Setup) -> Blocks:
    """Vacant blocks. Their lanes hold sound numbers, since every lane is computed."""
    driver, fans = parameters.driver, len(setup.fans)
    signals = driver.driver.signal_count(driver.car) + len(setup.sensors)
    blocks = Blocks(
        cars=aligned_zeros((count,), CARS),
        parameters=aligned_zeros((count, len(parameters.defaults), LANES)),
        aims=aligned_zeros((count, fans, LANES), AIM),
        readings=aligned_zeros((count, len(setup.sensors), LANES)),
        signals=aligned_zeros((count, signals, LANES)),
        queue=aligned_zeros((count, setup.queue_steps, 2, LANES)),
        memory=aligned_zeros((count, driver.driver.MEMORY, LANES)),
        rivals=aligned_zeros((count, rows_for(setup.lookout), LANES)),
    )
    blocks.cars["ended"] = VACANT
    blocks.parameters[:] = parameters.defaults[:, None]
    return blocks


def make_scratch() -> Array:
    return aligned_zeros((1,), SCRATCH)

"""Pace: an optional stage round the driver's decision, which slows it and keeps it off the walls.

The driver's time is slowed. It is shown the speeds of a car that covers the same ground at full
pace, and its controls are turned into those that give the slow car that car's path. Slowing frees
grip, and a guard spends it on keeping clear of whatever the rays meet.

It uses only readings, the car's own speeds and a few figures of its `Handling`.
"""

from lapcraft.compiler.jit import inlined, routine
from lapcraft.compiler.lanes import (
    Lanes,
    bits,
    clamp,
    every,
    load,
    maximum,
    minimum,
    sqrt,
    store,
    update,
    where,
)
from lapcraft.compiler.maths import sin_cos
from lapcraft.compiler.stages import Stage, call
from lapcraft.model.cars.body import (
    BRAKE,
    DRIVE,
    LENGTH,
    RADIANS,
    TOP_SPEED,
    WIDTH,
    Handling,
    pulsed,
)
from lapcraft.model.drivers.kind import DecisionInputs
from lapcraft.sim.engine.controls import three_way
from lapcraft.sim.engine.sense import at_full_pace, scale_inputs
from lapcraft.sim.engine.setup import Setup

YAW_GAIN = 0.5
"""Steering is added for this share of the yaw rate that the car lacks."""
GUARD_S = 0.45
"""How far ahead the guard looks."""
GUARD_WIDTHS = 0.25
"""The gap that it keeps, in car widths."""
GUARD_PACE = 0.95
"""Above this pace it fades out, as the spare grip does, and the driver's own steering fades in."""
INTENT = 0.7
"""The guard tells left from right by an arc between the one that the car is on (0) and the one
that it is being steered onto (1)."""
CREEP, CRAWL = 0.02, 0.08
"""Shares of the top speed. A car counts as moving above the first, and does not brake on an open
road below the second."""
GOVERNOR_S = 0.25
"""The pedal is limited so that the car would reach its pace's top speed in this long."""
GOVERNOR_PEDAL = -0.3
"""The hardest that it brakes a car that is over its pace's top speed."""


@routine
def _slowed_decision(setup: Setup, given: DecisionInputs, pace: Lanes) -> tuple[Lanes, Lanes]:
    """What the driver does in slowed time. The true readings wait in the last rows of signals."""
    cars, sensors = given.cars, setup.sensors
    kept = len(given.signals) - len(sensors)
    for number in range(len(sensors)):
        reading = load(given.readings, number)
        store(reading, given.signals, kept + number)
        store(at_full_pace(sensors[number], reading, pace), given.readings, number)
    scale_inputs(setup, given.parameters, given.readings, given.signals)
    speed, sideways, yaw = load(cars.speed_mps), load(cars.sideways_mps), load(cars.yaw_rate_radps)
    store(speed / pace, cars.speed_mps)
    store(sideways / pace, cars.sideways_mps)
    store(yaw / pace, cars.yaw_rate_radps)
    steering, pedal = call(setup.stages.decide, (every(0.0), every(0.0)), given)
    store(speed, cars.speed_mps)
    store(sideways, cars.sideways_mps)
    store(yaw, cars.yaw_rate_radps)
    for number in range(len(sensors)):
        store(load(given.signals, kept + number), given.readings, number)
    return clamp(steering, -1.0, 1.0), clamp(pedal, -1.0, 1.0)


@inlined
def _full_lock_radps(handling: Handling, speed: Lanes) -> Lanes:
    """The yaw rate at full steering, if the tyres do not run out of grip."""
    turning = handling.spin_radps + handling.turn_radpm * abs(speed)
    return maximum(turning / (1.0 + handling.understeer_s2pm2 * speed * speed), 1e-6)


@inlined
def _intended_yaw(setup: Setup, given: DecisionInputs, steering: Lanes, pace: Lanes) -> Lanes:
    """The yaw rate that turns the slow car as tightly as `steering` would turn it at full pace."""
    cars, handling = given.cars, setup.handling
    most, wheel = pace * (handling.steering_per_s * given.period_s), load(cars.paced_steering)
    wheel += clamp(steering - wheel, -most, most)
    update(given.due, where(abs(wheel) < 1e-9, 0.0, wheel), cars.paced_steering)
    full_speed = load(cars.speed_mps) / pace
    yaw = wheel * _full_lock_radps(handling, full_speed)
    demand = yaw * full_speed / handling.grip_mps2
    squared = maximum(demand * demand, 1e-9)
    return pace * yaw / sqrt(sqrt(1.0 + squared * squared))


@routine
def _guard(
    setup: Setup, given: DecisionInputs, bend: Lanes, strength: Lanes
) -> tuple[Lanes, Lanes]:
    """The curvature to add to `bend` to pass clear of what the rays meet, and the room ahead.

    An arc of curvature k passes a point (x, y) at about y − k (x² + y²) / 2.
    """
    cars, parameters = given.cars, given.parameters
    length, width = load(parameters, LENGTH), load(parameters, WIDTH)
    speed = maximum(load(cars.speed_mps), 1e-3)
    gap, reach = width * (0.5 + GUARD_WIDTHS * strength), 0.5 * length + speed * GUARD_S
    slip = clamp(load(cars.sideways_mps) / speed, -1.0, 1.0)
    divide = INTENT * bend + (1 - INTENT) * load(cars.yaw_rate_radps) / speed
    from_left, from_right, room = every(0.0), every(0.0), every(1e9)
    for number in range(len(setup.fans)):
        fan = setup.fans[number]
        for ray in range(fan.count):
            distance = load(given.readings, fan.first + ray)
            sine, cosine = sin_cos(load(parameters, fan.angle_row + ray) * RADIANS)
            x = load(parameters, fan.origin_row) + distance * cosine
            y = load(parameters, fan.origin_row + 1) + distance * sine - slip * x
            hit = distance < load(parameters, setup.sensors[fan.first + ray].scale_row)
            near, square = hit & (x > -0.01 * length) & (x < reach), x * x + y * y
            aside, on_left = y - 0.5 * bend * square, y > 0.5 * divide * square
            per_m = 2.0 / maximum(square, 0.25 * reach * reach)
            from_left = maximum(from_left, where(near & on_left, (gap - aside) * per_m, 0.0))
            from_right = maximum(from_right, where(near & ~on_left, (gap + aside) * per_m, 0.0))
            in_the_way = hit & (x > 0.0) & (minimum(abs(aside), abs(y)) < 0.5 * width)
            room = minimum(room, where(in_the_way, x, 1e9))
    return strength * (from_right - from_left), room


@inlined
def _slowed_pedal(
    setup: Setup, given: DecisionInputs, pedal: Lanes, pace: Lanes, room: Lanes
) -> Lanes:
    """In slowed time every acceleration is pace² of what it was. Linear drag is only pace of it."""
    parameters, speed = given.parameters, load(given.cars.speed_mps)
    top = pace * load(parameters, TOP_SPEED)
    # A driver that would have slid through a hairpin can brake to a halt at its apex instead.
    crawling = (speed > CREEP * top) & (speed < CRAWL * top) & (load(given.cars.state) == 0)
    pedal = where(crawling & (room > load(parameters, LENGTH)), maximum(pedal, 0.0), pedal)
    power = where(pedal * speed < 0.0, load(parameters, BRAKE), load(parameters, DRIVE))
    power, drag = maximum(power, 1e-6), setup.handling.drag_per_s * speed
    governor = ((top - speed) * (1 / GOVERNOR_S) + drag) / power
    pedal = pedal * pace * pace + (1.0 - pace) * drag / power
    return minimum(pedal, maximum(governor, GOVERNOR_PEDAL))


@Stage
def decide_at_pace(setup: Setup, given: DecisionInputs) -> tuple[Lanes, Lanes]:
    """Cars at full pace get their driver's own controls, to the bit."""
    cars, parameters, handling = given.cars, given.parameters, setup.handling
    pace, speed = load(parameters, setup.pace_row), load(cars.speed_mps)
    own_steering, own_pedal = _slowed_decision(setup, given, pace)
    steering, pedal = own_steering, own_pedal
    if setup.three_way:
        steering, pedal = three_way(parameters, steering), three_way(parameters, pedal)

    yaw = _intended_yaw(setup, given, steering, pace)
    strength = minimum((1.0 - pace) / (1 - GUARD_PACE), 1.0)
    swerve, room = every(0.0), every(1e9)
    if bits(pace < 1.0):
        swerve, room = _guard(setup, given, yaw / speed, strength)
    guarded = clamp(yaw + speed * swerve, -handling.grip_mps2 / speed, handling.grip_mps2 / speed)
    guarded += YAW_GAIN * (guarded - load(cars.yaw_rate_radps))
    forwards = speed > CREEP * pace * load(parameters, TOP_SPEED)
    full_lock = _full_lock_radps(handling, speed)
    paced = where(full_lock > 1e-6, where(forwards, guarded, yaw) / full_lock, steering)
    steering += strength * (paced - steering)
    pedal = _slowed_pedal(setup, given, pedal, pace, room)

    if setup.three_way:
        steering = pulsed(steering, cars.owed_steering, given.due)
        pedal = pulsed(pedal, cars.owed_pedal, given.due)
    return where(pace < 1.0, steering, own_steering), where(pace < 1.0, pedal, own_pedal)

"""The third stage: one physics step."""

import math

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import (
    Array,
    Lanes,
    Record,
    load,
    maximum,
    rounded,
    store,
    update,
    where,
)
from lapcraft.compiler.maths import sin_cos
from lapcraft.compiler.stages import call
from lapcraft.model.cars.body import Motion
from lapcraft.sim.engine.course import Course
from lapcraft.sim.engine.setup import Setup


@inlined
def _settled(value: Lanes) -> Lanes:
    """Zero in place of a value that is dying away: denormal floats are many times slower."""
    return where(abs(value) < 1e-9, 0.0, value)


@inlined
def move(
    setup: Setup, cars: Record, parameters: Array, controls: tuple[Lanes, Lanes], driving: Lanes
) -> None:
    step_s = setup.step_s
    before = Motion(
        load(cars.speed_mps),
        load(cars.sideways_mps),
        load(cars.yaw_rate_radps),
        load(cars.wheel_angle_rad),
        load(cars.set_yaw_radps),
        load(cars.acceleration_mps2),
        load(cars.wheelspin_mps),
    )
    steering, pedal = controls
    update(driving, load(cars.steered) + abs(steering - load(cars.old_steering)), cars.steered)
    update(driving, load(cars.pedalled) + abs(pedal - load(cars.old_pedal)), cars.pedalled)
    store(steering, cars.old_steering)
    store(pedal, cars.old_pedal)
    after = call(setup.stages.move, before, parameters, before, steering, pedal, step_s)

    x, y, heading = load(cars.x_m), load(cars.y_m), load(cars.heading_rad)
    cosine, sine = load(cars.cosine), load(cars.sine)
    store(x, cars.old_x_m)
    store(y, cars.old_y_m)
    store(heading, cars.old_heading_rad)
    store(cosine, cars.old_cosine)
    store(sine, cars.old_sine)

    ahead = (before.speed_mps + after.speed_mps) * (0.5 * step_s)
    aside = (before.sideways_mps + after.sideways_mps) * (0.5 * step_s)
    update(driving, x + (ahead * cosine - aside * sine), cars.x_m)
    update(driving, y + (ahead * sine + aside * cosine), cars.y_m)
    turn = (before.yaw_rate_radps + after.yaw_rate_radps) * (0.5 * step_s)
    heading += turn
    heading -= rounded(heading * (1 / math.tau)) * math.tau
    sine, cosine = sin_cos(heading)
    update(driving, heading, cars.heading_rad)
    update(driving, cosine, cars.cosine)
    update(driving, sine, cars.sine)

    # The velocity is turned exactly into the new frame, so that spinning adds no speed.
    sine, cosine = sin_cos(turn)
    speed = after.speed_mps * cosine + after.sideways_mps * sine
    sideways = after.sideways_mps * cosine - after.speed_mps * sine
    update(driving, _settled(speed), cars.speed_mps)
    update(driving, _settled(sideways), cars.sideways_mps)
    update(driving, _settled(after.yaw_rate_radps), cars.yaw_rate_radps)
    update(driving, _settled(after.wheel_angle_rad), cars.wheel_angle_rad)
    update(driving, after.set_yaw_radps, cars.set_yaw_radps)
    update(driving, _settled(after.acceleration_mps2), cars.acceleration_mps2)
    update(driving, _settled(after.wheelspin_mps), cars.wheelspin_mps)
    update(driving, load(cars.steps) + 1, cars.steps)
    update(driving, maximum(load(cars.hold_steps) - 1, 0), cars.hold_steps)


@inlined
def move_on_track(
    course: Course,
    setup: Setup,
    cars: Record,
    parameters: Array,
    scratch: Record,
    controls: tuple[Lanes, Lanes],
    driving: Lanes,
) -> None:
    """`move`, by way of the stage for surfaces if the track has any."""
    if setup.stages.surfaces:
        stage = setup.stages.surfaces
        call(stage, None, course, setup, cars, parameters, scratch, controls, driving)
    else:
        move(setup, cars, parameters, controls, driving)

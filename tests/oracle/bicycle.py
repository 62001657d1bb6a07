"""The single-track car as differential equations in newtons, solved in very small steps.

A state is (6, cars): x, y, heading, forward speed, leftward speed and yaw rate. It holds only
while the car rolls, below its top speed: slip angles mean nothing at rest.
"""

import numpy as np

GRAVITY = 9.81


def tyre(car, rolling_mps, sliding_mps, push_n, stiffness, grip_n):
    """The force along and across a wheel."""
    demand = stiffness * sliding_mps / np.maximum(np.abs(rolling_mps), car.slip_speed_mps)
    across = -grip_n * demand / (1 + demand**4) ** 0.25
    along = np.clip(push_n, -grip_n, grip_n)
    excess = np.maximum(np.hypot(along, across) / grip_n, 1)
    return along / excess, across / excess


def tyre_forces(car, state, wheel_rad, pedal, forwards_n):
    """The forward and leftward force and the moment, while `forwards_n` shifts the weight."""
    speed, sideways, yaw_rate = state[3:]
    a, b, weight = car.front_axle_m, car.rear_axle_m, car.mass_kg * GRAVITY
    front_load = (weight * b - forwards_n * car.mass_height_m) / (a + b)
    rear_load = weight - front_load

    braking = pedal * speed < 0
    drive_mps2 = car.drive_mps2 / (1 + car.drive_fade_per_mps * np.abs(speed))
    push = car.mass_kg * pedal * np.where(braking, car.brake_mps2, drive_mps2)
    front_part = front_load * np.where(braking, 1, car.front_drive)
    rear_part = rear_load * np.where(braking, 1, car.rear_drive)
    front_push = push * front_part / (front_part + rear_part)

    steered = np.exp(1j * wheel_rad)
    at_front = (speed + 1j * (sideways + a * yaw_rate)) / steered
    along, across = tyre(
        car,
        at_front.real,
        at_front.imag,
        front_push,
        car.front_stiffness_per_rad,
        car.friction * front_load,
    )
    front = (along + 1j * across) * steered
    along, across = tyre(
        car,
        speed,
        sideways - b * yaw_rate,
        push - front_push,
        car.rear_stiffness_per_rad,
        car.friction * rear_load,
    )
    return front.real + along, front.imag + across, a * front.imag - b * across


def rates(car, state, wheel_rad, pedal):
    forwards = 0.0
    for _ in range(6):  # The force shifts the weight, which changes the force.
        forwards, left, moment = tyre_forces(car, state, wheel_rad, pedal, forwards)
    heading, speed, sideways, yaw_rate = state[2:]
    drag = car.drag_kgpm * np.hypot(speed, sideways)
    forwards -= car.mass_kg * car.rolling_mps2 * np.sign(speed)
    return np.array(
        [
            speed * np.cos(heading) - sideways * np.sin(heading),
            speed * np.sin(heading) + sideways * np.cos(heading),
            yaw_rate,
            (forwards - drag * speed) / car.mass_kg + sideways * yaw_rate,
            (left - drag * sideways) / car.mass_kg - speed * yaw_rate,
            moment / car.inertia_kgm2,
        ]
    )


def wheel_after(car, wheel_rad, steering, seconds):
    most = np.radians(car.steering_rate_degps) * seconds
    return wheel_rad + np.clip(steering * np.radians(car.lock_deg) - wheel_rad, -most, most)


def advance(car, state, wheel_rad, controls, seconds, part_s=1e-3):
    """The state and wheel angle after (cars, 2) controls are held, by the midpoint rule."""
    steering, pedal = controls.T
    for _ in range(round(seconds / part_s)):
        middle = state + part_s / 2 * rates(car, state, wheel_rad, pedal)
        halfway = wheel_after(car, wheel_rad, steering, part_s / 2)
        state = state + part_s * rates(car, middle, halfway, pedal)
        wheel_rad = wheel_after(car, wheel_rad, steering, part_s)
    return state, wheel_rad

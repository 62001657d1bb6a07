"""Scripted drives to fit to: of our own cars, and of one that a tutorial would write."""

import numpy as np

from tests.sim.engine import rigs

COLUMNS = ("time", "x", "y", "heading", "steering", "pedal")


def script(seed, steps, step_s):
    """(steps, 2): bursts of throttle, braking and coasting, and steering of every size."""
    random, controls = np.random.default_rng(seed), np.zeros((steps, 2))
    for column, choices, seconds in (
        (0, [0, 0.05, -0.05, 0.15, -0.15, 0.4, -0.4, 1, -1], (0.3, 1.2)),
        (1, [1, 1, 1, 1, 0.5, 0.5, 0, -1], (0.4, 1.6)),
    ):
        at = 0
        while at < steps:
            controls[at:, column] = random.choice(choices)
            at += round(random.uniform(*seconds) / step_s)
    return controls


def our_drive(car, seconds=60, seed=1, controls=None):
    """A row of `COLUMNS` before each step, on open ground."""
    if controls is None:
        controls = script(seed, round(seconds / car.step_s), car.step_s)
    sim, rows = rigs.simulate(rigs.field(), car, [0, 0, 0]), []
    for step, held in enumerate(controls):
        rows.append([step * car.step_s, *sim.poses[0], *held])
        sim.step(held)
    return np.array(rows)


def tutorial_drive(seconds=60, seed=1):
    """Two wheels dragged along at 60 Hz, in metres. Each row is written after its step."""
    step_s, place, heading, velocity, rows = 1 / 60, 0j, 1 + 0j, 0j, []
    for step, (steering, pedal) in enumerate(script(seed, round(seconds * 60), step_s)):
        push = heading * pedal * (20 if pedal > 0 else 14)
        velocity += (push - velocity * (0.5 + 0.012 * abs(velocity))) * step_s
        rear = place - 1.5 * heading + velocity * step_s
        front = place + 1.5 * heading + velocity * np.exp(0.26j * steering) * step_s
        heading = (front - rear) / abs(front - rear)
        if (velocity / heading).real >= 0:
            velocity += (heading * abs(velocity) - velocity) * 0.15
        else:
            velocity = -heading * min(abs(velocity), 8)
        place += velocity * step_s
        rows.append(
            [(step + 1) * step_s, place.real, place.imag, np.angle(heading), steering, pedal]
        )
    return np.array(rows)


def keys_drive(seconds=90, seed=1):
    """A sprite at 60 Hz that takes each control as a key, and has a friction and a least speed."""
    step_s, place, heading, speed, rows = 1 / 60, 0j, 0.0, 0.0, []
    controls = script(seed, round(seconds * 60), step_s)
    controls[:, 0] *= np.random.default_rng(seed).uniform(0.7, 1, len(controls)) * 1.6
    controls[np.arange(len(controls)) % 900 > 660, 1] = 0
    for step, held in enumerate(controls.clip(-1, 1)):
        rows.append([step * step_s, place.real, place.imag, heading, *held])
        turn, push = np.sign(held) * (np.abs(held) > 0.45)
        speed += push * 15 * step_s if push or abs(speed) > 1.5 else -speed
        speed = np.clip(speed - np.clip(speed, -6 * step_s, 6 * step_s), -5, 20)
        heading += turn * 0.08 * speed * step_s
        place += speed * np.exp(1j * heading) * step_s
    return np.array(rows)


def written(path, rows, names=COLUMNS, digits="%.6f"):
    np.savetxt(path, rows, digits, ",", header=",".join(names), comments="")
    return path

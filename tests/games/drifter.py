"""A drifting car in Pymunk, whose wheel lags, between walls.

It counts in feet, at 100 Hz. y is up, and the heading is in whole turns, clockwise from −x, from 0
to 1. Positive steering turns right. The controls arrive three steps late, and the track is driven
clockwise.
"""

import math
from collections import deque

import numpy as np
import pymunk

from tests.games.circuits import circuit
from tests.games.program import main

STEP_S, LATE_STEPS, WHEEL_LAG_S = 0.01, 3, 0.15
LENGTH, WIDTH, ROAD = 13.0, 6.0, 46.0
DRIVE, BRAKE, REVERSE, DRAG_PER_S = 42.0, 55.0, 14.0, 0.3
SIDEWAYS_PER_S, GRIP, GRIP_LOST_TO_THROTTLE = 3.0, 62.0, 0.25
TURN_RADPS, FULL_TURN_SPEED, SPIN_PER_S = 1.9, 35.0, 8.0
FOOT_M = 0.3048


class Drifter:
    def __init__(self, space, x, y, heading):
        self.body = pymunk.Body(1, pymunk.moment_for_box(1, (LENGTH, WIDTH)))
        self.body.position, self.body.angle = (x, y), math.pi - math.tau * heading
        self.shape = pymunk.Poly.create_box(self.body, (LENGTH, WIDTH))
        self.shape.elasticity = self.shape.friction = 0.5
        space.add(self.body, self.shape)
        self.wheel, self.queue = 0.0, deque([(0, 0)] * LATE_STEPS)
        self.look()

    def control(self, controls):
        self.queue.append([max(-1, min(each, 1)) for each in controls])
        (steering, pedal), body = self.queue.popleft(), self.body
        self.wheel += (steering - self.wheel) * STEP_S / WHEEL_LAG_S
        speed, sliding = body.velocity.rotated(-body.angle)
        power = BRAKE if pedal * speed < 0 else DRIVE if pedal > 0 else REVERSE
        grip = GRIP * (1 - GRIP_LOST_TO_THROTTLE * max(pedal, 0))
        across = -grip * math.tanh(SIDEWAYS_PER_S * sliding / grip)
        body.apply_force_at_local_point((pedal * power - DRAG_PER_S * speed, across))
        turn = -self.wheel * TURN_RADPS * max(-1, min(speed / FULL_TURN_SPEED, 1))
        body.torque = body.moment * SPIN_PER_S * (turn - body.angular_velocity)

    def look(self):
        (self.x, self.y), touched = self.body.position, set()
        self.heading = (math.pi - self.body.angle) / math.tau % 1
        self.body.each_arbiter(lambda arbiter: touched.add(type(arbiter.shapes[1])))
        self.hit, self.bumped = pymunk.Segment in touched, pymunk.Poly in touched


class DriftingGame:
    def __init__(self, seed):
        self.middle = (circuit(seed + 1000, (640, 720), ROAD) * (1, -1) + (2000, -500))[::2]
        chords = np.roll(self.middle, -1, 0) - np.roll(self.middle, 1, 0)
        lefts = chords[:, ::-1] * (-1, 1) / np.hypot(*chords.T)[:, None]
        self.space, self.time, self.cars = pymunk.Space(), 0.0, []
        for side in (1, -1):
            wall = (self.middle + side * (ROAD / 2 + 1) * lefts).tolist()
            for ends in zip(wall, wall[1:] + wall[:1], strict=True):
                segment = pymunk.Segment(self.space.static_body, *ends, 1)
                segment.elasticity = segment.friction = 0.5
                self.space.add(segment)
        heading = (math.pi - math.atan2(chords[0, 1], chords[0, 0])) / math.tau
        self.start = (*self.middle[0].tolist(), heading)
        self.stand([self.start])

    def stand(self, poses):
        for car in self.cars:
            self.space.remove(car.body, car.shape)
        self.cars = [Drifter(self.space, *pose) for pose in poses]

    def step(self, controls):
        for car, own in zip(self.cars, controls, strict=True):
            car.control(own)
        self.space.step(STEP_S)
        self.time += STEP_S
        for car in self.cars:
            car.look()

    def write_level(self, folder):
        rows = [f"{x:.2f},{y:.2f},{ROAD}" for x, y in self.middle]
        (path := folder / "level.csv").write_text("\n".join(["x,y,width", *rows, ""]))
        flags = ["--track", str(path), "--scale", str(FOOT_M), "--axes", "x,y"]
        flags += ["--car-length-m", f"{LENGTH * FOOT_M:.2f}"]
        flags += ["--car-width-m", f"{WIDTH * FOOT_M:.2f}"]
        return {"flags": flags, "middle": self.middle.tolist(), "width": ROAD}


if __name__ == "__main__":
    main(DriftingGame)

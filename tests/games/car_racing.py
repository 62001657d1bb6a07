"""Gymnasium's CarRacing: Box2D, a rear-driven car with no reverse gear, and grass with no walls.

y is up, and the heading is in radians, anticlockwise from +y. Positive steering turns right. 50 Hz.
"""

import os

import numpy as np

os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"

from gymnasium.envs.box2d import car_racing
from gymnasium.envs.box2d.car_dynamics import Car

from tests.games.program import main

SETTLING_STEPS = 2  # For a new car's wheels to find the road.


class Unrendered(car_racing.CarRacing):
    def _render(self, mode):
        return None


class CarRacingGame:
    def __init__(self, seed):
        self.env = Unrendered()
        self.env.reset(seed=seed)
        _, heading, x, y = self.env.track[0]
        self.start, self.time, self.cars, self.bumped = (x, y, heading), 0.0, [self], False
        self.stand([self.start])

    def stand(self, poses):
        ((x, y, heading),) = poses
        self.env.car.destroy()
        self.env.car = car = Car(self.env.world, heading, x, y)
        for wheel in car.wheels:
            wheel.position = car.hull.GetWorldPoint(wheel.position - car.hull.position)
        for _ in range(SETTLING_STEPS):
            self.env.step(np.zeros(3))
        self._look()

    def step(self, controls):
        ((steering, pedal),) = controls
        self.env.step(np.array([steering, max(pedal, 0), max(-pedal, 0)], float))
        self.time += 1 / car_racing.FPS
        self._look()

    def _look(self):
        car = self.env.car
        (self.x, self.y), self.heading = car.hull.position, car.hull.angle
        self.hit = not all(wheel.tiles for wheel in car.wheels)

    def write_level(self, folder):
        middle, width = [[x, y] for _, _, x, y in self.env.track], 2 * car_racing.TRACK_WIDTH
        rows = [f"{x:.3f},{y:.3f},{width:.3f}" for x, y in middle]
        (path := folder / "level.csv").write_text("\n".join(["x,y,width", *rows, ""]))
        flags = ["--track", str(path), "--scale", "1", "--axes", "x,y"]
        flags += ["--car-length-m", "5", "--car-width-m", "2.8"]
        return {"flags": flags, "middle": middle, "width": width}


if __name__ == "__main__":
    main(CarRacingGame)

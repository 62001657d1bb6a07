"""A game in the manner of the pygame tutorials, with four keys and a picture for a level.

It counts in pixels and frames, at 60 Hz. y is down, and the heading is in degrees, anticlockwise
from straight up. Positive steering holds the right key. The collider is a square that does not
turn, and walls and other cars bounce it back.
"""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from tests.games.circuits import circuit
from tests.games.program import main

SCREEN, ROAD = (2400, 1600), 120
TOP_SPEED, TOP_REVERSE, LEAST_SPEED = 8.0, 2.0, 0.25
ACCELERATION, BRAKING, FRICTION = 0.08, 0.12, 0.025
TURN_DEG, BOUNCE, COLLIDER = 2.2, 0.5, 24
GRASS, TARMAC = (40, 120, 50), (110, 110, 110)


@dataclass
class Sprite:
    x: float
    y: float
    heading: float
    speed: float = 0.0
    hit: bool = False
    bumped: bool = False


class PixelGame:
    def __init__(self, seed):
        half = np.array(SCREEN) / 2
        self.middle = half + circuit(seed, half - ROAD / 2, ROAD) * (1, -1)
        self.picture = Image.new("RGB", SCREEN, GRASS)
        pen, line = ImageDraw.Draw(self.picture), [tuple(point) for point in self.middle]
        pen.line([*line, line[0]], TARMAC, ROAD)
        for point in line:
            pen.circle(point, ROAD / 2 - 0.5, TARMAC)
        self.walls = np.asarray(self.picture)[..., 0] == GRASS[0]
        dx, dy = self.middle[1] - self.middle[0]
        self.start = (*self.middle[0].tolist(), math.degrees(math.atan2(-dx, -dy)) % 360)
        self.time = 0.0
        self.stand([self.start])

    def stand(self, poses):
        self.cars = [Sprite(*pose) for pose in poses]

    def step(self, controls):
        for car, (steering, pedal) in zip(self.cars, controls, strict=True):
            self._update(car, steering < -0.5, steering > 0.5, pedal > 0.5, pedal < -0.5)
        self.time += 1 / 60

    def _update(self, car, left, right, up, down):
        if up:
            car.speed += ACCELERATION
        elif down:
            car.speed -= BRAKING if car.speed > 0 else ACCELERATION
        elif abs(car.speed) < LEAST_SPEED:
            car.speed = 0.0
        car.speed -= math.copysign(min(FRICTION, abs(car.speed)), car.speed)
        car.speed = max(-TOP_REVERSE, min(car.speed, TOP_SPEED))
        if car.speed:
            car.heading = (car.heading + math.copysign(TURN_DEG, car.speed) * (left - right)) % 360
        x = car.x - car.speed * math.sin(math.radians(car.heading))
        y = car.y - car.speed * math.cos(math.radians(car.heading))
        column, row = round(x - COLLIDER / 2), round(y - COLLIDER / 2)
        car.hit = bool(self.walls[row : row + COLLIDER, column : column + COLLIDER].any())
        car.bumped = any(
            other is not car and abs(other.x - x) < COLLIDER and abs(other.y - y) < COLLIDER
            for other in self.cars
        )
        if car.hit or car.bumped:
            car.speed *= -BOUNCE
        else:
            car.x, car.y = x, y

    def write_level(self, folder):
        self.picture.save(path := folder / "level.png")
        flags = ["--track", str(path), "--scale", "0.1", "--axes", "x,-y"]
        flags += ["--start", f"{self.start[0]:.0f},{self.start[1]:.0f}"]
        flags += ["--car-length-m", "4", "--car-width-m", "2.4"]
        return {"flags": flags, "middle": self.middle.tolist(), "width": ROAD}


if __name__ == "__main__":
    main(PixelGame)

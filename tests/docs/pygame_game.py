"""The game that the game guide supposes its reader to have. It knows nothing of Lapcraft."""

from typing import ClassVar

import pygame

LEVEL = pygame.image.load("level.png")
ROAD = pygame.mask.from_threshold(LEVEL, (110, 110, 112), (60, 60, 60))
START, MIDDLE = pygame.Vector2(900, 940), pygame.Vector2(960, 720)
LOCK_DEGREES_PER_PIXEL, MOST_DEGREES = 0.9, 2.0


class Car:
    """It counts in pixels and frames. Its angle is in degrees, anticlockwise from straight up."""

    made: ClassVar = []

    def __init__(self, grid=0):
        self.x, self.y = START + (-70 * grid, 0)  # noqa: RUF005 (a vector)
        self.angle, self.speed, self.hit = -90.0, 0.0, False
        self.laps, self.hits = 0.0, 0
        self.made.append(self)

    def update(self, steering, pedal):
        self.speed += pedal * (0.03 if pedal > 0 else 0.05) - 0.004 * self.speed
        turn = pygame.math.clamp(self.speed * LOCK_DEGREES_PER_PIXEL, -MOST_DEGREES, MOST_DEGREES)
        self.angle -= steering * turn
        was = pygame.Vector2(self.x, self.y)
        now = was + pygame.Vector2(0, -self.speed).rotate(-self.angle)
        self.hit = not ROAD.get_at(now)
        if self.hit:
            self.speed, self.hits = -self.speed / 2, self.hits + 1
        else:
            self.x, self.y = now
            self.laps += ((now - MIDDLE).angle_to(was - MIDDLE) + 180) % 360 / 360 - 0.5

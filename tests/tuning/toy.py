"""A small game whose units, signs and faults are settings: `toy.py '{"turn": -360}'`.

Its levels are rounded rectangles, and its car is a kinematic bicycle with a limit on its grip.
"""

import cmath
import json
import math
import sys
import time

HALF_WIDTH_M, RADIUS_M = 6.0, 18.0
SIZES_M = ((45.0, 10.0), (20.0, 30.0))
USUAL = {
    "scale": 1.0,
    "up": 1,
    "turn": math.tau,
    "zero_deg": 0,
    "steering": 1,
    "keys": False,
    "way": 1,
    "step_s": 0.02,
    "fault": None,
    "fault_s": 0,
    "sends": {},
    "chatty": False,
    "rounds": False,
    "reach_m": 1.0,
    "reverse_mps": 5,
}


def middle_m(level):
    half_x, half_y = SIZES_M[level]
    for quarter, (x, y) in enumerate([(1, 1), (-1, 1), (-1, -1), (1, -1)]):
        for step in range(13):
            arc = RADIUS_M * cmath.exp(0.5j * math.pi * (quarter + step / 12))
            yield complex(x * half_x, y * half_y) + arc


def level_of(level, scale=1.0, up=1, **_):
    points = [[each.real / scale, up * each.imag / scale] for each in middle_m(level)]
    return {"middle": points, "width": 2 * HALF_WIDTH_M / scale, "closed": True}


class Toy:
    def __init__(self, **settings):
        vars(self).update(USUAL | settings)
        self.time, self.level = 0.0, 0
        self.reset()

    def reset(self, level=0):
        self.level, self.speed, self.wheel = level, 0.0, 0.0
        self.place = complex(0, -SIZES_M[level][1] - RADIUS_M)
        self.heading = 0.0 if self.way > 0 else math.pi

    def step(self, steering, pedal):
        if self.keys:
            steering, pedal = (math.copysign(abs(each) > 0.5, each) for each in (steering, pedal))
        self.wheel += (self.steering * steering - self.wheel) * min(12 * self.step_s, 1)
        push = pedal * (12 if pedal * self.speed < 0 else 7) - 0.2 * self.speed
        self.speed = max(self.speed + push * self.step_s, -self.reverse_mps)
        most = 14 / max(abs(self.speed), 1e-3)
        self.heading += min(max(0.16 * self.wheel * self.speed, -most), most) * self.step_s
        self.place += self.speed * self.step_s * cmath.exp(1j * self.heading)
        self.time += self.step_s

    def off_road(self):
        half_x, half_y = SIZES_M[self.level]
        beyond = max(abs(self.place.real) - half_x, 0), max(abs(self.place.imag) - half_y, 0)
        return abs(math.hypot(*beyond) - RADIUS_M) > HALF_WIDTH_M - self.reach_m

    def state(self):
        turns = (self.heading - math.radians(self.zero_deg)) / math.tau
        told = round if self.rounds else float
        return {
            "time": self.time,
            "x": told(self.place.real / self.scale),
            "y": told(self.up * self.place.imag / self.scale),
            "heading": turns * self.turn % abs(self.turn),
            "hit": self.off_road(),
        }

    def answer(self, message):
        if message.get("reset"):
            self.reset(message.get("level", 0))
        else:
            self.step(message["steering"], message["pedal"])


def main(toy):
    print(json.dumps(toy.state() | toy.sends), flush=True)
    for line in sys.stdin:
        toy.answer(json.loads(line))
        if toy.chatty:
            print('Score: 3\n{"fps": 60}\n[1, 2]')
        if toy.fault is None or toy.time < toy.fault_s:
            print(json.dumps(toy.state()), flush=True)
        elif toy.fault == "dies":
            sys.exit(3)
        elif toy.fault == "hangs":
            time.sleep(600)
        else:
            text = isinstance(toy.fault, str)
            print(toy.fault if text else json.dumps(toy.state() | toy.fault), flush=True)


if __name__ == "__main__":
    main(Toy(**json.loads(sys.argv[1])))

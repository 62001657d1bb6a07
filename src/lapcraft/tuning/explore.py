"""A first drive, with no model of the car, that shows a fit how it steers, brakes and slides.

It follows the road's middle ever faster, with jerks of the wheel and stamps on the pedals, and
begins again more slowly whenever it comes to grief.
"""

import numpy as np

from lapcraft.tuning.game_car import GameCar
from lapcraft.tuning.level import RoadMiddle
from lapcraft.tuning.probe import Probed, settle

_FIRST_GRIP, _GROWTH_PER_S, _AFTER_GRIEF = 0.5, 0.05, 0.7
"""The sideways acceleration that it dares starts at a share of the car's push from rest."""
_SMOOTHING_S = 0.1
_JERK_S, _STUCK_S, _SPUN_RAD = (0.15, 0.6), 4.0, 0.8


def _bend_speeds(middle: RoadMiddle) -> np.ndarray:
    """For a grip of 1 m/s², braking at three quarters of that."""
    span = max(1, round(2 * np.median(middle.half_m) / middle.spacing_m))
    turns = np.abs(np.angle(np.roll(middle.ahead, -span) / np.roll(middle.ahead, span)))
    squared = np.tile(2 * span * middle.spacing_m / np.maximum(turns, 1e-4), 2)
    shed = 1.5 * middle.spacing_m * np.arange(len(squared))
    reachable = np.minimum.accumulate((squared + shed)[::-1])[::-1] - shed
    return np.asarray(np.sqrt(reachable[: len(turns)].clip(0)))


def explore(
    car: GameCar,
    middle: RoadMiddle,
    length_m: float,
    probed: Probed,
    seconds: float,
    random: np.random.Generator,
) -> None:
    """Until the log has so many more seconds of clean driving, or twice that has passed."""
    speeds, grip, owed = _bend_speeds(middle), _FIRST_GRIP * probed.push_mps2, np.zeros(2)
    throttle = 1.0
    until_s, clean_s, turn_radpm = car.used_s + 2 * seconds, 0.0, probed.turn_radpm
    while car.used_s < until_s:
        settle(car)
        along_m = best_m = middle.nearest_m(car.place, car.facing)
        began_s = gained_s = jerk_s = car.used_s
        jerk = stamp = yaw_rate = 0.0
        while car.used_s < min(gained_s + _STUCK_S, until_s):
            along_m, left_m = middle.follow(car.place, along_m)
            number, speed = middle.number_at(along_m), abs(car.velocity)
            ended = not middle.closed and along_m > middle.length_m - 2 * length_m
            slip_rad = abs(np.angle(car.velocity / car.facing)) * (speed > length_m)
            if slip_rad > _SPUN_RAD:
                throttle *= _AFTER_GRIEF
            if (
                car.state.hit
                or ended
                or abs(left_m) > middle.half_m[number]
                or slip_rad > _SPUN_RAD
            ):
                grip *= 1 if ended else _AFTER_GRIEF
                break
            if along_m > best_m + length_m:
                best_m, gained_s = along_m, car.used_s
            if car.used_s > jerk_s:
                jerk_s = car.used_s + random.uniform(*_JERK_S)
                jerk = random.uniform(-1, 1) * (abs(left_m) < 0.4 * middle.half_m[number])
                stamp = random.choice([0, 1, -1], p=[0.72, 0.2, 0.08])
            aim = middle.points[middle.number_at(along_m + 1.2 * length_m + 0.45 * speed)]
            course = car.facing + (car.velocity / speed if speed > length_m else 0)
            to_aim = (aim - car.place) / course * abs(course)
            curvature = 2 * to_aim.imag / abs(to_aim) ** 2
            curvature += 0.6 * jerk * min(grip / (speed * speed + 1e-6), turn_radpm)
            yaw_rate += (car.yaw_rate - yaw_rate) * min(car.step_s / _SMOOTHING_S, 1)
            curvature += 0.3 * (curvature - yaw_rate / max(speed, length_m))
            wanted = max(speeds[number] * grip**0.5, 0.7 * length_m)
            pedal = 4 * (wanted - speed) / wanted
            pedal = stamp if stamp and 0.7 * wanted < speed < 1.1 * wanted else pedal
            steering = min(max(curvature / turn_radpm, -1), 1)
            calm = abs(car.yaw_rate) * speed < 0.2 * grip and slip_rad < 0.03
            most = 1 if probed.on_off or (calm and stamp) else throttle
            controls = np.array([steering, min(max(pedal, -most), most)])
            if probed.on_off:
                owed += controls
                controls = np.round(owed).clip(-1, 1)
                owed -= controls
            car.step(*controls.tolist())
            grip *= 1 + _GROWTH_PER_S * car.step_s
            if clean_s + car.used_s - began_s > seconds:
                return
        clean_s += max(car.used_s - began_s - 1, 0)

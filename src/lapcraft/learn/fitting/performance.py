"""What a car can do, measured on the engine."""

from typing import NamedTuple

import numpy as np

from lapcraft.learn.fitting.replay import LogReplay, figures_of
from lapcraft.model.cars.body import Body

_RUN_S = 120.0


class Performance(NamedTuple):
    top_speed_mps: float
    """After two minutes at full pedal."""
    to_half_speed_s: float
    stopping_m: float | None
    """From the top speed; None if it does not stop."""


def performance_of(car: Body) -> Performance:
    steps, figures = round(_RUN_S / car.step_s), figures_of(car)[None]

    def speeds(pedal: float, start_mps: float) -> np.ndarray:
        replay = LogReplay(car, np.tile([0.0, pedal], (1, steps + 1, 1)))
        start = np.full(1, start_mps, complex)
        places = replay.run(figures, np.zeros(1), start, np.zeros(1), steps, 1)[0]
        return np.asarray(np.diff(places[0, 0].real, prepend=0) / car.step_s)

    rising = speeds(1, 0)
    top_mps = float(rising[-round(2 / car.step_s) :].mean())
    falling = speeds(-1, top_mps)
    stopped = falling <= 1e-3 * top_mps
    return Performance(
        top_speed_mps=top_mps,
        to_half_speed_s=float(np.argmax(rising >= top_mps / 2) * car.step_s),
        stopping_m=float(falling[: stopped.argmax()].sum() * car.step_s) if stopped.any() else None,
    )

"""The engine's own `move`, with logged controls: a stretch of the log to a lane, and no track."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lapcraft.compiler.jit import kernel
from lapcraft.compiler.lanes import LANES, Array, every, load, store
from lapcraft.compiler.memory import aligned_zeros
from lapcraft.compiler.stages import slots
from lapcraft.model.cars.body import BODY_PARAMETERS, Body
from lapcraft.model.tracks.track import Floats
from lapcraft.sim.engine.move import move
from lapcraft.sim.engine.stages import moving
from lapcraft.sim.engine.state import CARS

Complexes = NDArray[np.complex128]
"""Places and velocities as x + iy."""


@slots
class _Stages(NamedTuple):
    move: int


class _Mover(NamedTuple):
    """As much of a `Setup` as `move` reads."""

    step_s: float
    stages: _Stages


@kernel("the car fitter")
def _replay(
    mover: _Mover,
    records: Array,
    parameters: Array,
    firsts: Array,
    starts: Array,
    controls: Array,
    lead: int,
    stride: int,
    poses: Array,
) -> None:
    cars, driving = records[0], every(1.0) > 0.0
    for trial in range(len(poses)):
        first = int(firsts[trial])
        share = firsts[trial] - first
        for block in range(len(controls)):
            store(0.0, cars.wheel_angle_rad)
            store(0.0, cars.set_yaw_radps)
            store(0.0, cars.wheelspin_mps)
            store(0.0, cars.acceleration_mps2)
            for step in range(-lead, stride * poses.shape[2]):
                if step <= 0:
                    store(0.0, cars.x_m)
                    store(0.0, cars.y_m)
                    store(0.0, cars.heading_rad)
                    store(1.0, cars.cosine)
                    store(0.0, cars.sine)
                    store(load(starts, trial, block, 0), cars.speed_mps)
                    store(load(starts, trial, block, 1), cars.sideways_mps)
                    store(load(starts, trial, block, 2), cars.yaw_rate_radps)
                now = first + step
                steering, pedal = load(controls, block, now, 0), load(controls, block, now, 1)
                steering += (load(controls, block, now + 1, 0) - steering) * share
                pedal += (load(controls, block, now + 1, 1) - pedal) * share
                move(mover, cars, parameters[trial], (steering, pedal), driving)  # type: ignore[arg-type]
                if step >= 0 and (step + 1) % stride == 0:
                    store(load(cars.x_m), poses, trial, block, step // stride, 0)
                    store(load(cars.y_m), poses, trial, block, step // stride, 1)
                    store(load(cars.heading_rad), poses, trial, block, step // stride, 2)


def figure_names(car: Body) -> tuple[str, ...]:
    return (*BODY_PARAMETERS, *car.PARAMETERS)


def figures_of(car: Body) -> Floats:
    return np.array([getattr(car, name) or 0.0 for name in figure_names(car)])


class LogReplay:
    """Stretches of controls, (stretches, steps, 2), for cars of one model and step to follow.

    A car is first held at its start for `lead` steps of them, so that what no log shows, such as
    the wheels' angle, is right when it is let go.
    """

    def __init__(self, car: Body, controls: Floats, lead: int = 0) -> None:
        self._mover = _Mover(float(car.step_s), _Stages(car.STEP.address("move", moving)))
        self._count, self._lead = len(controls), lead
        self._controls = _in_lanes(controls[None])[0]

    def run(
        self,
        figures: Floats,
        firsts: Floats,
        velocities: Complexes,
        yaw_rates: Floats,
        samples: int,
        stride: int,
    ) -> tuple[Complexes, Floats]:
        """Places and headings, (trials, stretches, samples), in the frame of each start.

        A trial is a row of `figures`, of `velocities` and of `yaw_rates`, and the step of the
        controls at which it is let go, which may be a fraction. Samples are `stride` steps apart.
        """
        blocks, steps = self._controls.shape[:2]
        if not self._lead <= firsts.min() <= firsts.max() < steps - samples * stride:
            raise ValueError("a replay would run past the end of its controls")
        parameters = np.repeat(figures[..., None].astype(np.float32), LANES, axis=-1)
        motion = np.broadcast_arrays(velocities.real, velocities.imag, yaw_rates)
        starts = np.broadcast_to(np.stack(motion, axis=-1), (len(figures), self._count, 3))
        poses = np.empty((len(figures), blocks, samples, 3, LANES), np.float32)
        job = np.ascontiguousarray(parameters), firsts.astype(float), _in_lanes(starts)
        cars = aligned_zeros((1,), CARS)
        _replay(self._mover, cars, *job, self._controls, self._lead, stride, poses)
        by_stretch = np.moveaxis(poses, -1, 2).reshape(len(figures), -1, samples, 3)
        x, y, heading = np.moveaxis(by_stretch[:, : self._count].astype(float), -1, 0)
        return x + 1j * y, heading


def _in_lanes(values: Floats) -> NDArray[np.float32]:
    """From (trials, stretches, ...) to (trials, blocks, ..., 16). Spare lanes repeat others."""
    blocks = -(-values.shape[1] // LANES)
    filled = values.take(np.arange(blocks * LANES), axis=1, mode="wrap")
    split = filled.reshape(len(values), blocks, LANES, *values.shape[2:])
    return np.ascontiguousarray(np.moveaxis(split, 2, -1), np.float32)

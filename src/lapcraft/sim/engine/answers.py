"""A driver on its own: readings from elsewhere in, controls out, by the engine's own decision."""

import math

import numpy as np
from numpy.typing import NDArray

from lapcraft.compiler.jit import kernel, typed
from lapcraft.compiler.lanes import LANES, Array, load, store
from lapcraft.compiler.maths import sin_cos
from lapcraft.io.errors import InputError
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.drivers.kind import DriverKind
from lapcraft.model.sensors.motion import MOTION_READINGS
from lapcraft.model.tracks.track import Track
from lapcraft.sim.engine.controls import three_way
from lapcraft.sim.engine.decide import decide_alone
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.engine.sense import derive_readings, scale_inputs
from lapcraft.sim.engine.setup import Setup, make_setup
from lapcraft.sim.engine.stages import with_driver, with_lone_tactics, with_pace
from lapcraft.sim.engine.state import CARS, Block, Blocks, make_blocks

POSE = ("x_m", "y_m", "heading_rad")
MOTION = tuple(MOTION_READINGS)
_CAR_ROWS = CARS.itemsize // (4 * LANES)


@kernel("the driver")
def _answer(
    setup: Setup,
    blocks: Blocks,
    car_words: Array,
    ranges: Array,
    given: Array,
    memories: Array,
    controls: Array,
) -> None:
    """Each row of `given` is the readings, `POSE` and `MOTION`.

    `car_words` is the cars' record as rows of integers, so that all of it can go into `memories`.
    """
    cars, parameters, readings = blocks.cars[0], blocks.parameters[0], blocks.readings[0]
    signals, memory, pose = blocks.signals[0], blocks.memory[0], len(setup.sensors)
    aims, queue = blocks.aims[0], blocks.queue[0]
    block = Block(cars, parameters, aims, readings, signals, queue, memory, blocks.rivals[0])
    for first in range(0, len(given), LANES):
        count = min(LANES, len(given) - first)
        for lane in range(count):
            row = first + lane
            if memories.shape[1]:
                for field in range(len(car_words)):
                    car_words[field, lane] = memories[row, field]
                for field in range(len(memory)):
                    memory[field, lane] = memories[row, len(car_words) + field]
            for sensor in range(pose):
                readings[sensor, lane] = given[row, sensor]
            for ray in range(len(ranges)):
                readings[ray, lane] = min(max(readings[ray, lane], 0.0), ranges[ray])
            cars.seen_x_m[lane], cars.seen_y_m[lane] = given[row, pose], given[row, pose + 1]
            cars.heading_rad[lane], cars.speed_mps[lane] = (
                given[row, pose + 2],
                given[row, pose + 3],
            )
            cars.sideways_mps[lane] = given[row, pose + 4]
            cars.yaw_rate_radps[lane] = given[row, pose + 5]
        sine, cosine = sin_cos(load(cars.heading_rad))
        store(sine, cars.seen_sine)
        store(cosine, cars.seen_cosine)
        derive_readings(setup, block)
        scale_inputs(setup, parameters, readings, signals)
        for lane in range(LANES):
            cars.hold_steps[lane] = lane >= count
        steering, pedal = decide_alone(setup, block, load(cars.hold_steps) == 0)
        if setup.three_way:
            steering, pedal = three_way(parameters, steering), three_way(parameters, pedal)
        store(steering, cars.steering)
        store(pedal, cars.pedal)
        for lane in range(count):
            row = first + lane
            controls[row, 0], controls[row, 1] = cars.steering[lane], cars.pedal[lane]
            if memories.shape[1]:
                for field in range(len(car_words)):
                    memories[row, field] = car_words[field, lane]
                for field in range(len(memory)):
                    memories[row, len(car_words) + field] = memory[field, lane]


def middle_of(kind: DriverKind, track: Track | None) -> tuple[float, float]:
    """Of where a driver goes. Places are measured from there, so that float32s can hold them."""
    places = getattr(kind, "path", ()) or (track.route.points if track else [(0, 0)])
    if track is None and isinstance(kind, Ace) and kind.plans:
        places = kind.plans[0].points
    x, y = np.mean(places, axis=0).tolist()
    return x, y


class Answerer:
    """Pace and a held speed apply; recovery, which needs the road, does not. One thread at a time.

    `names` are the readings that it takes, in SI units: the sensors that the driver uses, and then
    as much of `POSE` and `MOTION` as it needs besides.
    """

    def __init__(self, driver: Driver, track: Track | None = None) -> None:
        """`track` is for a driver that follows its route, or that has no one plan."""
        car, kind, parameters = driver.car, driver.driver, Parameters(driver)
        self._origin = x, y = middle_of(kind, track)
        try:
            setup = make_setup(parameters, driver.rules, parameters.defaults, track, (x, y))
        except ValueError as error:
            raise InputError(str(error)) from None
        setup = with_driver(setup, driver)
        setup = with_lone_tactics(setup, parameters, parameters.defaults[None])
        self._setup = with_pace(setup) if driver.pace < 1 else setup
        self._blocks = make_blocks(1, parameters, setup)
        self._car_words = self._blocks.cars.view(np.int32).reshape(_CAR_ROWS, LANES)
        self._blocks.parameters[0] = parameters.with_rays_spread()[:, None]

        sensors = [c.means for c in driver.columns.inputs] if driver.columns else car.sensor_names
        derived = {each.name for gauge in car.gauges if gauge.FROM_RAYS for each in gauge.readings}
        if derived.intersection(sensors) or driver.pace < 1:
            sensors = [name for name in car.sensor_names if name not in derived]
        needs = POSE * kind.FINDS_ITS_WAY + MOTION * (kind.FINDS_ITS_WAY or driver.pace < 1)
        self.names = tuple(
            dict.fromkeys((*sensors, *needs, *MOTION[: bool(driver.held_speed_mps)]))
        )
        self.memory_size = (_CAR_ROWS + kind.MEMORY) * bool(kind.MEMORY or driver.pace < 1)
        """0 if an answer depends on its own readings alone."""
        every = (*car.sensor_names, *POSE, *MOTION)
        self._sources = np.array([self.names.index(n) if n in self.names else 0 for n in every])
        rays = car.ray_rows(parameters.rows) if driver.has_car else []
        self._ranges = parameters.defaults[[row for _, row in rays]]
        self._finds_its_way = kind.FINDS_ITS_WAY
        self._fixed = self._setup, self._blocks, self._car_words, self._ranges
        rows = np.zeros((2, 2), np.float32)
        # Finding the arguments' types at each call would cost many times the decision itself.
        self._compiled = typed(_answer, *self._fixed, rows, rows.astype(float), rows)

    def new_memory(self, cars: int = 1) -> NDArray[np.float64]:
        return np.zeros((cars, self.memory_size))

    def answer(
        self, readings: NDArray[np.floating], memory: NDArray[np.float64] | None = None
    ) -> NDArray[np.float32]:
        """(cars, 2) steering and pedal for (cars, names) finite readings.

        `memory` is brought up to date; with none, each car answers as at the start of a run.
        A ray is kept between 0 and its range.
        """
        memory = self.new_memory(len(readings)) if memory is None else memory
        if readings.shape[1:] != (len(self.names),):
            raise ValueError(f"expected {len(self.names)} readings for each car")
        if memory.shape != (len(readings), self.memory_size):
            raise ValueError("expected a row of memory for each car")
        given = readings.take(self._sources, axis=1)
        if self._finds_its_way:
            given[:, -6:-4] -= self._origin
            given[:, -4] %= math.tau
        given = np.ascontiguousarray(given, np.float32)
        controls = np.empty((len(given), 2), np.float32)
        usual = memory.flags.carray and memory.dtype == np.float64
        (self._compiled if usual else _answer)(*self._fixed, given, memory, controls)
        return controls

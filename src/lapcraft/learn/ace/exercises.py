"""What reflexes are trained on: varied cars on generated circuits, with the walls taken away."""

from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.learn.evolution.prepared_track import PreparedTrack, make_batch
from lapcraft.model.cars.bicycle import Bicycle
from lapcraft.model.cars.body import Body
from lapcraft.model.cars.load import build_car
from lapcraft.model.drivers import plan_table, reflexes
from lapcraft.model.drivers.ace import Ace, decision_steps
from lapcraft.model.drivers.ace_rows import OVERSTEP
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.rules import Rules
from lapcraft.model.tracks.generator import generate_track
from lapcraft.model.tracks.track import Floats
from lapcraft.model.tracks.transform import rescale, widened
from lapcraft.sim.engine.group import Group
from lapcraft.sim.engine.parameters import Parameters, Values
from lapcraft.sim.engine.starts import Starts, scattered
from lapcraft.sim.engine.unwalled import sampled_runs, without_walls

PRESETS = {"bicycle": ("gt", "f1tenth", "gt", "mini", "gt"), "arcade": ("arcade", "rc", "arcade")}
_VARIED = {
    "bicycle": {
        **dict.fromkeys(("friction", "drive_mps2", "brake_mps2", "inertia_kgm2"), 1.5),
        **dict.fromkeys(("mass_height_m", "steering_rate_degps", "top_speed_mps"), 1.3),
    },
    "arcade": {
        **dict.fromkeys(("sideways_friction_per_s", "linear_friction_per_s", "grip_mps2"), 2.5),
        **dict.fromkeys(("drive_mps2", "brake_mps2", "turning_degps2", "turn_degpm"), 1.6),
    },
}
"""Every other car has these figures multiplied or divided by up to so much."""
_FIRST_TRACK_SEED = 50_000
_RUN_BEATS = 30
_WIDER = 1.08
"""A body that is so much wider must still keep clear."""
_RUNS = 6
_PEDAL_SHARE = 0.15
"""Weaving counts the pedal's travel at this share of the steering's."""


class Exercise:
    """One car on one circuit."""

    def __init__(self, model: str, number: int) -> None:
        random = np.random.default_rng(number)
        car = _varied_car(model, number, random)
        track = generate_track(_FIRST_TRACK_SEED + number, length_m=random.uniform(2000, 3200))
        scale = car.width_m / 2 * (random.uniform(0.25, 1.0) if number % 3 == 0 else 1.0)
        track = rescale(track, scale, track.name)
        wanted_m = random.uniform(3.5, 8) * car.width_m
        track = widened(track, max(wanted_m / track.width_min_m, 1.0), tip_share=1.1)
        ace = Ace(weights=(0.0,) * reflexes.WEIGHTS).prepared_for([track], car)
        rules = Rules(time_limit_s=_RUN_BEATS * 2 * car.response.beat_s, stall_s=0)
        self.parameters = Parameters(
            Driver(car=car, driver=ace, decision_steps=decision_steps(car))
        )
        highest = self.parameters.defaults.copy()
        highest[[self._row("car.delay_s"), self._row("car.position_noise_m")]] = car.step_s
        self.prepared = PreparedTrack(Group(track, self.parameters, rules, highest))
        self.group, self.car = without_walls(self.prepared.group), car
        self._stations = plan_table.stations_of(self.group.setup.driver_table).astype(float)
        if np.abs(self._stations[:, plan_table.CURVATURE]).max() > car.tightest_radpm(1e-3):
            raise InputError("The car cannot steer round this circuit.")
        self._brief = self.group.with_rules(
            rules.model_copy(update={"time_limit_s": rules.time_limit_s / 5})
        )
        self._route_m = np.array(ace.plans[0].route_m)
        self._spacing_m = float(self.group.setup.driver_table[plan_table.SPACING])
        self._speeds = np.sqrt(self._stations[:, plan_table.SPEED_SQUARED])
        self._planned_s = np.append(0, np.cumsum(self._spacing_m / np.tile(self._speeds, 8)))

    def _row(self, name: str) -> int:
        return int(self.parameters.rows[name].start)

    def _conditions(
        self, random: np.random.Generator, runs: int, flying_share: float
    ) -> tuple[Starts, Values]:
        """A share of the runs begin on the line at speed, and the others at rest or astray."""
        values, rows = np.tile(self.parameters.defaults, (runs, 1)), self.parameters.rows
        paces = np.where(random.random(runs) < 0.7, 1.0, random.uniform(0.4, 1, runs))
        values[:, self._row("pace")] = paces
        values[:, self._row("car.traction")] *= random.uniform(0.96, 1.02, runs)
        values[:, self._row("car.delay_s")] = self.car.step_s * (random.random(runs) < 0.3)
        noise_m = 0.03 * self.car.width_m * random.random(runs) ** 2
        values[:, self._row("car.position_noise_m")] = noise_m
        values[:, self._row("car.width_m")] *= _WIDER
        notes = rows["driver.speeds"].stop - rows["driver.speeds"].start
        waves = np.sin(np.arange(notes) * random.uniform(0.1, 0.6, (2, runs, 1)))
        values[:, rows["driver.speeds"]] = 0.015 * waves[0]
        values[:, rows["driver.offsets"]] = 0.04 * waves[1]

        starts = self.prepared.places.spread(runs, random, moving=False, focus=1.0)
        starts = scattered(starts, 12, random)
        flying = random.permutation(runs)[: round(runs * flying_share)]
        at = np.searchsorted(self._route_m, starts.along_m[flying]) % len(self._route_m)
        at = (at + np.argmin(self._bends_from(at), axis=1)) % len(self._route_m)
        x, y, along_x, along_y = self._stations[at, :4].T
        origin = self.group.course.origin
        starts.poses[flying] = np.c_[x + origin[0], y + origin[1], np.arctan2(along_y, along_x)]
        starts.speed_mps[flying] = 0.9 * paces[flying] * self._speeds[at]
        starts.along_m[flying] = self._route_m[at] % self.group.track.length_m
        return starts, values

    def _bends_from(self, at: np.ndarray) -> Floats:
        """The grip in use at the next stations. A flying start has no yaw, so needs a straight."""
        ahead = (at[:, None] + np.arange(60)) % len(self._speeds)
        return np.asarray(
            np.abs(self._stations[ahead, plan_table.CURVATURE]) * self._speeds[ahead] ** 2
        )

    def drive(self, weights: Floats, key: Sequence[int], *, brief: bool) -> Floats:
        """(drivers, runs) for each of: the pace over the plan's, the overstep and the weaving.

        Brief runs are many standing starts, since most of those that fail do so at once.
        """
        group, runs = (self._brief, 3 * _RUNS) if brief else (self.group, _RUNS)
        starts, own = self._conditions(np.random.default_rng(key), runs, 0 if brief else 0.75)
        values = np.tile(own, (len(weights), 1))
        values[:, self.parameters.rows["driver.weights"]] = weights.repeat(runs, axis=0)
        entries = make_batch(group, starts, len(weights), values, tuple(key)).entries
        steps = group.setup.limits.steps
        outcome, samples = sampled_runs(group, entries, values, steps, threads=1)
        seconds, length_m = steps * self.car.step_s, group.track.length_m
        route_m = (self._route_m + length_m * np.arange(8)[:, None]).ravel()
        began_m = np.tile(starts.along_m, len(weights))
        ends_s = np.interp([began_m, began_m + outcome.progress_m], route_m, self._planned_s[:-1])
        paces = values[:, self._row("pace")]
        share = (ends_s[1] - ends_s[0]) / (seconds * paces)
        flying = np.tile(starts.speed_mps > 0, len(weights))
        share = np.where(
            paces < 1, np.where(flying, 1 - np.abs(share - 0.98), share.clip(max=0.8)), share
        )
        overstep = samples[:, -1, OVERSTEP].ravel()[: len(entries)] / (2 * self.car.response.beat_s)
        weaving = (
            (outcome.steered + _PEDAL_SHARE * outcome.pedalled)
            / seconds
            * (self.car.controls == "continuous")
        )
        return np.reshape([share, overstep, weaving], (3, -1, runs))


def _varied_car(model: str, number: int, random: np.random.Generator) -> Body:
    presets = PRESETS[model]
    table = {
        "preset": presets[number % len(presets)],
        "rays": [],
        "gauges": [{"reads": "speed_mps"}],
    }
    car = build_car(table, None, "A preset")
    if number % 2:
        return car
    factors = {key: most ** random.uniform(-1, 1) for key, most in _VARIED[model].items()}
    changes = {key: getattr(car, key) * factor for key, factor in factors.items()}
    if isinstance(car, Bicycle):
        stiffer = 1.5 ** random.uniform(-1, 1)
        changes["rear_stiffness_per_rad"] = stiffer * car.rear_stiffness_per_rad
        changes["front_stiffness_per_rad"] = (
            stiffer * random.uniform(0.85, 1.12) * car.front_stiffness_per_rad
        )
        changes["front_drive"] = float(random.random() < 0.75)
    elif random.random() < 0.3:
        changes["controls"] = "three_way"
    return build_car(table | changes, None, "A varied car")


def exercises_for(model: str) -> Iterator[Exercise]:
    for number in count():
        try:
            yield Exercise(model, number)
        except InputError:  # The car does not fit.
            continue

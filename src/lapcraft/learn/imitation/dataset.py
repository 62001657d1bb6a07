"""A log in the engine's own terms: readings in SI units, and controls within −1..1."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.io.schema import parse
from lapcraft.learn.imitation.holdout import Split, split
from lapcraft.learn.imitation.mirror import car_mirror, told_mirror
from lapcraft.learn.imitation.senses import feeding_only, full_scales
from lapcraft.learn.logs.log import Log, Values
from lapcraft.learn.logs.roles import Roles
from lapcraft.learn.logs.selection import Wanted
from lapcraft.model.cars.body import Body
from lapcraft.model.drivers.columns import Column, Columns
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.sensors.rays import is_ray
from lapcraft.model.sensors.sensor import Mirror

STEERING, PEDAL = range(2)
_PRESSED, _OFTEN = 0.1, 0.02
_PLAIN_SPANS = 1e-2, 1e9
_FURTHEST_IN_SPANS = 4
_CRAWL = -0.05, 0.3
"""Shares of the log's mean speed."""
_MUCH_CRAWLING = 0.12
"""A share of the rows."""
_ROWS_TO_A_START, _BRISK_PERCENTILE = 10, 95


class Examples(NamedTuple):
    """What a model is fitted to."""

    car: Body
    readings: Values
    """(rows, inputs), in the order of the car's inputs."""
    controls: Values
    """(rows, outputs)."""
    outputs: tuple[int, ...]
    """`STEERING`, `PEDAL` or both."""
    watched: np.ndarray
    """(rows,) as in `Split`."""


@dataclass(frozen=True)
class Dataset:
    pupil: Driver
    """All of a fitted driver but its decisions. Its columns are in the order of its inputs."""
    readings: Values
    """(rows, inputs)."""
    recorded: Values
    """(rows, targets), in the log's units."""
    split: Split
    mirror: Mirror | None
    seed: int

    @property
    def columns(self) -> Columns:
        assert self.pupil.columns
        return self.pupil.columns

    def share_with_both_pedals(self) -> float:
        """Of the rows; 0 if it is too few to matter."""
        halves = [
            _meant(column, cells) > _PRESSED
            for column, cells in zip(self.columns.outputs, self.recorded.T, strict=True)
            if column.means in ("throttle", "brake")
        ]
        share = float((halves[0] & halves[1]).mean()) if len(halves) == 2 else 0.0
        return share if share >= _OFTEN else 0.0

    def examples(self) -> Examples:
        """The rows that are learnt, standing starts made from some, and their mirror images."""
        rows, watched = self.split.learnt, self.split.watched
        controls, outputs = np.zeros((len(rows), 2), np.float32), set()
        for column, cells in zip(self.columns.outputs, self.recorded[rows].T, strict=True):
            output = STEERING if column.means == "steering" else PEDAL
            controls[:, output] += _meant(column, cells) * (-1 if column.means == "brake" else 1)
            outputs.add(output)
        readings = self.readings[rows]
        names = self.pupil.car.input_names
        speed = names.index("speed_mps") if "speed_mps" in names else None
        if PEDAL in outputs and speed is not None and _seldom_crawls(readings[:, speed]):
            readings, controls = _with_standing_starts(readings, controls, speed, self.seed)
            watched = np.append(watched, watched[::_ROWS_TO_A_START])
        if self.mirror:
            partners, signs = self.mirror
            images = readings[:, partners] * signs.astype(np.float32)
            readings, watched = np.vstack([readings, images]), np.tile(watched, 2)
            controls = np.vstack([controls, controls * np.array([-1, 1], np.float32)])
        learnt = sorted(outputs)
        return Examples(self.pupil.car, readings, controls[:, learnt], tuple(learnt), watched)


def make_dataset(
    log: Log,
    roles: Roles,
    *,
    speed_mps: float | None = None,
    mirror: "bool | Wanted" = False,
    lead_rows: int = 0,
    seed: int = 1,
) -> Dataset:
    """`speed_mps` is held by a driver that only steers; by default, the one in the log's notes.

    `mirror` is true to go by the car's sensors, or else says what a mirror does to each column.
    Each row's readings are paired with the controls of `lead_rows` later.
    """
    columns = roles.columns
    if roles.notes:
        car = feeding_only(roles.notes.car, [column.means for column in columns.inputs])
        keys: dict[str, Any] = {"car": car, "rules": roles.notes.rules}
        keys |= {"decision_steps": roles.notes.decision_steps, "recovery": roles.notes.recovery}
    else:
        keys = {"car": None}
        swaps = None if isinstance(mirror, bool) else told_mirror(log, roles, roles.inputs, mirror)
        columns = Columns(inputs=_tamed(log, roles, swaps), outputs=columns.outputs)
    keys |= {"held_speed_mps": _held_speed(roles, speed_mps), "driver": {"kind": "linear"}}
    pupil = parse(Driver, keys | {"columns": columns}, "The car with only these --inputs")

    meanings = {column.means: at for at, column in enumerate(columns.inputs)}
    places = [meanings[name] for name in pupil.car.input_names]
    columns = Columns(inputs=tuple(columns.inputs[at] for at in places), outputs=columns.outputs)
    pupil, order = pupil.model_copy(update={"columns": columns}), [roles.inputs[p] for p in places]
    readings = log.values.take(order, axis=1)
    for column, cells, scale in zip(
        columns.inputs, readings.T, full_scales(pupil.car), strict=True
    ):
        if (column.scale, column.offset) != (1, 0):
            cells[:] = _meant(column, cells)
        if pupil.has_car and is_ray(column.means):
            cells[(cells < 0) | (cells > scale)] = scale  # A miss, as it is when the pupil drives.

    recorded, image = log.values.take(roles.targets, axis=1), None
    if lead_rows:
        recorded = recorded[_rows_ahead(log, lead_rows)]
    if mirror is not False:
        _check_steers_both_ways(pupil, recorded)
        image = (
            car_mirror(pupil)
            if isinstance(mirror, bool)
            else told_mirror(log, roles, order, mirror)
        )
    return Dataset(pupil, readings, recorded, split(len(readings), log.starts, seed), image, seed)


def _rows_ahead(log: Log, lead: int) -> np.ndarray:
    """Never beyond a row's own stretch."""
    count = len(log.values)
    rows, ends = np.arange(count), np.append(log.stretches[1:], count).astype(int)
    return np.asarray(np.minimum(rows + lead, ends[np.searchsorted(ends, rows, "right")] - 1))


def _seldom_crawls(speeds: Values) -> bool:
    """Otherwise the log itself shows what to do at a crawl."""
    return bool((speeds < _CRAWL[1] * speeds.mean()).mean() < _MUCH_CRAWLING)


def _with_standing_starts(
    readings: Values, controls: Values, speed: int, seed: int
) -> tuple[Values, Values]:
    """Add copies of some rows at a crawl, and press the pedal briskly in every such row.

    A log has few starts, and in them the teacher takes a moment to react. A pupil has no clock, so
    it would learn that a car at rest stays at rest.
    """
    slow, pressed = readings[::_ROWS_TO_A_START].copy(), controls[::_ROWS_TO_A_START]
    shares = np.random.default_rng(seed).uniform(*_CRAWL, len(slow))
    mean, brisk = readings[:, speed].mean(), np.percentile(controls[:, PEDAL], _BRISK_PERCENTILE)
    slow[:, speed] = shares * mean
    readings, controls = np.vstack([readings, slow]), np.vstack([controls, pressed])
    controls[readings[:, speed] < _CRAWL[1] * mean, PEDAL] = brisk
    return readings, controls


def _meant(column: Column, cells: Values) -> Values:
    return np.asarray((cells.astype(float) - column.offset) / column.scale, np.float32)


def _tamed(log: Log, roles: Roles, mirror: Mirror | None) -> tuple[Column, ...]:
    """A column that is tiny, huge or far from 0 is rescaled, or float32 sums would lose it."""
    ends = np.array(
        [(cells.min(), cells.max()) for cells in (log.values[:, c] for c in roles.inputs)], float
    )
    if mirror:  # Columns that swap must stay in the same units.
        ends = np.hstack([ends, ends[mirror[0]] * mirror[1][:, None]])
    tamed, (least, most) = [], _PLAIN_SPANS
    for column, low, high in zip(roles.columns.inputs, ends.min(1), ends.max(1), strict=True):
        span, offset = high - low, 0.0 if low <= 0 <= high else np.clip(low, -1e30, 1e30)
        plain = least <= span <= most and max(-low, high) <= _FURTHEST_IN_SPANS * span
        units = {"scale": float(np.clip(span, 1e-30, 1e30)), "offset": float(offset)}
        tamed.append(column if plain or not span else column.model_copy(update=units))
    return tuple(tamed)


def _held_speed(roles: Roles, asked_mps: float | None) -> float:
    pedals = [column.name for column in roles.columns.outputs if column.means != "steering"]
    if asked_mps is None:
        if pedals or not roles.notes:
            return 0.0
        if not roles.notes.held_speed_mps:
            raise InputError(
                "The log suggests no speed to steer at. Give --held-speed-mps, or --pedals."
            )
        return roles.notes.held_speed_mps
    if not roles.notes:
        raise InputError(
            "--held-speed-mps: the log does not say what car it is from, so no speed can be "
            "held here. Leave it out, and hold the speed in your game."
        )
    if pedals:
        raise InputError(
            f"With --held-speed-mps, there is no use in learning {' and '.join(pedals)}. "
            "Ask for one or the other."
        )
    top_mps = roles.notes.car.top_speed_mps
    if not 0 < asked_mps <= top_mps:
        raise InputError(
            f"--held-speed-mps: got {asked_mps:g}; expected metres a second, above 0 and up to "
            f"the car's {top_mps:g}."
        )
    return asked_mps


def _check_steers_both_ways(pupil: Driver, recorded: Values) -> None:
    """Steering that is never below 0 may well be straight at some other value."""
    assert pupil.columns
    first = pupil.columns.outputs[0]
    if not pupil.has_car and first.means == "steering" and recorded[:, 0].min() > 0:
        raise InputError(
            f"{first.name} is always above 0, so 0 is not straight ahead and it cannot be "
            "mirrored. Log it with 0 for straight ahead, or do without the mirror."
        )

"""A log as unbroken pieces of driving, in our units and signs, at a fixed step."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline

from lapcraft.io.errors import InputError
from lapcraft.io.schema import parse
from lapcraft.learn.fitting import clock, conventions
from lapcraft.learn.fitting.columns import PoseColumns
from lapcraft.learn.fitting.options import FitOptions
from lapcraft.learn.fitting.replay import Complexes
from lapcraft.learn.fitting.standstill import standstill_figures
from lapcraft.learn.logs.notes import Notes, read_notes
from lapcraft.model.cars.game import Game
from lapcraft.model.cars.models import AnyModel
from lapcraft.model.sensors.rays import is_ray
from lapcraft.model.tracks.track import Floats

LEAST_DRIVING_S = 15.0
_SHORTEST_PIECE_S = 1.2
_MOST_SECONDS = 3600.0
_WIDEST_SMOOTHING_S = 0.15


class Piece(NamedTuple):
    """A row for each step."""

    places: Complexes
    headings: Floats
    """Unwrapped."""
    velocities: Complexes
    """Forwards + i leftwards."""
    yaw_rates: Floats
    controls: Floats
    """(steps, 2): the mean from each row to the next."""


@dataclass(frozen=True)
class LoggedDrive:
    pieces: list[Piece]
    step_s: float
    game: Game
    breaks: int
    """Pauses, respawns and collisions."""
    columns: dict[str, str]
    notes: list[str]
    car: AnyModel | None
    """The one that a recording was made with."""
    on_off: bool
    """Whether both controls are only ever full or off."""
    standstill: dict[str, float]
    """The car's figures that its stops show."""


class _Rows(NamedTuple):
    times: Floats
    places: Complexes
    headings: Floats
    controls: Floats
    touching: clock.Flags

    def only(self, kept: clock.Flags) -> "_Rows":
        return _Rows(*(field[kept] for field in self))  # type: ignore[arg-type]


def too_short(path: Path, seconds: float) -> InputError:
    return InputError(
        f"{path}: holds {int(seconds)} s of driving that is clear of walls, pauses and respawns; "
        f"the least is {LEAST_DRIVING_S:.0f} s. Log about two minutes."
    )


def read_drives(paths: Sequence[Path], options: FitOptions) -> LoggedDrive:
    """Several logs of one car as one drive. The first settles the units, the axes and the step."""
    whole = read_drive(paths[0], options)
    alike = options.model_copy(update={"scale": whole.game.scale, "axes": whole.game.axes})
    for path in paths[1:]:
        more = read_drive(path, alike, whole.step_s)
        if (more.game, more.car) != (whole.game, whole.car):
            raise InputError(
                f"{path}: its car or the signs of its controls are not those of {paths[0]}. "
                "Fit a car to each."
            )
        whole = replace(
            whole,
            pieces=whole.pieces + more.pieces,
            breaks=whole.breaks + more.breaks,
            on_off=whole.on_off and more.on_off,
            standstill=more.standstill | whole.standstill,
            notes=list(dict.fromkeys(whole.notes + more.notes)),
        )
    return whole


def read_drive(path: Path, options: FitOptions, step_s: float | None = None) -> LoggedDrive:
    log = PoseColumns(path, options.columns)
    notes = None if log.has("x") else read_notes(path)
    if notes:
        rows, scale, axes = _recorded(log, notes), 1.0, "x,y"
    else:
        _pick_car(log, options.pick)
        rows, scale, axes = _logged(log, options)
    rows = every = rows.only(np.isfinite(np.column_stack(rows[:4])).all(axis=1))
    _check_moves(path, rows.places)
    rows = rows.only(~clock.frozen(rows.places, rows.headings))
    _check_moves(path, rows.places)
    steps, gaps = clock.true_steps(rows.times, rows.places)
    if not steps.all():
        kept = np.append(True, steps != 0)
        rows, steps, gaps = rows.only(kept), steps[kept[1:]], gaps[kept[1:]]
    if (seconds := float(steps[~gaps].sum())) < LEAST_DRIVING_S:
        raise too_short(path, seconds)
    broken = gaps | clock.impacts(steps, rows.places, gaps) | rows.touching[1:]
    step_s = step_s or (notes.car.step_s if notes else clock.physics_step_s(steps[~gaps]))
    pieces = _pieces(rows, np.where(broken, 0, steps), step_s)
    if (seconds := step_s * sum(len(piece.places) for piece in pieces)) < LEAST_DRIVING_S:
        raise too_short(path, seconds)

    signs = (1, 1) if options.our_signs else _signs(log, pieces, step_s)
    game = {
        "scale": scale,
        "axes": axes,
        "steering": "left" if signs[0] > 0 else "right",
        "pedal": "forward" if signs[1] > 0 else "back",
    }
    return LoggedDrive(
        pieces=[piece._replace(controls=piece.controls * signs) for piece in pieces],
        step_s=step_s,
        game=parse(Game, game, path),
        breaks=int(np.count_nonzero(broken[1:] & ~broken[:-1])),
        columns=log.used,
        notes=log.notes,
        car=notes.car if notes else None,
        on_off=bool(np.isin(rows.controls, (-1, 0, 1)).mean(axis=0).min() > 0.998),
        standstill=standstill_figures(*every[:3], signs[1] * every.controls[:, 1], every.touching),
    )


def _signs(log: PoseColumns, pieces: list[Piece], step_s: float) -> tuple[int, int]:
    return conventions.control_signs(
        log,
        np.concatenate([piece.controls for piece in pieces]),
        np.concatenate([piece.velocities for piece in pieces]),
        np.concatenate([piece.yaw_rates for piece in pieces]),
        np.concatenate([np.gradient(piece.velocities.real, step_s) for piece in pieces]),
    )


def _check_moves(path: Path, places: Complexes) -> None:
    if len(places) < 4 * LEAST_DRIVING_S:
        raise InputError(f"{path}: has only {len(places)} rows to use. Log about two minutes.")
    if np.count_nonzero(np.abs(np.diff(places)) > 0) < 2 * LEAST_DRIVING_S:
        raise InputError(f"{path}: the car hardly moves. Log its place in the world as it drives.")


def _pick_car(log: PoseColumns, pick: int | None) -> None:
    found = log.candidates("car")
    cars = log.values[:, found[0]] if found else np.zeros(len(log.values))
    numbers = np.unique(cars[np.isfinite(cars)])
    if pick is not None and pick not in numbers:
        known = ", ".join(f"{number:g}" for number in numbers[:10]) or "not numbered"
        raise InputError(f"{log.path}: has no car {pick}. Its cars are {known}.")
    if len(numbers) > 1:
        if pick is None:
            log.notes.append(f"Took car {numbers[0]:g} of {len(numbers)}. --pick chooses.")
        log.values = log.values[cars == (numbers[0] if pick is None else pick)]


def _logged(log: PoseColumns, options: FitOptions) -> tuple[_Rows, float, str]:
    places, second = conventions.ground_positions(log, options)
    _check_moves(log.path, places)
    times = clock.logged_times(log, options.rate_hz)
    # Over ten rows, so that neither a rounded clock nor a respawn counts for much.
    spans, covered = times[10:] - times[:-10], np.abs(places[10:] - places[:-10])
    moving = (spans > 0) & (covered > 0)
    if not moving.any():
        raise too_short(log.path, 0)
    fastest = float(np.quantile(covered[moving] / spans[moving], 0.9))
    scale, axes = conventions.scale_and_axes(log, options, second, fastest)
    places = scale * (places.conj() if "-" in axes else places)
    headings = conventions.headings_of(log, places)
    touching = np.zeros(len(times), bool)
    for at in log.candidates("hit"):
        hits = np.nan_to_num(log.values[:, at])
        if (hits % 1).any() and "hit" not in log.chosen:
            continue  # Such as the distance to a wall.
        counted = np.mean(hits > 0) > 0.3 or (np.diff(hits) >= 0).all()
        touching |= np.diff(hits, prepend=hits[0]) > 0 if counted else hits > 0
    return _Rows(times, places, headings, conventions.controls_of(log), touching), scale, axes


def _recorded(log: PoseColumns, notes: Notes) -> _Rows:
    """`record` writes no pose, so that is summed from the car's gauges."""
    folded = [name.casefold() for name in log.names]
    known = {}
    for column in (*notes.columns.inputs, *notes.columns.outputs):
        if column.name.casefold() in folded and not is_ray(column.means):
            values = log.column(folded.index(column.name.casefold()))
            known[column.means] = (values - column.offset) / column.scale
            log.used[column.means] = column.name
    needed = "speed_mps", "sideways_speed_mps", "yaw_rate_radps", "steering"
    if lacking := [name for name in needed if name not in known]:
        raise InputError(
            f"{log.path}: has no pose, and no {lacking[0]} to work it out from. "
            'Log that car with "lapcraft race DRIVER --trace FILE.csv".'
        )
    speeds, sideways, yaw_rates, steering = (known[name] for name in needed)
    pedal = known.get("pedal", known.get("throttle", 0 * speeds) - known.get("brake", 0))
    every_s = notes.decision_steps * notes.car.step_s
    times: Floats = np.arange(len(speeds), dtype=np.float64) * every_s
    _check_moves(log.path, times.astype(complex))
    headings = CubicSpline(times, np.nan_to_num(yaw_rates)).antiderivative()(times)
    velocities = (speeds + 1j * sideways) * np.exp(1j * headings)
    places = CubicSpline(times, np.nan_to_num(velocities)).antiderivative()(times)
    cuts = np.isin(np.arange(len(times)), notes.stretches) | np.isnan(velocities + yaw_rates)
    # The spline rings on both sides of a cut.
    cuts = np.convolve(cuts, np.ones(7), "same") > 0
    return _Rows(times, places, headings, np.column_stack([steering, pedal]), cuts)


def _pieces(rows: _Rows, steps: Floats, step_s: float) -> list[Piece]:
    """`steps` is 0 where the drive is broken."""
    times = np.append(0, np.cumsum(steps))
    edges = [0, *(np.flatnonzero(steps == 0) + 1), len(times)]
    sampled = []
    for part in map(slice, edges, edges[1:]):
        own = times[part]
        if own[-1] - own[0] < _SHORTEST_PIECE_S or own[0] > _MOST_SECONDS:
            continue
        grid = np.arange(own[0], min(own[-1], own[0] + _MOST_SECONDS) + 1e-9, step_s)
        places = CubicSpline(own, rows.places[part])(grid)
        headings = CubicSpline(own, np.unwrap(rows.headings[part]))(grid)
        held = np.cumsum(rows.controls[part][:-1] * np.diff(own)[:, None], axis=0)
        sums = np.column_stack([np.interp(grid, own, np.append(0, each)) for each in held.T])
        controls = np.pad(np.diff(sums, axis=0) / step_s, ((0, 1), (0, 0)), "edge")
        sampled.append((places, headings, controls.round(6)))
    if not sampled:
        return []
    place_reach = _smoothing([each[0] for each in sampled], 0.002, step_s)
    heading_reach = _smoothing([each[1] for each in sampled], 0.02, step_s)
    pieces, inner = [], slice(max(place_reach, heading_reach), -max(place_reach, heading_reach))
    for places, headings, controls in sampled:
        velocities = _slopes(places, place_reach) / step_s * np.exp(-1j * headings)
        yaw_rates = _slopes(headings, heading_reach) / step_s
        fields: list[np.ndarray] = [places, headings, velocities, yaw_rates, controls]
        pieces.append(Piece(*(field[inner] for field in fields)))
    return pieces


def _smoothing(series: list[np.ndarray], tolerance: float, step_s: float) -> int:
    """The steps each way over which to take a slope, for noise to be `tolerance` of a usual one."""
    fourths = np.concatenate([np.abs(np.diff(each, 4)) for each in series])
    noise = 1.5 * np.median(fourths) / np.sqrt(70)
    usual = np.quantile(np.concatenate([np.abs(np.diff(each)) for each in series]), 0.75)
    reaches = np.arange(1, max(2, round(_WIDEST_SMOOTHING_S / step_s)) + 1)
    left = noise / np.sqrt(reaches * (reaches + 1) * (2 * reaches + 1) / 3)
    return 1 + int(np.count_nonzero(left[:-1] > tolerance * usual))


def _slopes(values: np.ndarray, reach: int) -> np.ndarray:
    """By least squares, for each step. Those within `reach` of an end mean nothing."""
    offsets = np.arange(reach, -reach - 1, -1)
    return np.convolve(values - values[0], offsets / (offsets @ offsets), "same")

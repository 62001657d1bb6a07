"""From a log to the car that follows it best."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from lapcraft.learn.fitting.coverage import never_exercised
from lapcraft.learn.fitting.drive import LoggedDrive, read_drives, too_short
from lapcraft.learn.fitting.figures import SEARCH_SPACES, Extremes
from lapcraft.learn.fitting.keys import as_keys
from lapcraft.learn.fitting.options import FitOptions
from lapcraft.learn.fitting.performance import performance_of
from lapcraft.learn.fitting.replay import Complexes
from lapcraft.learn.fitting.search import Solution, follow, plainest_fit, replay_of
from lapcraft.learn.fitting.stretches import STRETCH_S, Stretches, cut
from lapcraft.model.cars.bicycle import GRAVITY
from lapcraft.model.cars.body import Body
from lapcraft.model.cars.load import build_car, car_table
from lapcraft.model.cars.models import AnyModel
from lapcraft.model.cars.presets import PRESETS

_LEAST_STRETCHES = (12, 3)
_SIGHT_S = 3.5
_POOR_SHARE, _CLOSE_SHARE = 0.03, 0.005
_KEYS_BETTER, _WHEELBASE_SHARE = 0.7, 0.6
_UNSEEN_GRIP, _STIFFEST = 1.8, 170.0
"""Tyres are given at most this multiple of the hardest turn in the log."""
_TIGHTEST_TURN_M = {"gt": 2.5, "f1tenth": 0.5, "mini": 0.0}
"""A car that turns no tighter than this is guessed to be that preset's size."""
_EXAMPLES = {"bicycle": "gt", "arcade": "arcade"}


class Drift(NamedTuple):
    """How far a car is from the log at the end of a held-out stretch."""

    median_m: float
    ninth_decile_m: float
    heading_deg: float
    """The median."""
    share: float
    """The median, over the distance that was driven."""


class CandidateCar(NamedTuple):
    car: AnyModel
    solution: Solution
    drift: Drift
    paths: Complexes
    """(held-out stretches, steps), each in the frame of its start."""


@dataclass(frozen=True)
class CarFit:
    candidates: list[CandidateCar]
    """One for each model, best first. The held-out stretches have no say in that."""
    drive: LoggedDrive
    fitted_count: int
    held_out: Stretches
    never_exercised: dict[str, str]
    notes: list[str]

    @property
    def best(self) -> CandidateCar:
        return self.candidates[0]


def fit_car(logs: Path | Sequence[Path], options: FitOptions, name: str = "fitted") -> CarFit:
    like = build_car(car_table(options.like), None, "--like") if options.like else None
    paths = [logs] if isinstance(logs, Path) else logs
    drive = read_drives(paths, options)
    like = like or drive.car
    with threadpool_limits(1):
        fit = _fit_drive(drive, like, options, name, paths[0])
        if drive.car or (like and like.controls == "three_way"):
            return fit
        if drive.on_off:
            return _with_keys(fit, {}, "The controls are only ever full or off")
        if not (keyed := as_keys(drive)):
            return fit
        other = _fit_drive(keyed[0], like, options, name, paths[0])
    if other.best.solution.misfit > _KEYS_BETTER * fit.best.solution.misfit:
        return fit
    reason = f"The car takes its steering as full beyond {keyed[1]:g}, and otherwise as off"
    return _with_keys(other, {"control_threshold": keyed[1]}, reason)


def _with_keys(fit: CarFit, figures: dict[str, Any], reason: str) -> CarFit:
    figures = figures | {"controls": "three_way"}
    return replace(
        fit,
        candidates=[
            each._replace(car=each.car.model_copy(update=figures)) for each in fit.candidates
        ],
        never_exercised={k: v for k, v in fit.never_exercised.items() if k != "part steering"},
        notes=[*fit.notes, f'{reason}, so it has controls = "three_way".'],
    )


def _fit_drive(
    drive: LoggedDrive, like: Body | None, options: FitOptions, name: str, log: Path
) -> CarFit:
    fitted, held_out = cut(drive)
    if len(fitted.places) < _LEAST_STRETCHES[0] or len(held_out.places) < _LEAST_STRETCHES[1]:
        raise too_short(log, 0.4 * (len(fitted.places) + len(held_out.places)))
    seen, notes = Extremes.of(fitted), list(drive.notes)
    body = _body(like, seen, options)
    body |= {"name": name[:200], "step_s": drive.step_s, "game": drive.game.model_dump()}
    candidates = []
    for model in [options.model] if options.model else SEARCH_SPACES:
        car = build_car(PRESETS[_EXAMPLES[model]] | body, None, log)
        spaces = SEARCH_SPACES[model](seen, car.length_m, car.mass_kg)
        solution = plainest_fit(car, spaces, fitted, options.origin_m)
        car = _with_solution(car, solution, seen, log)
        car = car.model_copy(update={k: _rounded(v, 3) for k, v in drive.standstill.items()})
        if not like:
            car = build_car(car.model_dump() | _sensors(car.top_speed_mps, seen), None, log)
        if not (like or options.length_m or options.width_m) and solution.misfit < _CLOSE_SHARE:
            car = _sized_by_wheelbase(car)
        candidates.append(_tested_on_held_out(car, solution, held_out))
    candidates.sort(key=lambda candidate: candidate.solution.misfit)
    best = candidates[0]
    if not (like or (options.length_m and options.width_m)):
        notes.append(
            f"A log does not show the car's size; guessed {best.car.length_m:.3g} × "
            f"{best.car.width_m:.3g} m. Pass --length-m and --width-m, or drivers will misjudge "
            "the walls."
        )
    lacking = never_exercised(best.car, fitted, best.solution.unused)
    return CarFit(candidates, drive, len(fitted.places), held_out, lacking, notes + _remarks(best))


def _body(like: Body | None, seen: Extremes, options: FitOptions) -> dict[str, Any]:
    """All that a log does not show."""
    if like is None:
        radius_m = 1 / seen.turn_radpm
        preset = next(name for name, least in _TIGHTEST_TURN_M.items() if radius_m >= least)
        usual = PRESETS[preset]
        body = {"mass_kg": usual["mass_kg"]}
    else:
        usual = like.model_dump()
        kept = "mass_kg", "controls", "control_threshold", "hue_deg", "rays", "gauges"
        body = {key: usual[key] for key in kept}
    shape = usual["length_m"] / usual["width_m"]
    length_m = options.length_m or (options.width_m or usual["width_m"]) * shape
    width_m = options.width_m or length_m / shape
    inertia = body["mass_kg"] * (length_m**2 + width_m**2) / 12
    sizes = {"length_m": length_m, "width_m": width_m, "inertia_kgm2": inertia}
    return body | {key: _rounded(value) for key, value in sizes.items()}


def _sized_by_wheelbase(car: AnyModel) -> AnyModel:
    if car.model != "bicycle":
        return car
    factor = np.clip((car.front_axle_m + car.rear_axle_m) / _WHEELBASE_SHARE / car.length_m, 0.1, 3)
    sizes = {key: _rounded(getattr(car, key) * factor, 2) for key in ("length_m", "width_m")}
    return car.model_copy(update=sizes)


def _sensors(top_mps: float, seen: Extremes) -> dict[str, Any]:
    """The presets' rays and gauges, with ranges for a faster driver than the log's."""
    scales = top_mps, max(seen.sideways_mps, top_mps / 10), 2 * seen.yaw_radps
    usual = PRESETS["gt"]
    return {
        "rays": [usual["rays"][0] | {"range_m": _rounded(_SIGHT_S * top_mps, 2)}],
        "gauges": [
            gauge | {"full_scale": _rounded(scale, 2)}
            for gauge, scale in zip(usual["gauges"], scales, strict=True)
        ],
    }


def _rounded(value: float, digits: int = 5) -> float:
    return float(f"{value:.{digits}g}")


def _with_solution(car: AnyModel, solution: Solution, seen: Extremes, log: Path) -> AnyModel:
    figures = {name: _rounded(value) for name, value in solution.figures.items()}
    table = car.model_dump()
    table["game"] |= {key: round(figures.pop(key), 3) for key in ("origin_x_m", "origin_y_m")}
    table["spread"] = [{"name": name, "share": share} for name, share in solution.shares.items()]
    figures["delay_s"] = _rounded(max(round(figures["delay_s"] / car.step_s), 0) * car.step_s)
    table |= _with_modest_grip(figures, seen) if car.model == "bicycle" else figures
    if "top_speed_mps" in solution.unused:
        # Starts and pace go by the top speed, so it should be one that drag lets the car reach.
        reached = max(performance_of(build_car(table, None, log)).top_speed_mps, seen.speed_mps)
        table["top_speed_mps"] = _rounded(min(table["top_speed_mps"], 1.01 * reached), 3)
    return build_car(table, None, log)


def _with_modest_grip(figures: dict[str, float], seen: Extremes) -> dict[str, float]:
    """Tyres that never neared their limit show only their stiffness, which this keeps if it can."""
    most_mps2 = max(_UNSEEN_GRIP * seen.sideways_mps2, 1.1 * seen.cornering_mps2)
    excess = max(figures["friction"] * GRAVITY / most_mps2, 1)
    keys = "front_stiffness_per_rad", "rear_stiffness_per_rad"
    gain = max(min(excess, *(_STIFFEST / figures[key] for key in keys)), 1)
    stiffer = {key: _rounded(gain * figures[key]) for key in keys}
    return figures | stiffer | {"friction": _rounded(figures["friction"] / excess)}


def _tested_on_held_out(car: AnyModel, solution: Solution, held_out: Stretches) -> CandidateCar:
    """The car as it is saved, with the controls as late as the log has them."""
    own = {
        key: np.array([solution.figures[key]]) for key in ("delay_s", "origin_x_m", "origin_y_m")
    }
    paths, headings = (each[0] for each in follow(car, replay_of(car, held_out), held_out, own, 1))
    off_m = np.abs(paths - held_out.places)[:, -1]
    askew = np.abs(np.angle(np.exp(1j * (headings - held_out.headings)[:, -1])))
    driven_m = np.abs(held_out.velocities).mean(axis=1) * STRETCH_S
    drift = Drift(
        median_m=float(np.median(off_m)),
        ninth_decile_m=float(np.quantile(off_m, 0.9)),
        heading_deg=math.degrees(np.median(askew)),
        share=float(np.median(off_m / driven_m)),
    )
    return CandidateCar(car, solution, drift, paths)


def _remarks(best: CandidateCar) -> list[str]:
    car, remarks = best.car, []
    if best.drift.share > _POOR_SHARE:
        remarks.append(
            "This is a poor fit, and a driver trained on it may not drive the game's car. Log on "
            "level, even ground, clear of walls, with the controls just as the car gets them."
        )
    if car.delay_s:
        remarks.append(
            f"The controls act {car.delay_s * 1000:.0f} ms after they are logged, so drivers will "
            "train with that delay_s."
        )
    if car.game and (car.game.origin_x_m or car.game.origin_y_m):
        remarks.append(
            f"The logged point moves as if it were {car.game.origin_x_m:.3g} m ahead and "
            f"{car.game.origin_y_m:.3g} m left of the body's centre. If it is not, pass --origin-m."
        )
    return remarks

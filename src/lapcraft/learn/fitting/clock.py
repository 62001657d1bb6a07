"""When each row of a log was, and where a pause, a respawn or a collision breaks its motion."""

import numpy as np
from numpy.typing import NDArray

from lapcraft.io.errors import InputError
from lapcraft.learn.fitting.columns import PoseColumns
from lapcraft.learn.fitting.replay import Complexes
from lapcraft.model.tracks.track import Floats

Flags = NDArray[np.bool_]

LONGEST_FRAME_S = 0.26
_SHORTEST_FRAME_S = 1e-4
_USUAL_STEP_S = 0.02
_SECONDS_PER = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_IMPACT = 4.0
"""An acceleration of this many times the log's ninth decile came from no tyre."""
_SETTLING_S = 0.2
_MOST_FRAMES_A_STEP = 12


def logged_times(log: PoseColumns, rate_hz: float | None) -> Floats:
    """In seconds."""
    if rate_hz:
        frames = log.read("frame") if log.has("frame") else np.arange(len(log.values))
        return frames / rate_hz
    role = "dt" if "dt" in log.chosen or not log.has("time") else "time"
    remedy = 'Name a column of seconds with --columns "time=NAME", or pass --rate-hz, such as 60.'
    if not any(np.isfinite(log.values[:, at]).any() for at in log.candidates(role)):
        raise InputError(f"{log.path}: found no column of times, as numbers.\n{remedy}")
    times = log.read(role) if role == "time" else np.nancumsum(log.read(role))
    steps = np.diff(times)
    usual = float(np.median(steps[steps > 0])) if (steps > 0).any() else 0.0
    stated = log.unit(role)
    # A step of exactly 1 is more likely a count of frames than a log at 1,000 Hz.
    guesses = [unit for unit, size in _SECONDS_PER.items() if size * usual >= 1.5e-3 or unit == "s"]
    unit = stated if stated in _SECONDS_PER else guesses[-1]
    if not _SHORTEST_FRAME_S <= usual * _SECONDS_PER[unit] <= LONGEST_FRAME_S:
        raise InputError(
            f'{log.path}: "{log.used[role]}" rises by {usual:.3g} a row; expected 4 to 10,000 '
            f"rows a second.\n{remedy}"
        )
    if unit not in ("s", stated, log.used[role].lower()):
        log.notes.append(f'Guessed that "{log.used[role]}" is in {unit}.')
    return (times - np.nanmin(times)) * _SECONDS_PER[unit]


def frozen(places: Complexes, headings: Floats) -> Flags:
    """The rows that repeat the pose of a moving car: a pause, or a frame with no physics step."""
    moves = np.abs(np.diff(places, prepend=places[0]))
    same = (moves == 0) & (np.diff(headings, prepend=np.nan) == 0)
    began = np.maximum.accumulate(np.where(same, 0, np.arange(len(same))))
    halted = same & (moves[began] > 0.25 * np.median(moves[moves > 0]))
    brief = same & (np.bincount(began)[began] <= _MOST_FRAMES_A_STEP)
    return np.asarray(halted | (brief & (brief.mean() > 0.05)))


def true_steps(times: Floats, places: Complexes) -> tuple[Floats, Flags]:
    """The time from each row to the next, and whether it is a pause or goes back.

    Games stamp fixed physics steps with a rounded or a wall clock. So if even steps make the motion
    far smoother, they are the true ones.
    """
    logged = np.diff(times)
    usual = float(np.median(logged[logged > 0])) if (logged > 0).any() else _USUAL_STEP_S
    gaps = (logged < 0) | (logged > max(1.5 * usual, min(6 * usual, LONGEST_FRAME_S), 0.1))
    if gaps.all():
        return logged, gaps
    moves = np.diff(places)

    def roughness(steps: Floats) -> float:
        changes = np.abs(np.diff(moves / np.maximum(steps, 1e-6), 2))
        return float(np.quantile(changes, [0.5, 0.7, 0.9]).sum())

    counts = np.ones(len(logged)), np.maximum(np.round(logged / usual), 1)
    frames = min(counts, key=roughness)
    even = frames * _whole_rate(max(logged[~gaps].sum(), 1e-9) / frames[~gaps].sum())
    return (even if roughness(even) < 0.7 * roughness(logged) else logged), gaps


def _whole_rate(step_s: float) -> float:
    """The step, or that of a whole number of steps a second if one is very near."""
    rate_hz = round(1 / step_s)
    return 1 / rate_hz if abs(rate_hz * step_s - 1) < 0.003 else step_s


def physics_step_s(steps: Floats) -> float:
    """The game's own, or a whole share or multiple of it, if its rows are evenly spaced."""
    usual = _whole_rate(float(np.median(steps)))
    if np.mean(np.abs(steps / usual - 1) < 0.01) < 0.6:
        return _USUAL_STEP_S
    if usual > _USUAL_STEP_S:
        return usual / round(usual / _USUAL_STEP_S + 0.2)
    return usual * int(_USUAL_STEP_S / usual + 0.01)


def impacts(steps: Floats, places: Complexes, gaps: Flags) -> Flags:
    """The steps at and just after a wall hit or a respawn."""
    usual = float(np.median(steps[~gaps]))
    velocities = np.diff(places) / np.maximum(steps, 1e-6)
    pushes = np.abs(np.diff(velocities)) / np.maximum((steps[1:] + steps[:-1]) / 2, usual)
    speeds = np.abs(velocities)
    moving = speeds[1:] > 0.1 * np.quantile(speeds, 0.9)
    # Any car may gain its top speed in a few seconds, even if this one mostly cruises.
    limit = max(_IMPACT * np.quantile(pushes[moving], 0.9), np.quantile(speeds, 0.9) / 2)
    sudden = np.append(pushes > limit, False)
    after = np.ones(2 + round(_SETTLING_S / usual))
    return np.asarray(np.convolve(sudden, after)[: len(steps)] > 0)

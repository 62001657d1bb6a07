"""A game's units, axes, angles and signs, worked out from how its car moved."""

import math
from collections.abc import Iterator

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.io.tables import METRES_PER
from lapcraft.learn.fitting.columns import PoseColumns
from lapcraft.learn.fitting.options import FitOptions
from lapcraft.learn.fitting.replay import Complexes
from lapcraft.model.tracks.track import Floats

_FASTEST_IN_METRES = 100.0
"""A car that covers more units than this in a second is taken to be in pixels."""
_USUAL_MPS = 30.0
_SPEEDS_MPS = (0.02, 150.0)
_ANGLE_UNITS = {"radians": 1.0, "degrees": math.pi / 180, "turns": math.tau}
_LEAST_AGREEMENT = 0.3


def ground_positions(log: PoseColumns, options: FitOptions) -> tuple[Complexes, str]:
    """The places in the log's own units, and the name of their second axis."""
    x = log.read("x")
    seconds = [axis for axis in "yz" if log.has(axis)] or ["y"]
    if options.axes and (len(seconds) > 1 or options.axes[-1] in seconds):
        seconds = [options.axes[-1]]
    others = {axis: log.read(axis) for axis in seconds}
    second = max(others, key=lambda axis: float(np.nanstd(others[axis])))
    log.used.pop("y" if second == "z" else "z", None)
    units = [METRES_PER.get(log.unit(axis) or "", 0.0) for axis in ("x", second)]
    ratio = units[1] / units[0] if all(units) else 1
    return np.asarray(x + 1j * others[second] * ratio, complex), second


def scale_and_axes(
    log: PoseColumns, options: FitOptions, second: str, fastest: float
) -> tuple[float, str]:
    """`fastest` is in the log's units a second."""
    unit = log.unit("x")
    stated = METRES_PER.get(unit or "")
    in_pixels = unit in ("px", "pixels") or (fastest > _FASTEST_IN_METRES and not stated)
    scale = options.scale or stated
    if not scale:
        scale = float(f"{_USUAL_MPS / fastest:.1g}") if in_pixels else 1.0
        log.notes.append(
            f"The car covers up to {fastest:.3g} units a second; guessed {scale:g} m to a unit. "
            "Pass the same --scale here as for the game's tracks."
        )
    if not _SPEEDS_MPS[0] <= fastest * scale <= _SPEEDS_MPS[1]:
        raise InputError(
            f"{log.path}: at {scale:g} m to a unit, the car reaches {fastest * scale:.3g} m/s; "
            f"expected {_SPEEDS_MPS[0]} to {_SPEEDS_MPS[1]:g}. Check --scale, and the times."
        )
    if options.axes:
        return scale, options.axes
    axes = "x,z" if second == "z" else "x,-y" if in_pixels else "x,y"
    if not (stated and axes == "x,y"):
        other = axes.replace("-", "") if "-" in axes else axes.replace(",", ",-")
        log.notes.append(
            f"Guessed that {second} points {'down' if '-' in axes else 'up'} when seen from above. "
            f"Pass --axes {other} if not: a log cannot show which way is left."
        )
    return scale, axes


def _angles(log: PoseColumns) -> Iterator[tuple[str, Floats]]:
    """Whatever may be the heading: a column, a quaternion's turn, or a forward vector's."""
    named = log.candidates("heading")
    for at in [at for at in named if np.isfinite(log.values[:, at]).any()] or named:
        yield log.names[at], log.column(at)
    if "heading" in log.chosen:
        return
    pairs = [(f"q{axis}", "qw", 2) for axis in "yz"]
    pairs += [(f"forward_{axis}", "forward_x", 1) for axis in "yz"]
    for *roles, times in pairs:
        if all(found := [log.candidates(str(role)) for role in roles]):
            rise, run = (each[0] for each in found)
            name = f"{log.names[run]} and {log.names[rise]}"
            yield name, int(times) * np.arctan2(log.column(rise), log.column(run))


def headings_of(log: PoseColumns, places: Complexes) -> Floats:
    """Anticlockwise from x, in radians, as `places` lie.

    Of every column, unit and direction, it is the one that keeps most nearly a fixed angle to the
    way that the car is going. That angle is where the sprite's nose points.
    """
    moves = np.nan_to_num(np.gradient(places))
    sizes = np.abs(moves)
    moves *= np.minimum(1, np.quantile(sizes[sizes > 0], 0.75) / np.maximum(sizes, 1e-30))
    readings = [
        (np.nansum(moves * np.exp(-1j * sign * size * angles)), name, unit, sign * size * angles)
        for name, angles in _angles(log)
        for unit, size in _ANGLE_UNITS.items()
        for sign in (1, -1)
    ]
    if not readings:
        raise log.lacks("heading")
    agreement, name, unit, headings = max(readings, key=lambda reading: abs(reading[0]))
    if abs(agreement) < _LEAST_AGREEMENT * np.abs(moves).sum():
        raise InputError(
            f'{log.path}: "{name}" does not follow the way that the car goes, in degrees or '
            'radians.\nName the heading with --columns "heading=NAME", check --axes, and log '
            "mostly forward driving."
        )
    log.used["heading"] = f"{name} ({unit})"
    nose = float(np.angle(agreement))
    # Sliding skews the mean, and a sprite faces along an axis.
    return np.asarray(headings + round(nose / (math.pi / 2)) * (math.pi / 2))


def controls_of(log: PoseColumns) -> Floats:
    """(rows, 2): steering and pedal from −1 to 1, still with the game's signs."""
    if ("left" in log.chosen or not log.has("steering")) and log.has("left"):
        steering = _keys(log, "right", "left")
    else:
        steering = _control(log, "steering")
    if log.has("pedal") and "throttle" not in log.chosen:
        pedal = _control(log, "pedal")
    elif log.has("throttle"):
        pedal = _control(log, "throttle")
    elif log.has("up"):
        pedal = _keys(log, "up", "down") if log.has("down") else _control(log, "up")
    else:
        raise log.lacks("pedal")
    if log.has("brake") and not (pedal < 0).any():
        pedal = pedal - np.abs(_control(log, "brake"))
    return np.column_stack([steering, pedal])


def _keys(log: PoseColumns, more: str, less: str) -> Floats:
    return _control(log, more) - _control(log, less)


def _control(log: PoseColumns, role: str) -> Floats:
    values = log.read(role)
    if np.isnan(values).all():
        raise InputError(
            f'{log.path}: "{log.used[role]}" holds no number that a control could be. '
            "Log it again, or name another column with --columns."
        )
    # One wild cell is not full travel.
    most = float(np.nanquantile(np.abs(values), 0.999, method="lower"))
    if most > 1.001:
        log.notes.append(
            f'"{log.used[role]}" goes up to {most:.4g}, which was taken as full. '
            "A driver's 1 stands for that."
        )
    return np.clip(values / max(most, 1.0), -1, 1)


def _likeness(one: Floats, other: Floats) -> float:
    return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-30))


def control_signs(
    log: PoseColumns, controls: Floats, velocities: Complexes, yaw_rates: Floats, pushes: Floats
) -> tuple[int, int]:
    """What makes the steering positive to the left, and the pedal positive forwards."""
    (steering, pedal), speeds = controls.T, velocities.real
    name = log.used.get("steering") or log.used["left"]
    turning = yaw_rates * np.sign(speeds)
    if not steering.any():
        raise InputError(f'{log.path}: "{name}" is always 0. Log a drive with bends in it.')
    both_ways = min(np.quantile(turning, 0.95), -np.quantile(turning, 0.05))
    if steering.min() >= 0 and both_ways > 0.25 * np.abs(turning).mean():
        raise InputError(
            f'{log.path}: the car turns both ways, but "{name}" is never below 0. '
            "Log the steering from -1 to 1, with 0 for straight on."
        )
    # A car that is spinning does not go where it is steered.
    slips = np.abs(velocities.imag) / np.maximum(np.abs(velocities), 1e-9)
    gripping = slips <= max(np.quantile(slips, 0.1), 0.2)
    together = max(
        _likeness(steering, turning), _likeness(steering[gripping], turning[gripping]), key=abs
    )
    if abs(together) < 0.2:
        raise InputError(
            f'{log.path}: the car does not turn with "{name}". '
            'Name the steering with --columns "steering=NAME".'
        )
    if not pedal.any():
        raise InputError(f"{log.path}: the pedal is always 0. Log the throttle and the brake.")
    # A car gains speed by its pedal, and loses it in proportion to its speed.
    gain = np.linalg.lstsq(np.column_stack([pedal, speeds]), pushes + 0.05 * speeds)[0][0]
    return (1 if together > 0 else -1), (1 if gain >= 0 else -1)

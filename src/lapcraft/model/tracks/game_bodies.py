"""Boxes and circles that a game gives by their middle and size."""

import math
import re
import reprlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.obstacles import MAX_OBSTACLES, Obstacle

_VECTORS = {"size": 1, "dimensions": 1, "extents": 2, "halfextents": 2, "halfsize": 2}
_ROUND = {"radius": 2, "r": 2, "diameter": 1}
"""Each name of a size, and what makes it a whole length."""
_SIDES = ("width", "w", "height", "h", "depth", "d", "length")
_SIZE = re.compile(
    rf"(?:{'|'.join(_VECTORS)}|scale)[xyz]?|{'|'.join([*_ROUND, *_SIDES])}", re.ASCII
)
_ANGLE = re.compile(
    r"(?:rotation|rot|angle|heading|yaw|eulerangles|euler)([yz]?)(?:(deg|rad)(?:rees|ians)?)?"
)
_ROUND_SHAPE = re.compile("circle|sphere|cylinder|round", re.IGNORECASE)

_Sizes = tuple[float, float]


class GameBody(NamedTuple):
    """All is in the file's own units and axes."""

    where: str
    middle: tuple[float, ...]
    fields: Mapping[str, Any]
    """By `field_name`. A vector is a tuple."""
    is_wall: bool = False


def field_name(key: str) -> str:
    """`halfExtents`, `half_extents_m` and `Half extents` are all `halfextents`."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", key)]
    return "".join(word for word in words if word not in ("m", "px", "local", "global", "lossy"))


def is_size(name: str) -> bool:
    return bool(_SIZE.fullmatch(name))


def is_angle(name: str) -> bool:
    return bool(_ANGLE.fullmatch(name))


def placed(
    bodies: Sequence[GameBody], second: int, hints: str, source: object
) -> tuple[list[Obstacle], list[str]]:
    """The bodies in the file's units, on the plan of x and the `second` axis; and the guesses.

    Their sizes are checked against the limits once they are `mapped` to metres.
    """
    if len(bodies) > MAX_OBSTACLES:
        raise InputError(
            f"{source}: {len(bodies):,} boxes and circles; the limit is {MAX_OBSTACLES:,}. "
            "Leave out those that are off the road."
        )
    angles = [_angle(body, second) for body in bodies]
    bare = np.array([angle for angle, unit in angles if angle and not unit])
    likely = "godot" in hints.lower() or bool((bare != bare.round()).any())
    guessed = "rad" if likely and (np.abs(bare) <= 2 * math.pi + 1e-3).all() else "deg"
    obstacles = []
    for body, (angle, unit) in zip(bodies, angles, strict=True):
        (length, width), is_round = _sizes(body, second)
        degrees = math.degrees(angle) if (unit or guessed) == "rad" else angle
        values: dict[str, Any] = {
            "shape": "circle" if is_round else "box",
            "x_m": body.middle[0],
            "y_m": body.middle[second],
            "length_m": length,
            "width_m": 0.0 if is_round else width,
            # In Unity and Godot alike, a turn about y takes x away from z.
            "heading_deg": math.remainder(-degrees if second == 2 else degrees, 360) + 0.0,
        }
        obstacles.append(Obstacle.model_construct(**values))
    word, other = ("radians", "deg") if guessed == "rad" else ("degrees", "rad")
    guess = f'Guessed that rotations are in {word}. Call them "rotation_{other}" if they are not.'
    return obstacles, [guess] * bool(len(bare))


def _sizes(body: GameBody, second: int) -> tuple[_Sizes, bool]:
    """Along its own x and `second` axes, and whether it is round."""
    scale = _pair(body, "scale", second)
    names = [name for name in (*_ROUND, *_VECTORS) if _pair(body, name, second)]
    factor = (_ROUND | _VECTORS)[names[0]] if names else 1
    sizes = _pair(body, names[0], second) if names else _sides(body, second)
    if sizes is None and scale is None:
        raise InputError(f'{body.where}: has no size on the ground. Give it a "size" or "radius".')
    whole = np.multiply(sizes or 1.0, np.abs(scale or 1.0)) * factor
    if not (whole > 0).all():
        raise InputError(f"{body.where}: its size is not above zero. Fix it, or remove it.")
    shape = " ".join(str(body.fields.get(key, "")) for key in ("shape", "type", "kind"))
    if (names and names[0] in _ROUND) or _ROUND_SHAPE.search(shape):
        return (float(whole.max()),) * 2, True
    return (float(whole[0]), float(whole[1])), False


def _pair(body: GameBody, name: str, second: int) -> _Sizes | None:
    """A vector on the ground plan, given whole, axis by axis, or as one number for all axes."""
    value = body.fields.get(name)
    if isinstance(value, tuple):
        return value[0], value[min(second, len(value) - 1)]
    if value is not None:
        return (_number(body, name),) * 2
    across, along = name + "x", name + "xyz"[second]
    if across in body.fields:
        return _number(body, across), _number(body, along)
    return None


def _sides(body: GameBody, second: int) -> _Sizes | None:
    width, height, depth, length = (
        next((_number(body, name) for name in names if name in body.fields), None)
        for names in (("width", "w"), ("height", "h"), ("depth", "d"), ("length",))
    )
    if second == 2:  # Forward is z, and the height is off the plan.
        sides = [width, length if depth is None else depth]
    elif length is None:
        sides = [width, depth if height is None else height]
    else:
        sides = [length, width]
    given = [side for side in sides if side is not None]
    return (given[0], given[-1]) if given else None


def _angle(body: GameBody, second: int) -> tuple[float, str | None]:
    """About the upright axis, and its unit if the file says."""
    upright = 3 - second
    for name, value in body.fields.items():
        named = _ANGLE.fullmatch(name)
        if named is None or named[1] not in ("", "xyz"[upright]):
            continue
        if isinstance(value, tuple) and len(value) == 4:  # A quaternion, as x, y, z and w.
            return 2 * math.atan2(value[upright], value[3]), "rad"
        is_euler = isinstance(value, tuple) and len(value) == 3
        return value[upright] if is_euler else _number(body, name), named[2]
    return 0.0, None


def _number(body: GameBody, name: str) -> float:
    value = body.fields.get(name)
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e12:
        found = "missing" if value is None else reprlib.repr(value)
        raise InputError(f"{body.where}: its {name} is {found}; expected a number. Fix it.")
    return float(value)

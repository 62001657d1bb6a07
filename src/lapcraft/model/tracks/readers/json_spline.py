"""A route in JSON whose points are a spline's knots: Unity's with tangents, or Catmull–Rom."""

import re
import reprlib
from typing import Any

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.centre_line import guess_closed
from lapcraft.model.tracks.game import Scene
from lapcraft.model.tracks.limits import check_knot_count
from lapcraft.model.tracks.readers.json_points import point_of, vector_of
from lapcraft.model.tracks.splines import Spline, catmull_rom
from lapcraft.model.tracks.track import Floats

_HANDLE = "(?:tangent|handle|control)?{}(?:tangent|handle)?"
_POWERS = {"centripetal": 0.5, "chordal": 1.0, "catmullrom": 0.0, "uniform": 0.0}
"""By three.js's `curveType`."""


def follow_spline(
    scene: Scene, items: list[Any], about: dict[str, Any], closed: bool | None, source: object
) -> None:
    """If the scene's route is a spline's knots, put the curve through them in its place.

    `items` are the knots as the file has them, and `about` the keys of the objects round them.
    """
    knots = scene.route
    assert knots is not None
    fields = [_plain(item) for item in items]
    has_handles = any(_handle(knot, side) is not None for knot in fields for side in ("in", "out"))
    about = _plain(about)
    kind = re.sub("[^a-z]", "", str(about.get("curvetype", about.get("type"))).lower())
    power = _POWERS.get(kind, 0.5 if "catmull" in kind else None)
    if not has_handles and power is None and about.keys().isdisjoint(("knots", "spline")):
        return
    check_knot_count(len(knots), source)
    if not np.abs(knots).max() < 1e12:
        return  # It is refused with the other points.
    meets = bool(np.array_equal(knots[0], knots[-1]))
    if (closed := scene.closed if closed is None else closed) is None:
        plan = knots[:, np.sort(np.argsort(np.ptp(knots, axis=0))[-2:])]
        closed = meets or (len(np.unique(plan, axis=0)) > 2 and guess_closed(plan, 0.0)[0])
        shape, flag = ("a circuit", "--open") if closed else ("an open road", "--closed")
        scene.guesses += [f"Guessed that the spline is {shape}. Pass {flag} if not."] * (not meets)
    if has_handles:
        spline = _with_handles(knots, fields, scene.guesses, source)
    else:
        if power is None:
            scene.guesses.append(
                "The knots have no tangents; guessed a centripetal Catmull–Rom spline. Give a "
                '"curveType" of "uniform" or "chordal" for another.'
            )
        tension = point_of([about.get("tension"), 0]) if power == 0 else None
        spline = catmull_rom(
            knots[: -1 if meets and closed else None],
            closed,
            0.5 if power is None else power,
            float(np.clip(tension[0], -9, 9)) if tension else 0.5,
        )
    scene.route, among = spline.sampled(closed and not (meets and has_handles))
    scene.closed = closed
    if scene.widths is not None:
        scene.widths = np.interp(among, range(len(knots) + 1), [*scene.widths, scene.widths[0]])


def _plain(node: Any) -> dict[str, Any]:
    pairs = node.items() if isinstance(node, dict) else ()
    return {key.lower().removeprefix("m_").replace("_", ""): value for key, value in pairs}


def _handle(knot: dict[str, Any], side: str) -> Any:
    return next((knot[key] for key in knot if re.fullmatch(_HANDLE.format(side), key)), None)


def _with_handles(
    knots: Floats, fields: list[dict[str, Any]], guesses: list[str], source: object
) -> Spline:
    size = knots.shape[1]
    handles = np.zeros((2, *knots.shape))
    for index, knot in enumerate(fields):
        where = f"{source}, knot {index + 1}"
        for row, side in enumerate(("in", "out")):
            if (given := _handle(knot, side)) is not None:
                handles[row, index] = _numbers(given, size, f"{where}, tangent {side}")
        if size == 3 and (turn := knot.get("rotation")) is not None:
            # Unity keeps a knot's tangents in the knot's own frame.
            turn = turn.get("value", turn) if isinstance(turn, dict) else turn
            *axis, w = _numbers(turn, 4, f"{where}, rotation")
            twice = 2 * np.cross(axis, handles[:, index])
            handles[:, index] += w * twice + np.cross(axis, twice)
    # A smooth knot lies between its control points, so its two tangents oppose each other.
    as_tangents, as_places = ((a * b).sum(axis=1) for a, b in (handles, handles - knots))
    if np.mean(as_places < 0) > 0.5 > np.mean(as_tangents <= 0):
        guesses.append("Guessed that the knots' handles are places, and not offsets from them.")
        handles -= knots
    return Spline(knots, *handles)


def _numbers(given: Any, count: int, where: str) -> tuple[float, ...]:
    numbers = vector_of(given)
    if numbers is None or len(numbers) != count or max(map(abs, numbers)) > 1e12:
        raise InputError(
            f"{where}: got {reprlib.repr(given)}; expected {count} numbers, as "
            f"[{', '.join('xyzw'[:count])}] or an object with those keys."
        )
    return numbers

"""A rough line along a strip, found by walking it as a driver would: straight on if there is room.

That takes it over a crossroads, and its height keeps it on its own side of a bridge.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from lapcraft.model.tracks.geometry import directions, distances_along, norm
from lapcraft.model.tracks.meshes.ground import Strip
from lapcraft.model.tracks.track import Floats

_TURNS_RAD = np.radians(sorted(range(-99, 100, 3), key=abs))
_AROUND_RAD = np.radians(np.arange(0, 360, 5))
_LEAST_ROOM = 0.25
"""As a share of the usual half-width. With less, the road has ended."""
_STARTS = 5
_MOST_STEPS = 50_000


def walks(strip: Strip, near: Floats | None) -> Iterator[tuple[Floats, bool]]:
    """(n, 3) points, and whether they make a loop, from each of a few starts, or from `near`."""
    half = strip.width / 2
    points, faces = strip.ground.scattered(strip.holds, 64 if near is None else 20_000)
    if near is not None:
        nearest = np.argsort(norm(points[:, :2] - near))[:16]
        points, faces = points[nearest], faces[nearest]
    starts = list(zip(points, strip.ground.slopes[faces], strict=True))
    rooms = np.array([strip.room(at[None, :2], at, slope, 2 * half)[0] for at, slope in starts])
    return (_walk(strip, *starts[n]) for n in np.argsort(np.abs(rooms - 0.9 * half))[:_STARTS])


def _walk(strip: Strip, start: Floats, slope: Floats) -> tuple[Floats, bool]:
    half = strip.width / 2
    around = strip.room(start[:2] + half * directions(_AROUND_RAD), start, slope, 2 * half)
    heading = _AROUND_RAD[(around + np.roll(around, len(around) // 2)).argmax()]
    onward, closed = _trail(strip, start, slope, heading)
    if closed:
        return onward, True
    back, closed = _trail(strip, start, slope, heading + np.pi)
    return (back, True) if closed else (np.vstack([back[::-1], onward[1:]]), False)


def _trail(strip: Strip, point: Floats, slope: Floats, heading: float) -> tuple[Floats, bool]:
    half = strip.width / 2
    room = float(strip.room(point[None, :2], point, slope, half)[0])
    points, rooms, headings = [point], [room], [heading]
    visits: dict[tuple[float, ...], list[int]] = defaultdict(list)
    for step in range(1, min(int(20 * strip.length / half), _MOST_STEPS)):
        places = point[:2] + room / 2 * directions(heading + _TURNS_RAD)
        ahead = strip.room(places, point, slope, half)
        choice = int(np.argmax(ahead >= 0.97 * ahead.max()))
        room, heading = float(ahead[choice]), heading + _TURNS_RAD[choice]
        if room < _LEAST_ROOM * half:
            break
        point = np.append(places[choice], point[2] + (places[choice] - point[:2]) @ slope)
        (point,), (face,) = strip.grounded(point[None])
        slope = slope if face < 0 else strip.ground.slopes[face]
        cell = visits[tuple(point[:2] // half)]
        for earlier in cell:
            alike = np.cos(heading - headings[earlier])
            if step - earlier > 8 and abs(points[earlier][2] - point[2]) < half / 2:
                if alike > 0.95 and step - earlier > 16:
                    loop = np.array(points[earlier:])
                    passed = (loop[:8] - point)[:, :2] @ directions(np.array([heading]))[0] < 0
                    return loop[int(passed.sum()) :], True
                if alike < -0.95:  # It has turned round in a wide dead end.
                    turned = np.cos(np.array(headings[earlier:]) - headings[earlier]) < 0.5
                    kept = earlier + max(int(turned.argmax()), 1)
                    return _ended(np.array(points[:kept]), np.array(rooms[:kept]), half), False
        cell.append(step)
        points.append(point)
        rooms.append(room)
        headings.append(heading)
    return _ended(np.array(points), np.array(rooms), half), False


def _ended(trail: Floats, rooms: Floats, half: float) -> Floats:
    """The last steps veer into a corner of the road's end, so straight ones replace them."""
    last = distances_along(trail[::-1])[::-1] < 3 * half
    trail = trail[: np.flatnonzero(rooms >= 0.95 * rooms[last].max())[-1] + 1]
    if len(trail) < 6:
        return trail[:1]
    return np.vstack([trail[:-2], trail[-3] + 0.75 * (trail[-3] - trail[-5])])

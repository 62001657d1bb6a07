"""Works out how each rival moves from the places that a game gives. It runs only once translated.

Speeds are smoothed in the road's frame, where a bend adds no lag. A rival's heading is that of a
trailer towed along its path. So it holds at rest, and noise in the places does not add up.
"""

import math
from typing import Any

from lapcraft.compiler.translate.program import Storage
from lapcraft.compiler.translate.values import Records
from lapcraft.exports.scalars import DUE, gather, load
from lapcraft.model.cars.body import LENGTH, TOP_SPEED, WIDTH
from lapcraft.model.drivers import plan_table as layout
from lapcraft.model.drivers.plan_table import BodyPose, nearest_on_the_road, slide_to

MOST_RIVALS = 255
_SMOOTHING_BEATS = 0.12
_TOWING_LENGTHS = 0.25
_SEARCH_BEATS = 2.0
"""A search of the whole plan is slow, so one for a rival that is off the road waits this long."""

_FIELDS = (
    *("given_x_m", "given_y_m"),  # By the game, in the plan's frame; not finite if it is absent.
    *("sightings", "unseen_s", "nearness"),  # Since it appeared, and since it was last tracked.
    *("x_m", "y_m", "cosine", "sine", "along_m"),
    *("road_x", "road_y", "onwards_mps", "leftwards_mps"),  # The plan's direction there.
    *("searched_x_m", "searched_y_m", "unsearched_s"),
)


class RivalRecords(Records):
    """A record for each place in the game's list."""

    def __init__(self) -> None:
        self.count = MOST_RIVALS
        self.columns = {key: Storage(f"rival_{key}", MOST_RIVALS) for key in _FIELDS}


def track_rival(table: Any, block: Any, rival: Any, own_m: float) -> None:
    """Bring a rival up to date with the place that was last given for it."""
    x, y, elapsed_s = rival.given_x_m, rival.given_y_m, rival.unseen_s
    moved_x, moved_y = x - rival.x_m, y - rival.y_m
    if rival.sightings == 0.0:
        rival.along_m = own_m
    elif _has_jumped(table, block, rival, moved_x, moved_y):
        rival.sightings = 0.0
    place, found = _slide(table, block, x, y, rival.along_m + rival.onwards_mps * elapsed_s)
    rival.unsearched_s += elapsed_s
    searches = False
    if not found:
        strayed_m = abs(x - rival.searched_x_m) + abs(y - rival.searched_y_m)
        waited = rival.unsearched_s > _SEARCH_BEATS * table[layout.BEAT]
        searches = rival.sightings == 0.0 or (waited and strayed_m > load(block.parameters, WIDTH))
    if searches:
        rival.searched_x_m, rival.searched_y_m, rival.unsearched_s = x, y, 0.0
        known = min(rival.sightings, 1.0)
        facing: Any = x, y, known * rival.cosine, known * rival.sine
        place, found = _slide(table, block, x, y, nearest_on_the_road(table, *facing))
    road_x, road_y = place.cosine, -place.sine

    if rival.sightings == 0.0:  # Until it is seen again, it is taken to keep up with the car.
        rival.cosine, rival.sine = road_x, road_y
        rival.onwards_mps, rival.leftwards_mps = load(block.cars.speed_mps), 0.0
        rival.unsearched_s = 0.0 if searches else 1e9
    else:
        gain = elapsed_s / (elapsed_s + _SMOOTHING_BEATS * table[layout.BEAT])
        gain = max(gain, 1.0 / rival.sightings)
        mean_x, mean_y = road_x, road_y
        if not searches:
            mean_x, mean_y = 0.5 * (road_x + rival.road_x), 0.5 * (road_y + rival.road_y)
        onwards_mps = (moved_x * mean_x + moved_y * mean_y) / elapsed_s
        leftwards_mps = (moved_y * mean_x - moved_x * mean_y) / elapsed_s
        gain = 1.0 if searches else gain
        rival.onwards_mps += gain * (onwards_mps - rival.onwards_mps)
        rival.leftwards_mps += gain * (leftwards_mps - rival.leftwards_mps)
    rival.x_m, rival.y_m, rival.along_m, rival.unseen_s = x, y, place.along_m, 0.0
    rival.road_x, rival.road_y = road_x, road_y
    if rival.sightings > 0.0:
        _tow(table, block, rival, moved_x, moved_y)
    rival.sightings += 1.0


def velocity_of(rival: Any) -> tuple[Any, Any]:
    onwards, leftwards = rival.onwards_mps, rival.leftwards_mps
    return (
        onwards * rival.road_x - leftwards * rival.road_y,
        onwards * rival.road_y + leftwards * rival.road_x,
    )


def _has_jumped(table: Any, block: Any, rival: Any, moved_x: float, moved_y: float) -> Any:
    """Whether a rival has been put somewhere else, or another has taken its place in the list."""
    elapsed_s = rival.unseen_s
    by_x, by_y = velocity_of(rival)
    off_x, off_y = moved_x - by_x * elapsed_s, moved_y - by_y * elapsed_s
    doubt_mps = 0.5 * abs(rival.onwards_mps) + table[layout.GRIP] * elapsed_s
    if rival.sightings == 1.0:
        doubt_mps = 3.0 * load(block.parameters, TOP_SPEED)
    return math.hypot(off_x, off_y) > 0.5 * load(block.parameters, WIDTH) + doubt_mps * elapsed_s


def _slide(table: Any, block: Any, x: Any, y: Any, guess_m: Any) -> tuple[Any, Any]:
    """A place on the plan near a guess, and whether it is on the road there."""
    facing_x: Any = x, y, 1.0, 0.0
    place, gap_m = slide_to(table, BodyPose(*facing_x), guess_m, DUE)
    room_m = gather(table, place.station + (layout.LEFT if place.left_m > 0.0 else layout.RIGHT))
    beside = abs(place.left_m) < room_m + 0.5 * load(block.parameters, WIDTH)
    return place, beside and gap_m < table[layout.SPACING]


def _tow(table: Any, block: Any, rival: Any, moved_x: float, moved_y: float) -> None:
    """Turn a rival's heading along its path. One that is reversing is towed by its tail."""
    length = load(block.parameters, LENGTH)
    by_x, by_y = velocity_of(rival)
    backs = by_x * rival.cosine + by_y * rival.sine < -0.1 * length / table[layout.BEAT]
    per_m = (-1.0 if backs else 1.0) / (_TOWING_LENGTHS * length)
    x, y = rival.cosine + moved_x * per_m, rival.sine + moved_y * per_m
    size = max(math.hypot(x, y), 1e-9)
    rival.cosine, rival.sine = x / size, y / size

"""Works out how a car moves from the poses that a game gives. It runs only once translated.

Clean places give plain differences, which lag least. Places that jitter, as when they are rounded
to a pixel, go through an alpha-beta filter whose memory grows with the jitter. It works in the
car's own frame, where a steady bend adds no lag.
"""

import math
from typing import Any

from lapcraft.compiler.lanes import rounded
from lapcraft.compiler.translate.program import Member
from lapcraft.compiler.translate.values import RecordField
from lapcraft.exports.scalars import load, store
from lapcraft.model.cars.body import BRAKE, DRIVE, TOP_SPEED, WIDTH
from lapcraft.model.drivers import plan_table as layout


def _kept(*names: str) -> list[Any]:
    return [RecordField(Member(f"own_{name}", "float")) for name in names]


POSES, X_M, Y_M, HEADING = _kept("poses", "x_m", "y_m", "heading")
"""How many poses it has had since it was put down, and the last one."""
AHEAD_MPS, LEFT_MPS, TURN_RATE = _kept("ahead_mps", "left_mps", "turn_rate")
_ERROR_X_M, _ERROR_Y_M = _kept("error_x_m", "error_y_m")
"""The part of the last place that is taken to be jitter."""
_RAW_AHEAD, _RAW_LEFT, _CHANGE_AHEAD, _CHANGE_LEFT, _JITTER_M = _kept(
    "raw_ahead_mps", "raw_left_mps", "change_ahead_mps", "change_left_mps", "jitter_m"
)
_JITTER_POSES = 60.0
"""The jitter is a mean over about so many poses."""
_FASTEST_SPIN = 15.0
"""In radians a second. A heading that changes faster has been set by the game."""


def forget_motion() -> None:
    for each in (POSES, AHEAD_MPS, LEFT_MPS, TURN_RATE, _ERROR_X_M, _ERROR_Y_M):
        store(0.0, each)


def own_speed() -> Any:
    return abs(load(AHEAD_MPS)) + abs(load(LEFT_MPS))


def turn_to(heading: float) -> Any:
    """The short way round, from the last pose."""
    turn: Any = heading - load(HEADING)
    return turn - rounded(turn / math.tau) * math.tau


def was_put_elsewhere(block: Any, moved_m: float, turn: float, elapsed_s: float) -> Any:
    """Whether the car has gone further than it could have, even if another had struck it."""
    top_mps = load(block.parameters, TOP_SPEED)
    most_mps = 1.5 * own_speed() + 0.5 * top_mps if load(POSES) > 1.0 else 3.0 * top_mps
    reach_m = most_mps * elapsed_s + 0.25 * load(block.parameters, WIDTH) + 4.0 * load(_JITTER_M)
    return moved_m > reach_m or abs(turn) > 0.5 + _FASTEST_SPIN * elapsed_s


def take_step(setup: Any, block: Any, x_m: float, y_m: float, turn: float, step_s: float) -> None:
    """Bring the speeds up to date. A step describes its middle, and so does the heading used."""
    middle = load(HEADING) + 0.5 * turn
    cosine, sine = math.cos(middle), math.sin(middle)
    by_x, by_y = (x_m - load(X_M)) / step_s, (y_m - load(Y_M)) / step_s
    ahead, left = by_x * cosine + by_y * sine, by_y * cosine - by_x * sine
    pushes = load(block.parameters, DRIVE) + load(block.parameters, BRAKE)
    most_mps2 = max(pushes, setup.driver_table[layout.GRIP])
    _gauge_jitter(ahead, left, step_s, most_mps2)
    store(turn / step_s, TURN_RATE)
    if load(_JITTER_M) < 0.01 * most_mps2 * step_s * step_s or load(POSES) < 2.0:
        store(ahead, AHEAD_MPS)
        store(left, LEFT_MPS)
        store(0.0, _ERROR_X_M)
        store(0.0, _ERROR_Y_M)
        return
    memory_s = math.sqrt(load(_JITTER_M) / most_mps2)
    kept = memory_s / (memory_s + step_s)
    error_x, error_y = load(_ERROR_X_M) / step_s, load(_ERROR_Y_M) / step_s
    ahead += error_x * cosine + error_y * sine - load(AHEAD_MPS)
    left += error_y * cosine - error_x * sine - load(LEFT_MPS)
    store(load(AHEAD_MPS) + (1.0 - kept) * (1.0 - kept) * ahead, AHEAD_MPS)
    store(load(LEFT_MPS) + (1.0 - kept) * (1.0 - kept) * left, LEFT_MPS)
    store(kept * kept * step_s * (ahead * cosine - left * sine), _ERROR_X_M)
    store(kept * kept * step_s * (ahead * sine + left * cosine), _ERROR_Y_M)


def keep_pose(x_m: float, y_m: float, heading: float) -> None:
    store(x_m, X_M)
    store(y_m, Y_M)
    store(heading, HEADING)
    store(load(POSES) + 1.0, POSES)


def smoothed_place() -> tuple[Any, Any]:
    return load(X_M) - load(_ERROR_X_M), load(Y_M) - load(_ERROR_Y_M)


def _gauge_jitter(ahead: float, left: float, step_s: float, most_mps2: float) -> None:
    """Jitter is a change of speed that no pedal could make, and that the next step takes back."""
    change_ahead, change_left = ahead - load(_RAW_AHEAD), left - load(_RAW_LEFT)
    if load(POSES) > 2.0:
        undone = -change_ahead * load(_CHANGE_AHEAD) - change_left * load(_CHANGE_LEFT)
        jitter_m = max(math.sqrt(max(undone, 0.0)) - most_mps2 * step_s, 0.0) * step_s
        share = 1.0 / min(load(POSES) + 8.0, _JITTER_POSES)
        store(load(_JITTER_M) + share * (jitter_m - load(_JITTER_M)), _JITTER_M)
    store(ahead, _RAW_AHEAD)
    store(left, _RAW_LEFT)
    store(change_ahead, _CHANGE_AHEAD)
    store(change_left, _CHANGE_LEFT)

"""An exported `ace`'s `drive`, which needs only a game's clock and poses, and knows when to decide.

It runs only once translated.
"""

import math
from typing import Any, NamedTuple

from lapcraft.compiler.translate.primitives import number_in, refuse
from lapcraft.compiler.translate.program import Known, Member
from lapcraft.compiler.translate.values import RecordField
from lapcraft.exports import own_motion as own
from lapcraft.exports.interface import NO_SUCH_LEVEL, Wiring, decide, reset, take_level
from lapcraft.exports.levels import level_has_changed
from lapcraft.exports.own_motion import AHEAD_MPS, LEFT_MPS, POSES, TURN_RATE, X_M, Y_M
from lapcraft.exports.rivals import UNDECIDED_S, set_rival_pairs
from lapcraft.exports.scalars import load, store
from lapcraft.model.cars.game import Game

_TIME, _STEP_S, _OWED_S, _STEERING, _PEDAL = (
    RecordField(Member(name, "float"))
    for name in ("last_time", "usual_step_s", "owed_s", "held_steering", "held_pedal")
)
_LONGEST_STEP_S = 1.0


class Compass(NamedTuple):
    """What a game's heading means."""

    radians_per_heading: Any
    zero_rad: Any


def compass_of(game: Game) -> Compass:
    return Compass(
        Known(game.radians_per_heading, "radians_per_heading"),
        Known(math.radians(game.heading_zero_deg), "heading_zero_rad"),
    )


def drive(
    setup: Any,
    block: Any,
    wiring: Wiring,
    compass: Compass,
    time: float,
    x: float,
    y: float,
    heading: float,
    rivals: Any,
) -> tuple[Any, Any]:
    """Steering and pedal, each from -1 to 1. Call this at every physics step."""
    if level_has_changed() and not take_level(block, wiring):
        refuse(NO_SUCH_LEVEL)
    now_s, x_m = number_in(time), number_in(x) * wiring.metres_per_unit
    y_m = wiring.up_sign * number_in(y) * wiring.metres_per_unit
    angle = number_in(heading) * compass.radians_per_heading + compass.zero_rad
    if not abs(now_s) + abs(x_m) + abs(y_m) + abs(angle) < 1e12:
        return 0.0, 0.0
    if _is_due(setup, _observe(setup, block, wiring, now_s, x_m, y_m, angle)):
        set_rival_pairs(wiring, rivals)
        _decide_now(setup, block, wiring)
    return load(_STEERING), load(_PEDAL)


def _observe(
    setup: Any, block: Any, wiring: Wiring, now_s: float, x_m: float, y_m: float, angle: float
) -> Any:
    """Take in a pose. Gives the time for which the game has run since the last, or -1 if none."""
    step_s, usual_s = now_s - load(_TIME), load(_STEP_S)
    if load(POSES) > 0.0:
        moved_x, moved_y, turn = x_m - load(X_M), y_m - load(Y_M), own.turn_to(angle)
        moved_m = math.hypot(moved_x, moved_y)
        paused = step_s > 3.0 * usual_s and moved_m < 0.4 * own.own_speed() * step_s
        unknown = paused or not 0.0 <= step_s < _LONGEST_STEP_S
        if unknown or step_s == 0.0:
            usual_s = usual_s if usual_s > 0.0 else setup.step_s
            step_s = usual_s if unknown else 0.0
        if own.was_put_elsewhere(block, moved_m, turn, max(step_s, usual_s)):
            reset(block, wiring)
        elif step_s < 1e-6:
            return -1.0
        elif not unknown:
            own.take_step(setup, block, x_m, y_m, turn, step_s)
        if not unknown and step_s > 0.0:
            store(usual_s + 0.2 * (step_s - usual_s) if usual_s > 0.0 else step_s, _STEP_S)
    own.keep_pose(x_m, y_m, angle)
    store(now_s, _TIME)
    return step_s if load(POSES) > 1.0 else 0.0


def _is_due(setup: Any, step_s: float) -> Any:
    """Decisions fall on the nearest steps, so that on average they are a period apart.

    The first was made with no speed known, so the second follows at once.
    """
    if step_s < 0.0:
        return False
    period_s = setup.decision_steps * setup.step_s
    store(load(UNDECIDED_S) + step_s, UNDECIDED_S)
    owed_s = load(_OWED_S) + step_s if load(POSES) > 2.0 else period_s
    due = setup.three_way or owed_s > period_s - 0.49 * step_s or step_s == 0.0
    store(max(min(owed_s - period_s, 0.5 * period_s), -period_s) if due else owed_s, _OWED_S)
    return due


def _decide_now(setup: Any, block: Any, wiring: Wiring) -> None:
    """In the game's terms again."""
    per_m, side, up = 1.0 / wiring.metres_per_unit, wiring.side_sign, wiring.up_sign
    x_m, y_m = own.smoothed_place()
    speeds = load(AHEAD_MPS) * per_m, side * load(LEFT_MPS) * per_m, side * load(TURN_RATE)
    facing = math.cos(load(own.HEADING)), up * math.sin(load(own.HEADING))
    steering, pedal = decide(
        setup, block, wiring, (), *speeds, (), x_m * per_m, up * y_m * per_m, *facing
    )
    store(steering, _STEERING)
    store(pedal, _PEDAL)
    store(0.0, UNDECIDED_S)

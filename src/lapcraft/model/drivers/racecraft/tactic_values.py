"""The values that `ace`'s tactics go by. They are in the car's own units, and can be genes."""

import json
from pathlib import Path
from typing import Any

from pydantic import Field

from lapcraft.io.schema import Schema

TUNED_FILE = Path(__file__).with_name("tactic_values.json")
_TUNED = json.loads(TUNED_FILE.read_bytes())

RANGES: dict[str, tuple[float, float]] = {}
"""Of the values that were tuned by racing."""


def _tuned(key: str, low: float, high: float) -> Any:
    RANGES[key] = low, high
    return Field(_TUNED[key], ge=low, le=high)


class TacticValues(Schema):
    sees_rivals: float = Field(1.0, ge=0, le=1)
    """At 0 it drives as if it were alone, and so makes a careless opponent."""
    lane: float = Field(0.0, ge=-1, le=1)
    """Where it drives when it can: 0 is the racing line, 1 the left edge and −1 the right."""
    headway_beats: float = _tuned("headway_beats", 0.05, 2)
    """The time that it leaves to a car ahead, besides that in which it reacts."""
    spare_braking: float = _tuned("spare_braking", 0.1, 1)
    """The share of its grip that it counts on for slowing behind one."""
    bend_doubt: float = _tuned("bend_doubt", 0, 1)
    """The share of that which it gives up if the car ahead is cornering at the limit."""
    back_out_beats: float = _tuned("back_out_beats", 0.3, 10)
    """About how long it takes to drop behind a car that leaves it no room."""
    gap_widths: float = _tuned("gap_widths", 0, 1.5)
    """It draws alongside a car only if it will have this gap at the side."""
    daring: float = _tuned("daring", 1, 30)
    """For each width beyond that gap, it goes by faster by what it could shed in so many beats."""
    berth_widths: float = _tuned("berth_widths", 0, 3)
    """The gap that it prefers, beyond the least."""
    closing_berth_widths: float = _tuned("closing_berth_widths", 0, 5)
    """That grows by up to this much for a car that is far slower."""
    foresight_beats: float = _tuned("foresight_beats", 0.2, 8)
    """How far past a meeting it predicts a rival's line."""
    drift_beats: float = _tuned("drift_beats", 0, 6)
    """How long it expects a rival to go on moving across its lane."""
    steady_widths: float = _tuned("steady_widths", 0.02, 2)
    """It is wary of a car ahead that has been drifting by more than this in a beat."""
    doubt_widths: float = _tuned("doubt_widths", 0, 3)
    """It expects such a car to move this much more in a beat, to either side."""
    wary_worth: float = _tuned("wary_worth", 0, 10)
    """The cost of passing such a car closely, where being held up costs 1."""
    commitment: float = _tuned("commitment", 0.05, 2)
    """The share of its brakes that it counts on to back out. With less, it more often goes on."""
    attack_lengths: float = _tuned("attack_lengths", 0, 10)
    """It pulls out this far before a slower car would hold it up."""
    attack_beats: float = _tuned("attack_beats", 0, 10)
    """And this much sooner, at the speed at which it is closing."""
    patience: float = _tuned("patience", 0.005, 0.3)
    """A car must be this much slower in pace for a pass to be fully worth trying."""
    trust: float = _tuned("trust", 0, 1)
    """The share of a move across the road that it counts on before it is made."""
    tuck_lengths: float = _tuned("tuck_lengths", 0, 5)
    """It keeps to its own side of a car ahead until it is this far behind."""
    courtesy_lengths: float = _tuned("courtesy_lengths", 0.5, 10)
    """It leaves room for a car that has pulled out and is this near."""
    courtesy_beats: float = _tuned("courtesy_beats", 0, 10)
    """Or that will be in this time."""
    line_worth: float = _tuned("line_worth", 0.01, 3)
    """The cost of a lane at the edge, where being held up costs 1."""
    courtesy_worth: float = _tuned("courtesy_worth", 0, 2)
    """How much a car that has pulled out counts, where one alongside counts 1 more."""
    side_lane: float = _tuned("side_lane", 0, 1)
    """Beside a car, it prefers a lane at least this far to its own side."""
    side_worth: float = _tuned("side_worth", 0, 10)
    """The cost of each whole lane short of that."""
    room_worth: float = _tuned("room_worth", 0.5, 20)
    """That of each width by which it would squeeze a car alongside."""
    berth_worth: float = _tuned("berth_worth", 0, 3)
    """That of passing with none of the gap that it prefers."""
    switch_worth: float = _tuned("switch_worth", 0, 5)
    """That of crossing behind a car to its other side, at the last moment."""
    change_cost: float = _tuned("change_cost", 0.05, 2)
    """The cost of changing its mind about a lane."""
    across_widths: float = _tuned("across_widths", 0.1, 3)
    """The most that it moves across the road in a beat."""
    swerve_widths: float = _tuned("swerve_widths", 0.1, 4)
    """The most by which that changes in a beat."""
    concession: float = _tuned("concession", 0, 0.3)
    """The share of its speed that it gives up beside a quicker car, to settle a pass."""
    caution: float = _tuned("caution", 0, 0.3)
    """The share of its speed that it gives up off the racing line, which it has not rehearsed."""


TACTIC_KEYS, TUNED_KEYS = tuple(TacticValues.model_fields), tuple(RANGES)
(
    SEES_RIVALS, LANE, HEADWAY, SPARE_BRAKING, BEND_DOUBT, BACK_OUT, GAP, DARING, BERTH,
    CLOSING_BERTH, FORESIGHT, DRIFT, STEADY, DOUBT, WARY_WORTH, COMMITMENT, ATTACK_LENGTHS,
    ATTACK_BEATS, PATIENCE, TRUST, TUCK_LENGTHS, COURTESY_LENGTHS, COURTESY_BEATS, LINE_WORTH,
    COURTESY_WORTH, SIDE_LANE, SIDE_WORTH, ROOM_WORTH, BERTH_WORTH, SWITCH_WORTH, CHANGE_COST,
    ACROSS, SWERVE, CONCESSION, CAUTION,
) = range(len(TACTIC_KEYS))  # fmt: skip

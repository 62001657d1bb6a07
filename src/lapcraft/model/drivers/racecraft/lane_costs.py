"""What a rival adds to the cost of each lane, where being held up by it costs 1."""

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import (
    Lanes,
    clamp,
    load,
    maximum,
    store,
    where,
)
from lapcraft.model.cars.body import LENGTH, WIDTH
from lapcraft.model.drivers import ace_rows as rows
from lapcraft.model.drivers.ace_rows import tactic
from lapcraft.model.drivers.kind import DecisionInputs
from lapcraft.model.drivers.racecraft import tactic_values as value
from lapcraft.model.drivers.racecraft.encounter import (
    Encounter,
    Meetings,
    clearances,
    pace_of,
)
from lapcraft.model.drivers.racecraft.own_car import CHOICES, OwnCar, lane_choice, ramp
from lapcraft.model.drivers.racecraft.rival_paths import (
    RivalOnPlan,
)
from lapcraft.model.drivers.racecraft.safe_speed import following_mps
from lapcraft.model.drivers.road_lanes import offset_of

_OPENING_PATIENCE = 3.0
_RUN_UP_LENGTHS = 12.0
"""A car that has backed away to get a run-up must still want to pass."""


@inlined
def in_the_way(given: DecisionInputs, own: OwnCar, rival: RivalOnPlan, pair: Encounter) -> Lanes:
    """From 0 to 1: how much a rival is a slower car that will hold this one up."""
    early_m = load(given.parameters, LENGTH) * tactic(given, value.ATTACK_LENGTHS) * own.boldness
    early_m += pair.closing_mps * own.beat_s * tactic(given, value.ATTACK_BEATS)
    early_m += where(own.squeezing, _RUN_UP_LENGTHS * load(given.parameters, LENGTH), 0.0)
    held_mps = own.speed_mps - following_mps(given, own, rival, pair.gap_m - pair.kept_m - early_m)
    patience = tactic(given, value.PATIENCE) * where(own.opening, _OPENING_PATIENCE, 1.0)
    slower = ramp((own.pace - pace_of(rival)) * own.boldness * own.boldness / patience)
    weight = ramp(held_mps / (0.1 * own.brisk_mps)) * slower * own.launched
    return where(rival.on_road & (rival.ahead_m > 0.0), weight, 0.0)


@inlined
def abreast(given: DecisionInputs, own: OwnCar, rival: RivalOnPlan, pair: Encounter) -> Lanes:
    """How much each must keep to its side: fully side by side, and less once one has pulled out."""
    length, leads = load(given.parameters, LENGTH), rival.ahead_m > 0.0
    courtesy, closing_m = tactic(given, value.COURTESY_LENGTHS), pair.closing_mps * own.beat_s
    lengths = where(leads, tactic(given, value.TUCK_LENGTHS), courtesy / own.boldness)
    near_m = length * (0.1 + lengths)
    near_m += closing_m * where(leads, 1.5, tactic(given, value.COURTESY_BEATS))
    free = own.squeezing & leads & (pair.gap_m > length)  # The room may be on its other side.
    near = where(rival.on_road & ~free, ramp(2.0 - 2.0 * pair.gap_m / near_m), 0.0)
    alongside = ramp(1.5 - pair.gap_m / (0.5 * length + closing_m))
    pulled_out = ramp(2.5 * abs(pair.aside_m) / pair.apart_m - 0.75)
    return near * pulled_out * (tactic(given, value.COURTESY_WORTH) + alongside)


@inlined
def add_costs(
    given: DecisionInputs,
    own: OwnCar,
    pair: Encounter,
    meetings: Meetings,
    hindering: Lanes,
    beside: Lanes,
) -> None:
    width, (one, two, three) = load(given.parameters, WIDTH), meetings
    closing = pair.closing_mps / own.brisk_mps
    berth = tactic(given, value.CLOSING_BERTH) * ramp(0.5 * closing) + 2.0 * own.wariness
    per_berth = 1.0 / (width * (0.05 + tactic(given, value.BERTH) / own.boldness + berth))
    per_apart = 1.0 / pair.apart_m
    per_tight = 1.0 / (width * (0.1 + closing / tactic(given, value.DARING)))
    berth_worth = tactic(given, value.BERTH_WORTH) + tactic(given, value.WARY_WORTH) * own.wariness
    room_worth = tactic(given, value.ROOM_WORTH) / width
    side, side_lane = where(pair.aside_m > 0.0, 1.0, -1.0), tactic(given, value.SIDE_LANE)
    side_worth = tactic(given, value.SIDE_WORTH) * ramp(1.5 - 0.5 * closing)
    # Crossing behind a rival is dearer the sooner they meet, and the more it has chosen its side.
    leaning_m = pair.aside_m + load(given.memory, rows.ACROSS_MPS) * own.beat_s
    soon = ramp(1.5 - pair.gap_m / (3.0 * pair.closing_mps * own.beat_s + pair.kept_m))
    switching = tactic(given, value.SWITCH_WORTH) * soon * clamp(leaning_m * per_apart, -1.0, 1.0)
    for choice in range(CHOICES):
        lane = lane_choice(own, choice)
        left_m, right_m = clearances(
            meetings,
            offset_of(lane, one.edges_m),
            offset_of(lane, two.edges_m),
            offset_of(lane, three.edges_m),
        )
        either_m = maximum(left_m, right_m) - pair.needed_m
        held = 0.5 * (ramp(-either_m * per_apart) + ramp(1.0 - either_m * per_tight))
        held += berth_worth * ramp(1.0 - either_m * per_berth)
        held += maximum(where(left_m > right_m, -switching, switching), 0.0)
        own_side_m = where(pair.aside_m > 0.0, left_m, right_m) - pair.needed_m
        squeezed = room_worth * maximum(-own_side_m, 0.0)
        squeezed += berth_worth * ramp(1.0 - own_side_m * per_berth)
        squeezed += side_worth * maximum(side_lane - side * lane, 0.0)
        row = given.shape[rows.FIRST_INPUT] + choice
        store(load(given.signals, row) + hindering * held + beside * squeezed, given.signals, row)

"""The `ace` driver: reflexes that follow a plan, with notes from rehearsing it. It reads no rays.

All that the reflexes see is in units of the car's own grip, and of a *beat*: about the time that
the car needs to mend an error. So one set of them drives cars of every size.
"""

from collections.abc import Mapping, Sequence
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import (
    Lanes,
    bits,
    clamp,
    every,
    gather,
    load,
    load_own,
    maximum,
    minimum,
    rounded,
    sqrt,
    store,
    to_int,
    update,
    where,
)
from lapcraft.compiler.stages import Stage
from lapcraft.model.cars.body import (
    BRAKE,
    DRIVE,
    LEAST_SPEED,
    LENGTH,
    ROLLING,
    TOP_SPEED,
    WIDTH,
    Body,
    pulsed,
)
from lapcraft.model.drivers import plan_table as layout
from lapcraft.model.drivers import reflexes
from lapcraft.model.drivers.ace_rows import (
    FIRST_INPUT,
    LANE,
    LANE_RATE,
    LAST_PUSH,
    LAST_TURN,
    LIMIT_BEATS,
    LIMITED,
    MEMORY_ROWS,
    MORE_SPEED,
    MOST_MPS,
    OFFSETS_ROW,
    OVERSTEP,
    SPEEDS_ROW,
    SWERVE_MPS2,
    THREE_WAY,
    dial,
)
from lapcraft.model.drivers.dials import PACE
from lapcraft.model.drivers.kind import MAX_WEIGHTS, DecisionInputs, DriverKind, Weight, filled
from lapcraft.model.drivers.plan import Plan, plan_for
from lapcraft.model.drivers.plan_table import PlanPosition, beat_at, follow, plan_table, station_at
from lapcraft.model.drivers.racecraft.tactic_values import TACTIC_KEYS, TacticValues
from lapcraft.model.drivers.racecraft.tactics import choose_tactics
from lapcraft.model.drivers.reflexes import react
from lapcraft.model.drivers.road_lanes import curvature_in, edge_beside, speed_squared_in
from lapcraft.model.drivers.tunables import UsualGene
from lapcraft.model.sensors.nearby import Lookout
from lapcraft.model.tracks.track import Floats, Track

MAX_PLANS = 1000
MAX_NOTES = 500_000
_ASTRAY_WIDTHS = 0.3
_LEAST_BRAKING, _SPARE_BRAKING = 0.12, 1.2
"""Shares of its brakes, in a bend and on a straight, where drag may help them."""
_LEAST_TRACTION = 0.02
"""The square of the share of its traction that a car with wheelspin may use in any bend."""
_MOST_RIVALS, _LOOKOUT_LENGTHS = 6, 12.0
_MOST_PERIOD_S = 0.04
_MOST_OFFSET, _STEEPEST_RETURN = 0.2, 0.25
"""A car that is far off the line heads back as if it were off by no more than this share of
grip × beat², and at no more than about this angle."""


@inlined
def _notes_at(given: DecisionInputs, along_m: Lanes) -> tuple[Lanes, Lanes]:
    """The offset in car widths and the change of speed, between two notes."""
    table, parameters = given.table, given.parameters
    count = table[layout.NOTES]
    if count == 0.0:
        return every(0.0), every(0.0)
    at = along_m * table[layout.NOTES_PER_M]
    before = clamp(rounded(at - 0.5), 0.0, count - 1)
    after = where(before < count - 1, before + 1.0, (1.0 - table[layout.CLOSED]) * before)
    share = clamp(at - before, 0.0, 1.0)
    one, two = to_int(before + table[layout.FIRST_NOTE]), to_int(after + table[layout.FIRST_NOTE])
    offset = load_own(parameters, one + given.shape[OFFSETS_ROW])
    offset += share * (load_own(parameters, two + given.shape[OFFSETS_ROW]) - offset)
    change = load_own(parameters, one + given.shape[SPEEDS_ROW])
    change += share * (load_own(parameters, two + given.shape[SPEEDS_ROW]) - change)
    return offset, change


@inlined
def _see_walls(given: DecisionInputs, place: PlanPosition, lane_m: Lanes, look_m: Lanes) -> Lanes:
    """Store the inputs for the walls, and add to `OVERSTEP`. Gives room left less right."""
    table, width = given.table, load(given.parameters, WIDTH)
    signals, first, per_width = given.signals, given.shape[FIRST_INPUT], 1.0 / width
    half_m = 0.5 * (width * abs(place.cosine) + load(given.parameters, LENGTH) * abs(place.sine))
    left_m = gather(table, place.station + layout.LEFT)
    right_m = gather(table, place.station + layout.RIGHT)
    left = (left_m - place.left_m - half_m) * per_width
    right = (right_m + place.left_m - half_m) * per_width
    over = clamp(-minimum(left, right), 0.0, 1.0) * given.period_s
    update(given.due, load(given.memory, OVERSTEP) + over, given.memory, OVERSTEP)
    nearer = clamp(1.0 - 2.0 * left, 0.0, 1.5) - clamp(1.0 - 2.0 * right, 0.0, 1.5)
    store(nearer, signals, first + reflexes.WALL)

    # A car that is well off the line, as after a start, may have a wall closing in on its side.
    outside_m = abs(place.left_m) - where(place.left_m * lane_m > 0.0, abs(lane_m), 0.0)
    closing, astray = every(0.0), outside_m * per_width - _ASTRAY_WIDTHS
    if bits(astray > 0.0):
        at, step = place.along_m / table[layout.SPACING], look_m * (0.5 / table[layout.SPACING])
        side = to_int(where(place.left_m > 0.0, layout.LEFT, layout.RIGHT))
        for number in range(1, 5):
            room_m = gather(table, station_at(table, rounded(at + number * step)) + side)
            lacking_m = abs(place.left_m) + 0.7 * width - room_m
            closing = maximum(closing, lacking_m * (12.0 / number) / look_m)
        closing = minimum(closing, 3.0) * clamp(4.0 * astray, 0.0, 1.0)
    store(where(place.left_m > 0.0, closing, -closing), signals, first + reflexes.WALL_AHEAD)
    return left_m - right_m


@inlined
def _in_lane(
    given: DecisionInputs, place: PlanPosition, rolling: Lanes
) -> tuple[Lanes, Lanes, Lanes]:
    """Its lane's offset, how fast that is moving left, and the curvature that changing it adds."""
    table, lane, lane_rate = given.table, load(given.memory, LANE), load(given.memory, LANE_RATE)
    edge_m, slope = edge_beside(table, place.station, lane)
    past_m = place.along_m - rounded(place.along_m / table[layout.SPACING]) * table[layout.SPACING]
    onwards_mps = load(given.cars.speed_mps) / maximum(1.0 - place.curvature * place.left_m, 0.5)
    swing = (lane_rate * slope + load(given.memory, SWERVE_MPS2) / rolling) / rolling
    return lane * (edge_m + slope * past_m), lane * slope * onwards_mps + lane_rate * edge_m, swing


@inlined
def _see(given: DecisionInputs, place: PlanPosition, rolling: Lanes, beat_s: Lanes) -> None:
    """Store the reflexes' inputs. `rolling` is the speed, or a walking pace if that is more."""
    table, cars, signals, first = given.table, given.cars, given.signals, given.shape[FIRST_INPUT]
    speed, sideways = load(cars.speed_mps), load(cars.sideways_mps)
    yaw_rate, per_grip = load(cars.yaw_rate_radps), 1.0 / table[layout.GRIP]
    offset, change = _notes_at(given, place.along_m)
    lane, lane_rate = load(given.memory, LANE), load(given.memory, LANE_RATE)
    off_line = bits(abs(lane) + abs(lane_rate) > 0.0)
    lane_m, lane_mps, swing, curving = every(0.0), every(0.0), every(0.0), place.curvature
    if off_line:
        lane_m, lane_mps, swing = _in_lane(given, place, rolling)
        curving = curvature_in(table, place.station, lane, curving) + swing
        # Notes that gain time were rehearsed only on the racing line.
        change = minimum(change, change * maximum(1.0 - 3.0 * abs(lane), 0.0))
        offset *= 1.0 - abs(lane)
    share = dial(given, PACE) * (1.0 + change) * (1.0 + load(given.memory, MORE_SPEED))
    squared, look_m = speed * speed + sideways * sideways, rolling * beat_s

    at, planned = place.along_m / table[layout.SPACING], every(1.0)
    for number in range(len(reflexes.NEEDED_BEATS)):
        ahead = rounded(at + 1.0 + look_m * (reflexes.NEEDED_BEATS[number] / table[layout.SPACING]))
        wanted = gather(table, station_at(table, ahead) + layout.SPEED_SQUARED)
        if off_line:
            wanted = speed_squared_in(table, station_at(table, ahead), lane, wanted)
        planned = wanted if number == 0 else planned
        lacking = share * share * wanted - where(speed > 0.0, squared, 0.0)
        needed = lacking * (0.5 * per_grip / table[layout.SPACING]) / (ahead - at)
        store(clamp(needed, -2.0, 1.5), signals, first + reflexes.NEEDED + number)
    per_curvature = rolling * rolling * per_grip
    store(clamp(curving * per_curvature, -2.0, 2.0), signals, first + reflexes.BEND)
    for number in range(len(reflexes.BEND_BEATS)):
        ahead = rounded(at + look_m * (reflexes.BEND_BEATS[number] / table[layout.SPACING]))
        curvature = gather(table, station_at(table, ahead) + layout.CURVATURE)
        if off_line:
            later = clamp(lane + lane_rate * beat_s * reflexes.BEND_BEATS[number], -1.0, 1.0)
            curvature = curvature_in(table, station_at(table, ahead), later, curvature) + swing
        bend = clamp(curvature * per_curvature, -2.0, 2.0)
        store(bend, signals, first + reflexes.BEND + 1 + number)

    # An offset towards the nearer wall makes up for sliding wide, so it fades at lower speeds.
    inwards = offset * _see_walls(given, place, lane_m, look_m) < 0.0
    fade = where(inwards, clamp(2.5 * squared / planned - 1.25, 0.0, 1.0), 1.0)
    off_m = place.left_m - lane_m - fade * offset * load(given.parameters, WIDTH)
    unit_m = table[layout.GRIP] * beat_s * beat_s
    most_m = minimum(_MOST_OFFSET * unit_m, _STEEPEST_RETURN * look_m)
    store(10.0 * clamp(off_m, -most_m, most_m) / unit_m, signals, first + reflexes.OFFSET)
    drift = (rolling * place.sine + sideways * place.cosine - lane_mps) * per_grip / beat_s
    store(clamp(5.0 * drift, -4.0, 4.0), signals, first + reflexes.DRIFT)
    slide = sideways / (rolling * table[layout.SLIP])
    store(clamp(0.5 * slide, -3.0, 3.0), signals, first + reflexes.SLIDE)
    spare_yaw = (yaw_rate - speed * curving) * rolling * per_grip
    store(clamp(spare_yaw, -3.0, 3.0), signals, first + reflexes.YAW)
    store(load(given.memory, LAST_TURN), signals, first + reflexes.LAST_TURN)

    store(1.0, signals, first + reflexes.BIAS)
    store(sqrt(squared) / load(given.parameters, TOP_SPEED), signals, first + reflexes.SPEED)
    used = minimum(abs(yaw_rate * speed) * per_grip, 1.5)
    store(used * used, signals, first + reflexes.GRIP_USED)
    store(load(given.memory, LAST_PUSH), signals, first + reflexes.LAST_PUSH)
    lag_s = rolling * table[layout.SLIP] * per_grip
    store(3.0 * lag_s / beat_s, signals, first + reflexes.LAG)


@inlined
def _held_back(
    given: DecisionInputs, place: PlanPosition, limited: Lanes, steering: Lanes, push: Lanes
) -> tuple[Lanes, Lanes]:
    """Keep to the tactics' limit, with only the grip that the bend leaves. Back along the road."""
    table, speed, most_mps = given.table, load(given.cars.speed_mps), load(given.memory, MOST_MPS)
    allowed = (most_mps - speed) / (LIMIT_BEATS * table[layout.BEAT])
    used = load(given.signals, given.shape[FIRST_INPUT] + reflexes.GRIP_USED)
    hardest = -_SPARE_BRAKING * table[layout.BRAKING] * maximum(1.0 - used, _LEAST_BRAKING)
    push = where(limited, minimum(push, maximum(allowed, hardest) / table[layout.GRIP]), push)
    aligning = where(table[layout.SPIN] + table[layout.TURN] * speed > 0.0, -4.0, 4.0) * place.sine
    return where(
        limited & (most_mps < 0.0) & (speed < 0.0), clamp(aligning, -1.0, 1.0), steering
    ), push


@Stage
def decide_ace(given: DecisionInputs) -> tuple[Lanes, Lanes]:
    table, parameters, cars, due = given.table, given.parameters, given.cars, given.due
    speed, grip = maximum(load(cars.speed_mps), 0.0), table[layout.GRIP]
    beat_s = beat_at(given, speed)
    rolling = maximum(speed, 1.2 * load(parameters, LENGTH) / beat_s)
    place = follow(given)
    _see(given, place, rolling, beat_s)
    turn, slide, push = react(parameters, given.row, given.signals, given.shape[FIRST_INPUT])

    full_yaw = table[layout.SPIN] + table[layout.TURN] * rolling
    full_yaw /= 1.0 + rolling * (table[layout.TURN_FADE] + table[layout.UNDERSTEER] * rolling)
    per_turn = grip / maximum(rolling * full_yaw, 1e-9)
    steering = clamp(turn * per_turn + slide * table[layout.SLIP_STEERING], -1.0, 1.0)
    update(due, steering / (per_turn + table[layout.SLIP_STEERING]), given.memory, LAST_TURN)

    limited, most_mps = load(given.memory, LIMITED) > 0.0, load(given.memory, MOST_MPS)
    if bits(limited):
        steering, push = _held_back(given, place, limited, steering, push)
    drag = speed * (table[layout.DRAG_PER_S] + table[layout.DRAG_PER_M] * speed)
    used = load(given.signals, given.shape[FIRST_INPUT] + reflexes.GRIP_USED)
    spinning = table[layout.SPINNING] * sqrt(maximum(1.0 - used, _LEAST_TRACTION))
    wanted = minimum(push * grip + drag + load(parameters, ROLLING), spinning)
    power = where(wanted > 0.0, load(parameters, DRIVE), load(parameters, BRAKE))
    fade = where(wanted > 0.0, table[layout.DRIVE_FADE], table[layout.BRAKE_FADE])
    power = maximum(power / (1.0 + fade * speed), 1e-9)
    # However far it is off the line, it keeps moving, so that it can steer back.
    creeping = speed < minimum(dial(given, PACE), 0.25) * load(parameters, LENGTH) / beat_s
    creeping &= ~limited | (most_mps > speed)
    least = minimum(0.3 + load(parameters, ROLLING) / power, spinning / power)
    if given.shape[THREE_WAY]:  # A car with such friction would stop between two pulses.
        sticky = load(parameters, ROLLING) + load(parameters, LEAST_SPEED) > 0.0
        least = where(sticky, 1.0, least)
    pedal = clamp(wanted / power, where(creeping, minimum(least, 1.0), -1.0), 1.0)
    update(due, pedal * power / grip, given.memory, LAST_PUSH)
    if given.shape[THREE_WAY]:
        return pulsed(steering, cars.owed_steering, due), pulsed(pedal, cars.owed_pedal, due)
    return steering, pedal


def decision_steps(car: Body) -> int:
    """The physics steps between decisions that the built-in reflexes were trained for."""
    steps = min(_MOST_PERIOD_S, car.response.beat_s / 10) / car.step_s
    return 1 if car.controls == "three_way" else max(int(steps + 1e-6), 1)


class Ace(TacticValues, DriverKind):
    PARAMETERS: ClassVar[tuple[str, ...]] = ("weights", "offsets", "speeds", *TACTIC_KEYS)
    DECIDE: ClassVar[Stage] = decide_ace
    TACTICS: ClassVar[Stage] = choose_tactics
    LONE_TACTICS: ClassVar[tuple[str, ...]] = ("mistakes", "driver.lane")
    GENES: ClassVar[tuple[UsualGene, ...]] = (UsualGene("weights", -100, 100, unit=0.1),)
    MEMORY: ClassVar[int] = MEMORY_ROWS
    FINDS_ITS_WAY: ClassVar[bool] = True
    PACES_ITSELF: ClassVar[bool] = True
    TRAINS_ON_GPU: ClassVar[bool] = True

    kind: Literal["ace"] = "ace"
    margin: float = Field(0.15, ge=0, le=2)
    """The gap between the car and the walls on a new plan, and when it passes, in car widths.
    It cannot be a gene."""
    weights: tuple[Weight, ...] = Field((), max_length=MAX_WEIGHTS)
    """Of the reflexes. Empty is the built-in ones for the car's dynamics model."""
    plans: tuple[Plan, ...] = Field((), max_length=MAX_PLANS)
    """One for each track that it has rehearsed. On any other it makes a new one."""
    offsets: tuple[Annotated[float, Field(ge=-10, le=10)], ...] = Field((), max_length=MAX_NOTES)
    """The notes that move the line to the left, in car widths, for one plan after another."""
    speeds: tuple[Annotated[float, Field(ge=-0.9, le=1)], ...] = Field((), max_length=MAX_NOTES)
    """The notes that add a share to the plan's speed."""

    @model_validator(mode="after")
    def _has_a_note_for_each_place(self) -> Self:
        count = self.first_note(len(self.plans))
        if {len(self.offsets), len(self.speeds)} != {count}:
            raise ValueError(f"its plans need {count} offsets and speeds. Train it again.")
        return self

    def first_note(self, plan: int) -> int:
        return sum(each.note_count for each in self.plans[:plan])

    def plan_number(self, track: Track | None, car: Body) -> int | None:
        """Which of its own plans is for this track. With no track, it is the only one."""
        if track is None:
            return 0 if len(self.plans) == 1 else None
        return next((at for at, plan in enumerate(self.plans) if plan.suits(track, car)), None)

    def fitted_to(self, car: Body) -> Self:
        weights = self.weights or reflexes.trained_weights(dict(car)["model"])
        return self.model_copy(update={"weights": filled(weights, reflexes.WEIGHTS)})

    def prepared_for(self, tracks: Sequence[Track], car: Body) -> Self:
        ace = self
        for track in tracks:
            if ace.plan_number(track, car) is None:
                plan = plan_for(track, car, self.margin)
                blank = (0.0,) * plan.note_count
                notes = {"offsets": ace.offsets + blank, "speeds": ace.speeds + blank}
                ace = ace.model_copy(update=notes | {"plans": (*ace.plans, plan)})
        return ace

    def shape(self, car: Body, rows: Mapping[str, slice]) -> list[int]:
        names = "driver.offsets", "driver.speeds", "pace", f"driver.{TACTIC_KEYS[0]}"
        return [
            *(rows[name].start for name in names),
            len(car.input_names),
            car.controls == "three_way",
        ]

    def table(self, car: Body, track: Track | None, origin: tuple[float, float]) -> Floats:
        if (number := self.plan_number(track, car)) is not None:
            return plan_table(self.plans[number], car, origin, self.first_note(number), self.margin)
        if track is None:
            raise ValueError("This driver follows a plan of the road. Name a --track.")
        return plan_table(plan_for(track, car, self.margin), car, origin, None, self.margin)

    def lookout(self, car: Body) -> Lookout:
        stopping_s = car.top_speed_mps / max(min(car.brake_mps2, car.response.grip_mps2), 1e-6)
        return Lookout(
            _MOST_RIVALS, _LOOKOUT_LENGTHS * car.length_m, stopping_s + 4 * car.response.beat_s
        )

    def signal_count(self, car: Body) -> int:
        return len(car.input_names) + reflexes.INPUTS

"""Solid cars: the loop that steps every group of a race in turn, and lets the cars meet.

After each move the cars are copied into their race's bodies, where their rays will find each
other. Those that touch rebound and are pushed apart, each push is held against the walls, and
only then is the step scored.
"""

import math
from typing import NamedTuple

from lapcraft.compiler.jit import inlined, kernel
from lapcraft.compiler.lanes import LANES, Array, Record, bits, load, lowest, store, update
from lapcraft.compiler.pins import pin, pinned
from lapcraft.compiler.stages import call
from lapcraft.model.cars.body import INERTIA, LENGTH, MASS, WIDTH
from lapcraft.sim.engine.bodies import ABSENT_M
from lapcraft.sim.engine.bounce import wedge
from lapcraft.sim.engine.collide import collide, count_contacts
from lapcraft.sim.engine.course import Course
from lapcraft.sim.engine.meeting import PUSHED, meet
from lapcraft.sim.engine.overlap import into_frame, out_of_frame
from lapcraft.sim.engine.progress import DRIVING, TIMEOUT, gate_after, score
from lapcraft.sim.engine.setup import Setup
from lapcraft.sim.engine.state import VACANT, Blocks, Runs
from lapcraft.sim.engine.step import FILE, MOVE, UNSCORED


class Team(NamedTuple):
    """A group's cars in all the races, race by race, and what `drive` needs to step them."""

    course: Course
    setup: Setup
    blocks: Blocks
    runs: Runs
    trace: Array
    blocks_per_pack: int
    """A *pack* is some races that fill whole blocks in every team, and are stepped together."""
    bound: bool
    """Whether its runs end with that of the first car of their race."""


@inlined
def _driving(cars: Record) -> int:
    return bits(load(cars.ended) == DRIVING)


@inlined
def _level_near(team: Team, gate: int, steps: int) -> int:
    gates, count = team.course.gates, len(team.course.gates) - 1
    near = gate_after(gate, max(-count, min(steps, count)), count, team.course.closed)
    level: int = team.setup.around.levels[gates[near].level]
    return level


@inlined
def show_cars(team: Team, block: int, left: int) -> None:
    """Copy the cars whose bits are in `left` into the traffic. One that has ended leaves it."""
    around, cars = team.setup.around, team.blocks.cars[block]
    parameters = team.blocks.parameters[block]
    while left:
        lane = lowest(left)
        left &= left - 1
        bodies = around.traffic[cars.race[lane], cars.place[lane] // LANES]
        at = cars.place[lane] & (LANES - 1)
        if cars.ended[lane] != DRIVING:
            bodies.x_m[at] = ABSENT_M
            continue
        bodies.x_m[at] = cars.x_m[lane] + around.shift_m[0]
        bodies.y_m[at] = cars.y_m[lane] + around.shift_m[1]
        bodies.cosine[at], bodies.sine[at] = cars.cosine[lane], cars.sine[lane]
        bodies.old_cosine[at], bodies.old_sine[at] = cars.old_cosine[lane], cars.old_sine[lane]
        length, width = parameters[LENGTH, lane], parameters[WIDTH, lane]
        bodies.half_length_m[at], bodies.half_width_m[at] = 0.5 * length, 0.5 * width
        bodies.radius_m[at] = 0.5 * math.sqrt(length * length + width * width)
        bodies.travel_x_m[at] = cars.x_m[lane] - cars.old_x_m[lane]
        bodies.travel_y_m[at] = cars.y_m[lane] - cars.old_y_m[lane]
        travel_m = abs(bodies.travel_x_m[at]) + abs(bodies.travel_y_m[at])
        bodies.sweep_m[at], bodies.moved[at] = bodies.radius_m[at] + travel_m, 1
        bodies.velocity_x_mps[at], bodies.velocity_y_mps[at] = out_of_frame(
            (cars.cosine[lane], cars.sine[lane]), (cars.speed_mps[lane], cars.sideways_mps[lane])
        )
        bodies.yaw_rate_radps[at] = cars.yaw_rate_radps[lane]
        bodies.mass_kg[at] = parameters[MASS, lane]
        bodies.inertia_kgm2[at] = parameters[INERTIA, lane]
        past_m = (cars.x_m[lane] - cars.gate_x_m[lane]) * cars.gate_along_x[lane]
        past_m += (cars.y_m[lane] - cars.gate_y_m[lane]) * cars.gate_along_y[lane]
        gates = cars.gate[lane] - team.course.start_gate
        bodies.along_m[at] = gates * team.course.gate_spacing_m + past_m
        level = around.levels[cars.level[lane]]
        bodies.level[at] = bodies.level_behind[at] = bodies.level_ahead[at] = level
        if len(around.levels) > 1:
            steps = 1 + int(bodies.sweep_m[at] / team.course.gate_spacing_m)
            bodies.level_behind[at] = _level_near(team, cars.gate[lane], -steps)
            bodies.level_ahead[at] = _level_near(team, cars.gate[lane], steps)


@inlined
def _feel(traffic: Array, cars: Record) -> None:
    """Give a block's cars what a round of meetings did to them."""
    left = _driving(cars)
    store(0, cars.touched)
    while left:
        lane = lowest(left)
        left &= left - 1
        bodies, at = (
            traffic[cars.race[lane], cars.place[lane] // LANES],
            cars.place[lane] & (LANES - 1),
        )
        if bodies.touched[at] == PUSHED:
            cars.speed_mps[lane], cars.sideways_mps[lane] = into_frame(
                (cars.cosine[lane], cars.sine[lane]),
                (bodies.velocity_x_mps[at], bodies.velocity_y_mps[at]),
            )
            cars.yaw_rate_radps[lane] = bodies.yaw_rate_radps[at]
            cars.x_m[lane] = cars.old_x_m[lane] + bodies.travel_x_m[at]
            cars.y_m[lane] = cars.old_y_m[lane] + bodies.travel_y_m[at]
            cars.clearance_m[lane] = 0.0
        elif bodies.touched[at]:
            wedge(cars, lane)
        cars.touched[lane], bodies.touched[at] = bodies.touched[at], 0


@inlined
def apply_meetings(team: Team, block: int, scratch: Record) -> None:
    """After a round of meetings, hold each pushed car against the walls, and show it again."""
    cars, parameters = team.blocks.cars[block], team.blocks.parameters[block]
    _feel(team.setup.around.traffic, cars)
    touched, pushed = bits(load(cars.touched) > 0), load(cars.touched) == PUSHED
    count_contacts(cars, team.setup.limits, touched)
    new = (load(cars.touched) > 0) & (load(cars.contacts) > load(cars.last_car_contact))
    update(new, load(cars.car_contacts) + 1, cars.car_contacts)
    update(new, load(cars.contacts), cars.last_car_contact)
    if bits(pushed):
        collide(team.course.walls, team.setup, cars, parameters, scratch, pushed)
    show_cars(team, block, touched)


@inlined
def _leave_with_the_first(traffic: Array, cars: Record) -> None:
    left = _driving(cars)
    while left:
        lane = lowest(left)
        left &= left - 1
        if traffic[cars.race[lane], 0].x_m[0] > 0.5 * ABSENT_M:
            cars.ended[lane] = TIMEOUT


@inlined
def _blocks_of(team: Team, pack: int) -> tuple[int, int]:
    first = pack * team.blocks_per_pack
    return first, min(first + team.blocks_per_pack, len(team.blocks.cars))


@inlined
def _drive_pack(
    drive: int, like: Team, teams: Array, scratches: Array, pack: int, stages: int, row: int
) -> bool:
    """One move of every team, and then show them all. Returns whether any car was driving."""
    busy, stages = 0, stages | UNSCORED
    for number in range(len(teams)):
        team = pinned(teams[number], like)
        first, stop = _blocks_of(team, pack)
        course, setup, blocks, runs, trace, _, _ = team
        busy += call(
            drive, 0, course, setup, blocks, runs, scratches, trace, first, stop, stages, 1, row
        )
    for number in range(len(teams)):
        team = pinned(teams[number], like)
        for block in range(*_blocks_of(team, pack)):
            cars = team.blocks.cars[block]
            if team.bound and not stages & MOVE:
                _leave_with_the_first(team.setup.around.traffic, cars)
            show_cars(team, block, bits(load(cars.ended) > VACANT))
    return busy > 0


@inlined
def _part(like: Team, teams: Array, scratch: Record, pack: int, races: int) -> None:
    """Let a pack's cars meet, in rounds until none overlap. A pack has `races` at most."""
    traffic, round_ = like.setup.around.traffic, 0
    while True:
        met = False
        for race in range(pack * races, min((pack + 1) * races, len(traffic))):
            met |= meet(traffic[race], like.setup.limits.rebound, round_)
        if not met:
            return
        round_ += 1
        for number in range(len(teams)):
            team = pinned(teams[number], like)
            for block in range(*_blocks_of(team, pack)):
                apply_meetings(team, block, scratch)


@inlined
def _score_pack(like: Team, teams: Array, scratch: Record, pack: int) -> None:
    """Score a step, and show what that changed."""
    for number in range(len(teams)):
        team = pinned(teams[number], like)
        for block in range(*_blocks_of(team, pack)):
            cars, parameters = team.blocks.cars[block], team.blocks.parameters[block]
            driving, level, x, y = _driving(cars), load(cars.level), load(cars.x_m), load(cars.y_m)
            if driving:
                score(team.course, team.setup, cars, parameters, team.runs, scratch)
                if team.bound:
                    _leave_with_the_first(team.setup.around.traffic, cars)
                same = (load(cars.level) == level) & (load(cars.x_m) == x) & (load(cars.y_m) == y)
                show_cars(team, block, driving & ~(_driving(cars) & bits(same)))


@kernel("solid cars")
def drive_races(
    drive: int,
    team: Team,
    teams: Array,
    scratches: Array,
    packs: tuple[int, int, int],
    stages: int,
    steps: int,
) -> int:
    """Run some packs for `steps` steps, and return how many have more to do.

    `drive` is that kernel's address, and `packs` is the first, the stop, and the races in each.
    `teams` has a row of bytes for each team; with no steps, `team` is pinned in the first row.
    Otherwise it is the first team, whose rules say how cars rebound.
    """
    if steps == 0:
        pin(team, teams[0])
        return 0
    unfinished = 0
    for pack in range(packs[0], packs[1]):
        # Step −1 places new cars, and the one after the last files results. A team is too large to
        # pass to a routine at every step, so all is inlined, and so is called from one place.
        step, busy = -1, False
        while step <= steps:
            asked = 0 if step < 0 else stages if step < steps else FILE
            row = step if step < steps else -1
            driving = _drive_pack(drive, team, teams, scratches, pack, asked, row)
            busy = driving if step < steps else busy
            if driving and asked & MOVE:
                _part(team, teams, scratches[0], pack, packs[2])
                _score_pack(team, teams, scratches[0], pack)
            elif 0 <= step < steps:
                step = steps - 1
            step += 1
        unfinished += busy
    return unfinished

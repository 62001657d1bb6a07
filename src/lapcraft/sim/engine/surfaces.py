"""The stage that moves cars on a track with open edges or patches, in place of `move` alone.

The surface under a car's centre at the start of a step holds for that step.
"""

from lapcraft.compiler.jit import inlined, routine
from lapcraft.compiler.lanes import (
    Array,
    Lanes,
    Record,
    bits,
    clamp,
    gather,
    load,
    lowest,
    maximum,
    store,
    update,
    where,
)
from lapcraft.compiler.maths import decay
from lapcraft.compiler.stages import Stage
from lapcraft.model.cars.body import CREEP_MPS, TOP_SPEED, TRACTION
from lapcraft.model.tracks.surfaces import MOST_BOOSTED
from lapcraft.sim.engine import surface_table as layout
from lapcraft.sim.engine.course import Course
from lapcraft.sim.engine.move import move
from lapcraft.sim.engine.progress import find_gates_anywhere
from lapcraft.sim.engine.setup import Setup
from lapcraft.sim.engine.state import OFF_ROAD, ON_ROAD, REJOINED


@routine
def _find_surfaces(table: Array, cars: Record, scratch: Record, left: int) -> None:
    """Put where each car's surface is in `scratch.first`, and in `count` 1 if it is on the road.

    A point is inside an outline if the sides that pass to its right do not cancel out.
    """
    store(layout.FIRST_SURFACE, scratch.first)
    store(1, scratch.count)
    while left:
        lane = lowest(left)
        left &= left - 1
        x, y, level = cars.x_m[lane], cars.y_m[lane], cars.level[lane]
        row = (y - table[layout.BOTTOM]) * table[layout.ROWS_PER_M]
        start = int(table[layout.FIRST_ROW] + 0.5) + int(min(max(row, 0.0), table[layout.LAST_ROW]))
        at, stop, winding, found = int(table[start]), int(table[start + 1]), 0, 0
        while at < stop:
            y0, y1 = table[at + layout.Y0], table[at + layout.Y1]
            passes_x = table[at + layout.X0] + (y - y0) * table[at + layout.SLOPE]
            if (y0 <= y) != (y1 <= y) and passes_x > x:
                winding += 1 if y1 > y0 else -1
            if table[at + layout.ENDS] > 0.0:
                own_level = int(table[at + layout.LEVEL])
                if winding != 0 and (own_level < 0 or own_level == level):
                    scratch.first[lane] = int(table[at + layout.ENDS])
                    found |= scratch.first[lane] == layout.ROAD_SURFACE
                winding = 0
            at += layout.SIDE_SIZE
        scratch.count[lane] = found


@inlined
def _note_excursions(course: Course, cars: Record, off: Lanes, driving: Lanes) -> None:
    was_off = load(cars.excursion) == OFF_ROAD
    update(driving & off & ~was_off, load(cars.excursions) + 1, cars.excursions)
    update(driving & off, load(cars.off_road_steps) + 1, cars.off_road_steps)
    update(driving, ON_ROAD, cars.excursion)
    update(driving & was_off, REJOINED, cars.excursion)
    update(driving & off, OFF_ROAD, cars.excursion)
    find_gates_anywhere(course.gates, course.closed, cars, bits(driving & was_off & ~off))


@Stage
def move_on_surfaces(
    course: Course,
    setup: Setup,
    cars: Record,
    parameters: Array,
    scratch: Record,
    controls: tuple[Lanes, Lanes],
    driving: Lanes,
) -> None:
    table, step_s = setup.surface_table, setup.step_s
    _find_surfaces(table, cars, scratch, bits(driving))
    surface = load(scratch.first)
    if setup.open_edges:
        _note_excursions(course, cars, load(scratch.count) == 0, driving)

    traction = load(parameters, TRACTION)
    store(traction * gather(table, surface + layout.GRIP), parameters, TRACTION)
    move(setup, cars, parameters, controls, driving)
    store(traction, parameters, TRACTION)

    drag_per_s = gather(table, surface + layout.DRAG_PER_S)
    kept = where(drag_per_s > 0.0, decay(drag_per_s * step_s), 1.0)
    speed = load(cars.speed_mps) * kept
    spare_mps = maximum(MOST_BOOSTED * load(parameters, TOP_SPEED) - speed, 0.0)
    gain_mps = clamp(gather(table, surface + layout.BOOST) * step_s, 0.0, spare_mps)
    update(driving, where(speed > CREEP_MPS, speed + gain_mps, speed), cars.speed_mps)
    update(driving, load(cars.sideways_mps) * kept, cars.sideways_mps)

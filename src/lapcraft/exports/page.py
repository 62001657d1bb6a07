"""One offline page, in which a visitor races a driver, or a field of them if it is an `ace`."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from lapcraft.compiler.lanes import LANES
from lapcraft.compiler.printers.javascript import JavaScript
from lapcraft.compiler.printers.language import camel
from lapcraft.compiler.translate.flat import Arrays, flat_records
from lapcraft.compiler.translate.program import Program
from lapcraft.exports.page_car import car_program
from lapcraft.exports.page_walls import page_course
from lapcraft.exports.request import ExportRequest
from lapcraft.exports.targets import target_names
from lapcraft.io.errors import InputError
from lapcraft.model.cars.body import rays_in_use
from lapcraft.model.drivers.dials import CATCH_UP_TO, DIALS, DIFFICULTIES
from lapcraft.model.drivers.driver import LEAST_PACE, Driver
from lapcraft.model.rules import RACE_SEED
from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.model.tracks.track import Track
from lapcraft.sim.engine.bodies import make_surroundings, no_bodies
from lapcraft.sim.engine.grid import starting_grid
from lapcraft.sim.engine.group import Group
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.engine.setup import Setup, make_limits
from lapcraft.sim.engine.starts import make_entries, standing_start
from lapcraft.sim.engine.state import RESULT, Runs
from lapcraft.sim.full_field import (
    DIAL_KNOBS,
    MOST_RIVALS,
    PACE_SHARES,
    USUAL_DIFFICULTY,
    ahead_of_visitor,
)
from lapcraft.sim.program.layout import packed_runs, packed_tables
from lapcraft.view.reports.marks import marks_of, path_of
from lapcraft.view.web.packing import pack_exactly
from lapcraft.view.web.page import render_page
from lapcraft.view.web.scene import obstacle_data, scene_data
from lapcraft.view.web.scenery import scenery_data

_SHEETS = ("tokens", "controls", "maps", "live", "cockpit", "race")
_MOST_LAPS, _RACE_S = 3, 45.0
"""A race has as many laps as take this long at top speed, from one to the most."""
_MOST_BOXES = 100
_ROAD_IN_BOXES = 5
_LENIENT_RULES = {
    **dict.fromkeys(("time_limit_s", "stall_s", "wrong_way_lengths"), 0.0),
    **dict.fromkeys(("lower_gate_ends", "one_way_line"), False),
}


def page_files(request: ExportRequest) -> tuple[bytes]:
    if not request.driver.has_car:
        raise InputError(
            "This driver was fitted to a foreign log, so it has no car to race on a page. "
            f"Export it to {target_names(without='html')}.",
            code="not_exportable",
        )
    assert request.track
    page = race_page(request.driver, request.track, request.name, recovery=request.recovery)
    return (page.encode(errors="replace"),)


def race_page(driver: Driver, track: Track, name: str, *, recovery: bool) -> str:
    """Places are measured from the course's origin."""
    track = replace(track)  # A copy has no index yet, so the page owes nothing to an earlier car.
    group = Group(track, Parameters(driver), driver.rules)
    limits = make_limits(driver.rules.model_copy(update=_LENIENT_RULES), driver.car)
    setup = group.setup._replace(limits=limits)
    program = car_program(group.parameters, setup, recovery=recovery)
    module = JavaScript(program).file("Car", ["A car and its driver, translated from Lapcraft."])
    origin, marks, path = np.array(group.course.origin), marks_of(group), path_of(group)
    data = {
        "race": _race_data(group, setup, program),
        "track": scene_data(track) | scenery_data(track),
        "driver": {
            "name": name,
            "about": f"A Lapcraft {driver.driver.kind} driver, on {track.name}",
            "marks": {
                "gates": (marks.gates - origin).round(4).tolist(),
                "waypoints": (marks.waypoints - np.append(origin, 0)).round(4).tolist(),
            },
            "path": None if path is None else (path - origin).round(4).tolist(),
        },
        "carModule": "car",
    }
    modules = {"car": module}
    return render_page(f"Race {name}", "race-page.js", data, sheets=_SHEETS, modules=modules)


def _race_data(group: Group, setup: Setup, program: Program) -> dict[str, Any]:
    """The `RaceData` of `view/web/js/race.js`."""
    track, course, driver = group.track, group.course, group.parameters.driver
    car, origin = driver.car, np.array(course.origin)
    laps = np.clip(_RACE_S * car.top_speed_mps // track.length_m, 1, _MOST_LAPS)
    box_m = min(track.width_min_m / _ROAD_IN_BOXES, car.length_m)
    boxes = [Obstacle(x_m=0, y_m=0, length_m=box_m, width_m=box_m)] * _MOST_BOXES
    around = make_surroundings(track, course.origin, [*track.obstacles, *boxes])
    # Boxes are not in an ace's plan. These are moving obstacles with no travel, which it avoids.
    numbers = len(track.obstacles) + np.arange(_MOST_BOXES)
    around.obstacles["trips_per_s"][np.divmod(numbers, LANES)] = 1.0
    has_field = driver.driver.TACTICS is not None
    runs = _runs(group, 1 + (MOST_RIVALS if has_field else 1))
    arrays: Arrays = {
        **page_course(course),
        **packed_runs(runs, setup.limits),
        **flat_records("obstacles", around.obstacles),
        **flat_records("traffic", no_bodies(1)),
        **packed_tables(setup),
    }
    used = {member.name for member in program.members}
    readings, mounts = rays_in_use(car)
    return {
        "arrays": {camel(name): pack_exactly(arrays[name]) for name in arrays if name in used},
        "car": {"lengthM": car.length_m, "widthM": car.width_m, "stepS": car.step_s},
        "rays": [
            {"aheadM": ahead_m, "leftM": left_m, "angle": angle, "reading": reading}
            for reading, (ahead_m, left_m, angle, _) in zip(readings, mounts.tolist(), strict=True)
        ],
        "closed": course.closed,
        "levels": around.levels.tolist(),
        "obstacles": [obstacle_data(obstacle, origin) for obstacle in track.obstacles],
        "boxM": box_m,
        "mostBoxes": _MOST_BOXES,
        "hasGrid": len(runs.entries) > 1,
        "laps": int(laps) if track.closed else 1,
        "pace": driver.pace,
        "leastPace": LEAST_PACE,
        "field": _field_data(driver, max(1, len(runs.entries) - 2)) if has_field else None,
    }


def _field_data(driver: Driver, most: int) -> dict[str, Any]:
    """The `FieldData` of `view/web/js/race.js`. A driver whose dials were set keeps them."""
    own = {knob.key: getattr(driver, knob.key) for knob in DIAL_KNOBS}
    unset = all(value == Driver.model_fields[key].default for key, value in own.items())
    return {
        "paceShares": PACE_SHARES[:most],
        "aheadOfVisitor": [ahead_of_visitor(aces) for aces in range(most + 1)],
        "knobs": [knob._asdict() | {"dial": DIALS.index(knob.key)} for knob in DIAL_KNOBS],
        "targetDial": CATCH_UP_TO,
        "dials": DIFFICULTIES[USUAL_DIFFICULTY] if unset else own,
        "difficulties": DIFFICULTIES,
    }


def _runs(group: Group, cars: int) -> Runs:
    """From the track's start, and then from each place of a grid for as many cars as have room."""
    track, course, car = group.track, group.course, group.parameters.driver.car
    entries = make_entries(course, standing_start(track, course), (0,))
    for count in range(cars, 1, -1):
        with suppress(InputError):
            grid, line = starting_grid(track, course, count, car.length_m, car.width_m)
            entries = np.concatenate([entries, make_entries(course, grid, (RACE_SEED,), line)])
            break
    results, laps_s = np.zeros(len(entries), RESULT), np.zeros((len(entries), 1))
    return Runs(entries, group.parameters.defaults[None], results, laps_s, np.zeros(1, np.int64))

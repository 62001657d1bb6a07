"""One offline page, in which the exported driver drives and a visitor can race it."""

from typing import Any

import numpy as np

from lapcraft.exports.page_car import car_module
from lapcraft.io.errors import InputError
from lapcraft.model.cars.body import rays_in_use
from lapcraft.model.drivers.driver import LEAST_PACE, Driver
from lapcraft.model.tracks.track import Floats, Track
from lapcraft.sim.engine.course import Course
from lapcraft.sim.engine.grid import starting_grid
from lapcraft.sim.engine.group import Group
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.engine.starts import Starts, make_entries, standing_start
from lapcraft.sim.engine.state import OWN_LINE
from lapcraft.view.reports.marks import marks_of, path_of
from lapcraft.view.web.packing import pack
from lapcraft.view.web.page import render_page
from lapcraft.view.web.scene import obstacle_data, scene_data
from lapcraft.view.web.scenery import scenery_data

_SHEETS = ("tokens", "controls", "maps", "live", "cockpit", "race")
_EVERY_LEVEL = -1
_MOST_LAPS, _RACE_S = 3, 45.0
"""A race has as many laps as take this long at top speed, from one to the most."""
_ROAD_IN_BOXES = 5


def race_page(driver: Driver, track: Track, name: str, driver_module: str) -> str:
    """`driver_module` is the driver as JavaScript, in the engine's own units, axes and signs."""
    group = Group(track, Parameters(driver), driver.rules)
    origin, marks, path = np.array(group.course.origin), marks_of(group), path_of(group)
    modules = {"car": car_module(driver, track, group.course), "driver": driver_module}
    data = {
        "race": race_data(group),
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
        "modules": list(modules),
    }
    return render_page(f"Race {name}", "race-page.js", data, sheets=_SHEETS, modules=modules)


def race_data(group: Group) -> dict[str, Any]:
    """The `RaceData` of `view/web/js/race.js`, measured from the course's origin."""
    track, course, driver = group.track, group.course, group.parameters.driver
    car, origin = driver.car, np.array(course.origin)
    laps = np.clip(_RACE_S * car.top_speed_mps // track.length_m, 1, _MOST_LAPS)
    try:
        grid = _starts(course, *starting_grid(track, course, 2, car.length_m, car.width_m))
    except InputError:  # The two then start together, as ghosts.
        grid = []
    return {
        "car": {
            "lengthM": car.length_m,
            "widthM": car.width_m,
            "stepS": car.step_s,
            "delaySteps": int(car.delay_s / car.step_s + 0.5),
            "contactGapSteps": group.setup.limits.contact_gap_steps,
        },
        "course": {
            "closed": course.closed,
            "lengthM": course.length_m,
            "gates": len(course.gates) - 1,
            "gateSpacingM": course.gate_spacing_m,
            "startGate": course.start_gate,
            "levels": np.unique(track.route.levels).tolist(),
            "nextWaypoints": course.next_waypoints.tolist(),
            "boxM": min(track.width_min_m / _ROAD_IN_BOXES, car.length_m),
        },
        "walls": _walls(track, course),
        "obstacles": [obstacle_data(obstacle, origin) for obstacle in track.obstacles],
        "start": _starts(course, standing_start(track, course), OWN_LINE)[0],
        "grid": grid,
        "laps": int(laps) if track.closed else 1,
        "pilot": _pilot(group),
    }


def _starts(course: Course, starts: Starts, line: int) -> list[dict[str, Any]]:
    entries = make_entries(course, starts, (0,))[["x_m", "y_m", "heading_rad", "gate"]]
    return [
        {
            "x": x,
            "y": y,
            "heading": heading,
            "gate": gate,
            "line": None if line == OWN_LINE else line,
        }
        for x, y, heading, gate in entries.tolist()
    ]


def _walls(track: Track, course: Course) -> dict[str, object]:
    """Finer than those that are drawn, since the driver's readings come from these."""
    ends, levels = [np.empty((0, 4))], []
    for wall in track.walls:
        points = wall.points - course.origin
        ends.append(np.hstack([points[:-1], points[1:]]))
        levels += [_EVERY_LEVEL if wall.level is None else wall.level] * (len(points) - 1)
    segments = np.vstack(ends)
    fine_m = max(track.width_min_m / 1e6, np.abs(segments).max(initial=0) / 2**29)
    columns = zip(("x0", "y0", "x1", "y1"), segments.T, strict=True)
    return {name: pack(values, fine_m) for name, values in columns} | {"level": pack(levels, 1)}


def _path(nodes: Floats) -> dict[str, Any]:
    closed = bool((nodes[0] == nodes[-1]).all())
    return {"points": nodes[: len(nodes) - closed].ravel().tolist(), "closed": closed}


def _pilot(group: Group) -> dict[str, Any]:
    driver, path = group.parameters.driver, path_of(group)
    in_use, mounts = rays_in_use(driver.car)
    sees = [fan.sees for fan in driver.car.rays for _ in fan.angles_deg]
    keys = "aheadM", "leftM", "angle", "rangeM"
    return {
        "decisionSteps": driver.decision_steps,
        "leastPace": LEAST_PACE,
        "takesBearing": bool(driver.car.measured_readings),
        "path": None if path is None else _path(path - group.course.origin),
        "rays": [
            dict(zip(keys, mount, strict=True)) | {"sees": sees[ray]}
            for ray, mount in zip(in_use, mounts.tolist(), strict=True)
        ],
    }

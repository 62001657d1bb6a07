"""A course and its runs in flat arrays: each as the program sees it, and as its caller packs it.

Nothing of a track, nor the length of a run, is built into the program, so that one kernel serves a
whole training.
"""

import numpy as np

from lapcraft.compiler.lanes import LANES
from lapcraft.compiler.translate.arithmetic import converted
from lapcraft.compiler.translate.flat import (
    Arrays,
    Bundle,
    FlatRecords,
    flat_records,
    named_numbers,
    read_records,
    strided,
    supplied,
)
from lapcraft.sim.engine.course import WAYPOINT, Course
from lapcraft.sim.engine.gates import GATE
from lapcraft.sim.engine.setup import Limits, Setup
from lapcraft.sim.engine.state import ENTRY, RESULT, Runs
from lapcraft.sim.engine.visibility import REGION
from lapcraft.sim.engine.wall_index import TILE
from lapcraft.sim.engine.wall_lists import CHUNK

VARYING_LIMITS = ("laps", "steps", "stall_steps")
RESULT_ARRAYS = ("results_floats", "results_ints", "laps_s")
_COURSE_FLOATS = ("gate_spacing_m", "length_m", "cells_per_m", "sight_m", "touch_m")
_COURSE_INTS = ("start_gate", "closed", "gate_count", "waypoint_count", "tiles_across")
_JOB_INTS = ("run_count", "laps_kept", *VARYING_LIMITS)
JOB = named_numbers("job", _JOB_INTS, "int")


def flat_course() -> Bundle:
    floats = named_numbers("course_floats", _COURSE_FLOATS, "float")
    ints = named_numbers("course_ints", _COURSE_INTS, "int")
    walls = Bundle(
        chunks=FlatRecords("walls", CHUNK),
        strips=strided(supplied("strips"), 0, 2, LANES),
        joins=supplied("joins", "int"),
        regions=FlatRecords("regions", REGION),
        tiles=strided(supplied("tiles", "int"), 0, ints.tiles_across, ints.tiles_across),
        cells=strided(supplied("cells", "int"), 0, TILE * TILE),
        cells_per_m=floats.cells_per_m,
        sight_m=floats.sight_m,
        touch_m=floats.touch_m,
    )
    return Bundle(
        walls=walls,
        gates=FlatRecords("gates", GATE, ints.gate_count),
        gate_spacing_m=floats.gate_spacing_m,
        start_gate=ints.start_gate,
        length_m=floats.length_m,
        closed=converted(ints.closed, "bool"),
        waypoints=FlatRecords("waypoints", WAYPOINT, ints.waypoint_count),
        next_waypoints=supplied("next_waypoints", "int"),
    )


def packed_course(course: Course) -> Arrays:
    index = course.walls
    numbers = course._asdict() | index._asdict()
    numbers |= {"gate_count": len(course.gates), "waypoint_count": len(course.waypoints)}
    numbers["tiles_across"] = index.tiles.shape[1]
    regions = index.regions.copy()
    regions["first"] *= LANES  # The program's chunks are single walls.
    return {
        "course_floats": np.array([numbers[key] for key in _COURSE_FLOATS], np.float32),
        "course_ints": np.array([numbers[key] for key in _COURSE_INTS], np.int32),
        "strips": index.strips.view(np.float32),
        "joins": index.joins,
        "tiles": index.tiles.ravel(),
        "cells": index.cells.ravel(),
        "next_waypoints": course.next_waypoints.astype(np.int32),
        **flat_records("walls", index.chunks),
        **flat_records("regions", regions),
        **flat_records("gates", course.gates),
        **flat_records("waypoints", course.waypoints),
    }


def packed_tables(setup: Setup) -> Arrays:
    """The driver's table, the surfaces', and then each gauge's. Any may describe the track."""
    gauges = {f"gauge_table_{number}": table for number, table in enumerate(setup.gauge_tables)}
    return {"driver_table": setup.driver_table, "surface_table": setup.surface_table, **gauges}


def flat_runs(parameter_count: int) -> Bundle:
    return Bundle(
        entries=FlatRecords("entries", ENTRY),
        values=strided(supplied("values"), 0, parameter_count),
        results=FlatRecords("results", RESULT),
        laps_s=strided(supplied("laps_s"), JOB.run_count, JOB.laps_kept),
    )


def packed_runs(runs: Runs, limits: Limits) -> Arrays:
    """With only the rows of values that the entries name, and room for the results."""
    entries, (count, kept) = runs.entries.copy(), runs.laps_s.shape
    used, entries["values"] = np.unique(entries["values"], return_inverse=True)
    numbers = limits._asdict() | {"run_count": count, "laps_kept": kept}
    words = count * len(RESULT.names or ())
    return {
        "job": np.array([numbers[key] for key in _JOB_INTS], np.int32),
        "values": runs.values[used].ravel(),
        "results_floats": np.zeros(words, np.float32),
        "results_ints": np.zeros(words, np.int32),
        "laps_s": np.zeros(count * kept, np.float32),
        **flat_records("entries", entries),
    }


def unpack_results(arrays: Arrays, runs: Runs) -> None:
    """Fill in `runs` from the `RESULT_ARRAYS`."""
    read_records("results", arrays, runs.results)
    runs.laps_s[:] = arrays["laps_s"].reshape(runs.laps_s.shape)

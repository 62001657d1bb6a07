"""Where things lie in the GPU's memory: each as the kernel sees it, and as the host packs it.

The kernel takes only flat arrays of float32s or int32s. Nothing of a track, nor the length of a
run, is built into it, so one kernel serves a whole training.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lapcraft.compiler.lanes import LANES
from lapcraft.compiler.translate.arithmetic import converted, worked
from lapcraft.compiler.translate.program import Element, Expression, Known, Member, Storage, Type
from lapcraft.compiler.translate.values import RecordField, Records, Strided
from lapcraft.sim.engine.course import WAYPOINT, Course
from lapcraft.sim.engine.gates import GATE
from lapcraft.sim.engine.setup import Limits
from lapcraft.sim.engine.state import ENTRY, RESULT, Runs
from lapcraft.sim.engine.visibility import REGION
from lapcraft.sim.engine.wall_index import TILE
from lapcraft.sim.engine.wall_lists import CHUNK

Arrays = dict[str, NDArray[Any]]
"""By the names of the kernel's arguments."""

WARP = 32
"""Each parameter of this many cars lies together, so that a warp reads it in one go."""
COLUMN = RecordField(Member("column", "int"))
"""Where a thread's first parameter is."""
VARYING_LIMITS = ("laps", "steps", "stall_steps")
_COURSE_FLOATS = ("gate_spacing_m", "length_m", "cells_per_m", "sight_m", "touch_m")
_COURSE_INTS = ("start_gate", "closed", "gate_count", "waypoint_count", "tiles_across")
_JOB_INTS = ("run_count", "laps_kept", *VARYING_LIMITS)
_RESULT_WORDS = len(RESULT.names or ())
_ZERO = Known(0)


class Bundle:
    """Stands for a tuple whose numbers are read where they are used, and not passed down."""

    def __init__(self, **parts: Any) -> None:
        vars(self).update(parts)


class DeviceRows(Records):
    """Records of four-byte fields, as two arrays with the same bits: floats, and integers."""

    def __init__(
        self, name: str, dtype: np.dtype[Any], count: Expression = _ZERO, size: int | None = None
    ) -> None:
        fields = dtype.names or ()
        self.count, self.columns = count, {}
        for place, key in enumerate(fields):
            kind: Type = "float" if dtype[key].base.kind == "f" else "int"
            flat = Storage(f"{name}_{kind}s", size, type=kind)
            self.columns[key] = Strided(flat, (count,), (Known(len(fields)),), Known(place))


def _rows(name: str, records: NDArray[Any]) -> Arrays:
    words = np.ascontiguousarray(records).reshape(-1)
    return {f"{name}_floats": words.view(np.float32), f"{name}_ints": words.view(np.int32)}


def strided(flat: Storage, *shape: int | Expression, first: Expression = _ZERO) -> Strided:
    sizes = tuple(Known(size) if isinstance(size, int) else size for size in shape)
    strides: tuple[Expression, ...] = (Known(1),)
    for size in sizes[:0:-1]:
        strides = (worked("*", size, strides[0]), *strides)
    return Strided(flat, sizes, strides, first)


def _numbers(name: str, keys: tuple[str, ...], kind: Type) -> Any:
    flat = Storage(name, type=kind)
    return Bundle(**{key: Element(flat, Known(at)) for at, key in enumerate(keys)})


JOB = _numbers("job", _JOB_INTS, "int")


def course_in_kernel() -> Bundle:
    floats = _numbers("course_floats", _COURSE_FLOATS, "float")
    ints = _numbers("course_ints", _COURSE_INTS, "int")
    walls = Bundle(
        chunks=DeviceRows("walls", CHUNK),
        strips=strided(Storage("strips"), 0, 2, LANES),
        joins=Storage("joins", type="int"),
        regions=DeviceRows("regions", REGION),
        tiles=strided(Storage("tiles", type="int"), 0, ints.tiles_across, ints.tiles_across),
        cells=strided(Storage("cells", type="int"), 0, TILE * TILE),
        cells_per_m=floats.cells_per_m,
        sight_m=floats.sight_m,
        touch_m=floats.touch_m,
    )
    return Bundle(
        walls=walls,
        gates=DeviceRows("gates", GATE, ints.gate_count),
        gate_spacing_m=floats.gate_spacing_m,
        start_gate=ints.start_gate,
        length_m=floats.length_m,
        closed=converted(ints.closed, "bool"),
        waypoints=DeviceRows("waypoints", WAYPOINT, ints.waypoint_count),
        next_waypoints=Storage("next_waypoints", type="int"),
    )


def packed_course(course: Course) -> Arrays:
    index = course.walls
    numbers = course._asdict() | index._asdict()
    numbers |= {"gate_count": len(course.gates), "waypoint_count": len(course.waypoints)}
    numbers["tiles_across"] = index.tiles.shape[1]
    regions = index.regions.copy()
    regions["first"] *= LANES  # A thread's chunks are single walls.
    walls = np.stack([index.chunks[end] for end in CHUNK.names or ()], axis=-1)
    return {
        "course_floats": np.array([numbers[key] for key in _COURSE_FLOATS], np.float32),
        "course_ints": np.array([numbers[key] for key in _COURSE_INTS], np.int32),
        "strips": index.strips.view(np.float32),
        "joins": index.joins,
        "tiles": index.tiles.ravel(),
        "cells": index.cells.ravel(),
        "next_waypoints": course.next_waypoints.astype(np.int32),
        **_rows("walls", walls),
        **_rows("regions", regions),
        **_rows("gates", course.gates),
        **_rows("waypoints", course.waypoints),
    }


def parameters_in_kernel(count: int) -> Strided:
    """A car's own column of (warps, parameters, WARP), which `place` fills."""
    return Strided(Storage("parameters"), (Known(count),), (Known(WARP),), COLUMN.member)


def runs_in_kernel(parameter_count: int) -> Bundle:
    return Bundle(
        entries=DeviceRows("entries", ENTRY),
        values=strided(Storage("values"), 0, parameter_count),
        results=DeviceRows("results", RESULT),
        laps_s=strided(Storage("laps_s"), JOB.run_count, JOB.laps_kept),
    )


def packed_runs(runs: Runs, limits: Limits) -> Arrays:
    """With only the rows of values that the entries name, and room for the results."""
    entries, (count, kept) = runs.entries.copy(), runs.laps_s.shape
    used, entries["values"] = np.unique(entries["values"], return_inverse=True)
    numbers = limits._asdict() | {"run_count": count, "laps_kept": kept}
    return {
        "job": np.array([numbers[key] for key in _JOB_INTS], np.int32),
        "values": runs.values[used].ravel(),
        "results_floats": np.zeros(count * _RESULT_WORDS, np.float32),
        "results_ints": np.zeros(count * _RESULT_WORDS, np.int32),
        "laps_s": np.zeros(count * kept, np.float32),
        **_rows("entries", entries),
    }


def parameters_size(runs: Runs) -> int:
    return -(-len(runs.entries) // WARP) * WARP * int(runs.values.shape[1])


def unpack_results(arrays: dict[str, Any], runs: Runs) -> None:
    """Fill in `runs` from the device's arrays."""
    floats, ints = (
        arrays[name].copy_to_host().reshape(-1, _RESULT_WORDS)
        for name in ("results_floats", "results_ints")
    )
    for place, key in enumerate(RESULT.names or ()):
        runs.results[key] = (floats if RESULT[key].kind == "f" else ints)[:, place]
    runs.laps_s[:] = arrays["laps_s"].copy_to_host().reshape(runs.laps_s.shape)

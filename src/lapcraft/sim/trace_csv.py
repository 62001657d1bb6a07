"""A race's trace as CSV: a row for each car at each physics step."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lapcraft.io.files import replacing
from lapcraft.model.sensors.rays import is_ray
from lapcraft.sim.results import STATE_NAMES, CarRun

_STATE = ("x_m", "y_m", "heading_rad", "speed_mps", "steering", "pedal")
_ROWS_AT_ONCE = 10_000


def write_trace(path: Path, runs: Sequence[CarRun]) -> None:
    """`car` is the driver's place in the list, from 0. A sensor that a car lacks is left empty."""
    sensors = list(dict.fromkeys(name for run in runs for name in run.driver.car.sensor_names))
    sensors.sort(key=lambda name: not is_ray(name))
    traces = [run.columns() for run in runs]
    late = any(columns["answers"][-1] for columns in traces)
    tables, states = [], []
    for number, (run, columns) in enumerate(zip(runs, traces, strict=True)):
        table = np.full((run.rows, 2 + len(_STATE) + len(sensors) + late), np.nan)
        table[:, 0], table[:, 1] = columns["time_s"], number
        table[:, 2 : 2 + len(_STATE)] = np.column_stack([columns[name] for name in _STATE])
        places = [2 + len(_STATE) + sensors.index(name) for name in run.driver.car.sensor_names]
        table[:, places] = columns["readings"]
        if late:
            table[:, -1] = columns["answers"]
        tables.append(table)
        states.append(columns["state"].astype(np.int8))
    rows = np.concatenate(tables)
    order = np.argsort(rows[:, 0].round(9), kind="stable")
    rows, said = rows[order], np.concatenate(states)[order]
    stated = bool(said.any())
    endings = [f",{name}" * stated + "\n" for name in STATE_NAMES]

    # A gauge may be noisy, so it gets a name apart from the true state's.
    header = [name if is_ray(name) else f"gauge_{name}" for name in sensors]
    header += ["answers"] * late + ["state"] * stated
    line = ",".join(["%.10g", "%d", "%.5f", "%.5f", *["%.7g"] * (rows.shape[1] - 4)])
    with replacing(path) as file:
        file.write(",".join(["time_s", "car", *_STATE, *header]).encode() + b"\n")
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            part = slice(first, first + _ROWS_AT_ONCE)
            pairs = zip(rows[part].tolist(), said[part].tolist(), strict=True)
            text = "".join(line % tuple(row) + endings[state] for row, state in pairs)
            file.write(text.replace("nan", "").encode())

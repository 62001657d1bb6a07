"""The study's tables, and its pictures."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import numpy as np

from lapcraft.learn.recipes.tracks import shared_track
from lapcraft.model.cars.body import rays_in_use
from lapcraft.model.tracks.placing import on_each_path
from lapcraft.sim.engine.state import TRACE_COLUMNS
from lapcraft.studies.driving import driven
from lapcraft.studies.findings import Cell, ResultTable
from lapcraft.studies.samples import Sample
from lapcraft.studies.traffic.claims import MEASURES
from lapcraft.studies.traffic.experiments import (
    BARRIER_S,
    CHARACTERS,
    SHORTEST_PATH,
    STATES,
    TOWN,
    VALUES,
    VEHICLES,
    TownRun,
    TrafficExperiments,
    characters,
    paths_with,
    shut_street,
    varied,
)
from lapcraft.studies.traffic.streets import drive_town
from lapcraft.view.reports.figures import Figure, Lines, ReplayFigure
from lapcraft.view.reports.replay import ReplayedDrive

_REPLAY_INTERVAL_S = 0.04


def tables(seeds: Sequence[TrafficExperiments]) -> list[ResultTable]:
    seeing, blind = [seed.seeing for seed in seeds], [seed.blind for seed in seeds]
    each = (
        [name, *_in_town(seeing, slice(number, None, len(CHARACTERS)))]
        for number, name in enumerate(CHARACTERS)
    )
    town = ResultTable(
        f"{VEHICLES} vehicles in the town",
        [
            "Vehicles",
            "Contacts",
            "Contacts a km",
            "Speed",
            "Longest stuck",
            *map(str.title, STATES),
        ],
        [["All", *_in_town(seeing)], *each, ["All, avoidance off", *_in_town(blind)]],
        note="Two vehicles that touch have a contact each. A km is of progress along the path.",
    )
    rows: list[list[Cell]] = [
        [
            f"{name} {number:g}",
            *(
                Sample(words, (seed.varied[name][end][field] for seed in seeds), unit)
                for field, (words, unit) in MEASURES.items()
            ),
        ]
        for name, value in VALUES.items()
        for end, number in enumerate((value.low, value.high))
    ]
    header = ["Value", *(words.capitalize() for words, _ in MEASURES.values())]
    return [town, ResultTable("Steady alone, with one value changed", header, rows)]


def _in_town(towns: Sequence[TownRun], own: slice = slice(None)) -> list[Cell]:
    contacts = np.array([town.contacts[own] for town in towns]).sum(axis=1)
    progress_m = np.array([town.progress_m[own] for town in towns])
    states = 100 * np.array([town.states[own] for town in towns]).mean(axis=1)
    return [
        Sample("contacts", contacts),
        Sample("contacts a km", 1000 * contacts / progress_m.sum(axis=1).clip(1)),
        Sample("speed", progress_m.mean(axis=1) / towns[0].seconds, "m/s"),
        Sample("longest stuck", (town.stuck_s[own].max() for town in towns), "s"),
        *(Sample(name, share, "%", 1) for name, share in zip(STATES, states.T, strict=True)),
    ]


def figures(seed: int, seconds: float) -> list[Figure]:
    note = f"The first {seconds:g} s with seed {seed}."
    replay = ReplayFigure("The town", shared_track(TOWN), _town_drives(seed, seconds), note=note)
    return [replay, *(_lines(name, seed) for name in VALUES)]


def _lines(name: str, seed: int) -> Lines:
    value = VALUES[name]
    shut = value.measure == "braking_m"
    path = shut_street(seed) if shut else paths_with(False)[SHORTEST_PATH]
    drives = [
        (path, driven(f"{name} {number:g}", driver, path, time_limit_s=BARRIER_S * shut))
        for number, driver in zip((value.low, value.high), varied(value), strict=True)
    ]
    return Lines(f"Steady with its {name} changed", drives)


def _town_drives(seed: int, seconds: float) -> list[ReplayedDrive]:
    town, drivers = shared_track(TOWN), characters()
    run = drive_town(
        town, drivers, [seed], vehicles=VEHICLES, seconds=seconds, interval_s=_REPLAY_INTERVAL_S
    )
    paths, car = on_each_path(town), drivers[0].car
    in_use, rays = rays_in_use(car)
    drives, drawn = [], {field.name for field in fields(ReplayedDrive)}
    for number, rows in enumerate(run.rows[0].astype(float)):
        columns: dict[str, Any] = {
            name: rows[:, at] for at, name in enumerate(TRACE_COLUMNS) if name in drawn
        }
        drives.append(
            ReplayedDrive(
                label=f"{number + 1}: {CHARACTERS[number % len(CHARACTERS)]}",
                length_m=car.length_m,
                width_m=car.width_m,
                time_s=np.linspace(0, run.seconds, len(rows)),
                level=columns.pop("level").astype(int),
                rays_m=rows[:, len(TRACE_COLUMNS) :][:, in_use],
                ray_mounts=rays[:, :3],
                laps_s=(),
                ended="timeout",
                path=paths[number % len(paths)].route.path,
                solid=True,
                **columns,
            )
        )
    return drives

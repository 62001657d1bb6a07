"""Driving a race from the line, and keeping what happened at every step."""

import numpy as np

from lapcraft.drivers.driver import Driver
from lapcraft.engine.fleet import Fleet
from lapcraft.engine.group import Group
from lapcraft.engine.parameters import Parameters
from lapcraft.engine.starts import make_entries, standing_start
from lapcraft.engine.state import TRACE_COLUMNS
from lapcraft.report.replay import Drive
from lapcraft.rules import Ending
from lapcraft.tracks.track import Floats, Track

_NUMBERS_AT_ONCE = 2**16


class Heat:
    """One driver's race, alone on the track."""

    def __init__(self, driver: Driver, track: Track, seed: int, *, traced: bool) -> None:
        self.driver = driver
        parameters = Parameters(driver)
        group = Group(track, parameters, driver.rules)
        entries = make_entries(group.course, standing_start(track, group.course), (seed,))
        self.trace = np.zeros((0, 0), np.float32)
        """(steps + 1, columns): `TRACE_COLUMNS`, then the readings."""
        if traced:
            fleet = Fleet(group, parameters.defaults[None], 1)
            fleet.start(np.arange(1), entries)
            steps = max(1, _NUMBERS_AT_ONCE // (len(TRACE_COLUMNS) + len(driver.car.sensor_names)))
            parts = []
            while fleet.field("ended")[0] == Ending.DRIVING:
                parts.append(fleet.trace(steps)[0])
            outcome = fleet.outcome()
            self.trace = np.concatenate(
                [np.concatenate(parts)[: outcome.steps[0]], fleet.trace(1)[0]]
            )
        else:
            outcome = group.roll_out(entries, parameters.defaults[None], threads=1)
        self.origin = group.course.origin
        self.levels = np.unique(track.route.levels)
        self.laps_s = tuple(outcome.lap_times(0))
        self.ended = Ending(outcome.ended[0]).name.lower()
        self.distance_m = float(outcome.progress_m[0])

    def columns(self) -> dict[str, Floats]:
        """The trace by name, in the track's own frame."""
        columns = {name: self.trace[:, at].astype(float) for at, name in enumerate(TRACE_COLUMNS)}
        columns["x_m"] += self.origin[0]
        columns["y_m"] += self.origin[1]
        return {"time_s": np.arange(len(self.trace)) * self.driver.car.step_s, **columns}

    @property
    def readings(self) -> Floats:
        return self.trace[:, len(TRACE_COLUMNS) :].astype(float)

    def as_drive(self, label: str) -> Drive:
        car, columns = self.driver.car, self.columns()
        mounts = [(fan.x_m, fan.y_m, np.radians(a)) for fan in car.rays for a in fan.angles_deg]
        return Drive(
            label=label,
            length_m=car.length_m,
            width_m=car.width_m,
            level=self.levels[columns.pop("level").astype(int)],
            rays_m=self.readings[:, : car.ray_count],
            ray_mounts=np.reshape(mounts, (-1, 3)),
            laps_s=self.laps_s,
            ended=self.ended,
            **columns,
        )

"""What is measured of one condition, as a sample over the seeds."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from lapcraft.studies.imitation.experiments import Pupil
from lapcraft.studies.imitation.laps import LapMeasures
from lapcraft.studies.samples import Sample


class Driving(NamedTuple):
    clean: Sample
    lap: Sample
    off_line: Sample
    turning: Sample
    steering: Sample

    @classmethod
    def of(cls, name: str, runs: Iterable[LapMeasures | Pupil]) -> Self:
        laps = [run.laps if isinstance(run, Pupil) else run for run in runs]
        return cls(
            Sample(f"clean laps, {name}", (each.clean for each in laps), "%"),
            Sample(f"lap, {name}", (each.lap_s for each in laps), "s"),
            Sample(f"off the middle, {name}", (each.off_line_m for each in laps), "m"),
            Sample(f"turning, {name}", (each.turning_degpm for each in laps), "° a metre"),
            Sample(f"steering travel, {name}", (each.steering_per_s for each in laps), "a second"),
        )


def error(name: str, pupils: Iterable[Pupil]) -> Sample:
    return Sample(f"error, {name}", (pupil.rmse for pupil in pupils))

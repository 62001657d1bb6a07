"""The study's tables and figures."""

from lapcraft.studies.driving import driven
from lapcraft.studies.findings import BANDS_NOTE, ResultTable
from lapcraft.studies.imitation.claims import Seeds
from lapcraft.studies.imitation.experiments import (
    JITTER_SHARE,
    LATENCIES_S,
    SHORT_RAYS_M,
    Budget,
    game,
    late,
)
from lapcraft.studies.imitation.laps import STARTS
from lapcraft.studies.imitation.measures import Driving, error
from lapcraft.studies.samples import Sample
from lapcraft.view.reports.figures import Curve, Figure, Lines, Plot, Plots, ReplayFigure

_DRIVING = ("Clean laps", "Lap", "Off the middle", "Turning", "Steering travel")
_SHOWN_LATENCY_S = 0.2


def tables(seeds: Seeds, budget: Budget) -> list[ResultTable]:
    models = seeds[0].models
    pupils = {name: [seed.models[name] for seed in seeds] for name in models}
    pupils |= {f"trees, {m:g} m rays": [s.by_ray_m[m] for s in seeds] for m in SHORT_RAYS_M}
    pupils |= {f"trees, {m:g} min": [s.by_minutes[m] for s in seeds] for m in budget.minutes}
    pupils["trees, with pedals"] = [seed.with_pedals for seed in seeds]
    delayed = {f"{1000 * s:g} ms": [seed.by_latency_s[s] for seed in seeds] for s in LATENCIES_S}
    elsewhere = {name: [seed.unseen[name] for seed in seeds] for name in models}
    elsewhere["trees, taught there"] = [seed.taught_there for seed in seeds]
    constant = Sample("constant", (seed.constant_rmse for seed in seeds))
    teacher = Sample("teacher", (seed.teacher_lap_s for seed in seeds))
    return [
        ResultTable(
            "The pupils on the recorded map",
            ("Pupil", "Error", *_DRIVING),
            [(name, error(name, each), *Driving.of(name, each)) for name, each in pupils.items()],
            note=f"Unless it says otherwise, each has a log of {budget.usual_minutes:g} minutes. "
            f"Error is of the steering (±3), over {budget.exam_minutes:g} further minutes; a "
            f"constant's is {constant.brief}. Each drives a lap from {STARTS} standing starts; the "
            f"scripted teacher's mean lap is {teacher.brief} s.",
        ),
        ResultTable(
            "The trees, with latency",
            ("Latency", *_DRIVING),
            [(name, *Driving.of(name, each)) for name, each in delayed.items()],
            note=f"The jitter's standard deviation is {JITTER_SHARE:.0%} of the latency.",
        ),
        ResultTable(
            "On a generated map",
            ("Pupil", *_DRIVING),
            [(name, *Driving.of(name, each)) for name, each in elsewhere.items()],
            note=f"Each seed has its own. Only the last pupil has seen it, for "
            f"{budget.generated_minutes:g} minutes.",
        ),
    ]


def figures(seeds: Seeds) -> list[Figure]:
    track, drivers = game()[1], seeds[0].drivers
    drivers = drivers | {
        f"trees, {1000 * _SHOWN_LATENCY_S:g} ms late": late(drivers["trees"], _SHOWN_LATENCY_S)
    }
    drives = [driven(name, driver, track) for name, driver in drivers.items()]
    cleans = [[laps.clean for laps in seed.by_latency_s.values()] for seed in seeds]
    errors = [[pupil.rmse for pupil in seed.by_minutes.values()] for seed in seeds]
    plots = [
        Plot(
            "Clean laps, %",
            [Curve.over("trees", cleans)],
            x=[1000 * latency_s for latency_s in LATENCIES_S],
            x_name="Latency, ms",
        ),
        Plot(
            "Steering error",
            [Curve.over("trees", errors)],
            x=list(seeds[0].by_minutes),
            x_name="Minutes of log",
            including=[0],
        ),
    ]
    return [
        Plots("Latency and data", plots, note=BANDS_NOTE),
        Lines("Each model's line", [(track, drive) for drive in drives], note="The first seed's."),
        ReplayFigure("The pupils", track, drives),
    ]

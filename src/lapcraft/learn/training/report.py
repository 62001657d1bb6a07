"""What a run's report shows: the drives, the facts, and what evolved."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from lapcraft.learn.evolution.evolution import Evolution
from lapcraft.learn.evolution.trials import Trials
from lapcraft.learn.racing.entrants import solid_entrant
from lapcraft.learn.racing.standings import TrackResult, describe
from lapcraft.learn.training.audit import Audit
from lapcraft.learn.training.gene_figures import what_evolved
from lapcraft.learn.training.history import History
from lapcraft.learn.training.plan_figures import against_the_plan
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.placing import on_each_path
from lapcraft.model.tracks.track import Track
from lapcraft.sim.race import Race
from lapcraft.sim.results import CarRun, trace_width
from lapcraft.sim.time_trial import entered, time_trial
from lapcraft.view.reports.replay import ReplayedDrive
from lapcraft.view.reports.training import write_report

_EARLY_DRIVERS_SHOWN = 4
_LAPS_SHOWN = 3
_OTHER_TRACKS_SHOWN = 24
_NUMBERS_SHOWN = 4_000_000
"""For each drive in the report. A longer one is cut short."""
_NUMBERS_IN_A_RACE = 10_000_000


def write_run_report(
    path: Path,
    evolution: Evolution,
    history: History,
    results: Sequence[TrackResult],
    audit: Audit | None,
) -> None:
    trials, champion = evolution.trials, evolution.champion.genome
    track, laps = trials.tracks[0], min(trials.settings.check_laps, _LAPS_SHOWN)
    drivers = {
        f"generation {generation}": trials.genes.driver(genome)
        for generation, genome in list(evolution.milestones.items())[:_EARLY_DRIVERS_SHOWN]
        if not np.array_equal(genome, champion)
    } | {"saved driver": trials.genes.driver(champion)}
    if trials.in_traffic:
        track = replace(track, obstacles=trials.line_ups[0].obstacles)
    if trials.rivals:
        drives = _race(trials, drivers["saved driver"], track, laps)
    else:
        drives = [
            ReplayedDrive.of(_alone(driver, track, laps), label)
            for label, driver in drivers.items()
        ]
    first_and_last = next(iter(drivers)), "saved driver"
    compared = {label: drivers[label] for label in first_and_last}
    cars = {label: driver.car for label, driver in compared.items()}
    figures = against_the_plan(compared, trials.tracks[0])
    figures += what_evolved(evolution.recorder.lineage(), cars)
    write_report(
        path, track, drives, history.rows, _facts(evolution, history, results, audit), figures
    )


def _race(trials: Trials, driver: Driver, track: Track, laps: int) -> list[ReplayedDrive]:
    """The first race of the check, with the saved driver last."""
    line_up, paths = trials.line_ups[0], on_each_path(track)
    drivers, tracks = [], []
    for rival, values in zip(trials.rivals, line_up.values, strict=True):
        for car in range(rival.cars):
            drivers.append(rival.parameters.driver_with(values[car % len(values)]))
            tracks.append(paths[rival.path])
    drivers, tracks = [*drivers, solid_entrant(driver, track, laps)], [*tracks, track]
    longest_s = _NUMBERS_IN_A_RACE / sum(map(trace_width, drivers)) * driver.car.step_s
    limit_s = min(longest_s, drivers[-1].rules.time_limit_s)
    drivers = [entered(each, own, laps, limit_s) for each, own in zip(drivers, tracks, strict=True)]
    one_grid = all(own is track for own in tracks)
    starts = None if one_grid else np.roll(line_up.poses[0], -1, axis=0)
    runs = Race.of_drivers(drivers, track, solid=True, starts=starts, tracks=tracks).run(
        record=True
    )
    labels = [*(f"opponent {number}" for number in range(1, len(runs))), "saved driver"]
    return list(map(ReplayedDrive.of, runs, labels))


def _alone(driver: Driver, track: Track, laps: int) -> CarRun:
    longest_s = _NUMBERS_SHOWN / trace_width(driver) * driver.car.step_s
    limit_s = min(longest_s, driver.race_rules(track, laps).time_limit_s)
    run = time_trial(driver, track, laps, limit_s, record=True)
    if run.ended == "timeout" and not driver.rules.stall_s:
        # These rules leave a car that is stuck where it is, and a trial's worth of that is enough.
        limit_s = min(limit_s, sum(run.laps_s) + driver.rules.time_limit_s)
        run = time_trial(driver, track, laps, limit_s, record=True)
    return run


def _facts(
    evolution: Evolution, history: History, results: Sequence[TrackResult], audit: Audit | None
) -> list[tuple[str, str]]:
    trials = evolution.trials
    lap = describe(results[0]) if evolution.best_lap_s else "none"
    by_score = trials.settings.keep == "score"
    others = sorted(results[1:], key=lambda result: not result.held_out)[:_OTHER_TRACKS_SHOWN]
    return [
        ("Best lap" if trials.tracks[0].closed else "Best time", lap),
        *([("Score", f"{evolution.champion.merit:,.5g}")] if by_score else []),
        *([("Clean test runs", audit.tally)] if audit else []),
        ("Car", trials.genes.parameters.driver.car.name),
        ("Generations", f"{evolution.generation:,}"),
        ("Car-steps", f"{trials.car_steps / 1e6:,.1f} M"),
        ("Learning", f"{history.seconds:.1f} s"),
        ("Seed", str(trials.seed)),
        *((r.track + " (held out)" * r.held_out, describe(r)) for r in others),
    ]

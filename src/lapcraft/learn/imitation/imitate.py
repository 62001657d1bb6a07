"""Fitting drivers to a log, and judging them by how they drive."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from lapcraft.io.errors import InputError, whole_number
from lapcraft.io.files import Source, as_path, keeping_inputs
from lapcraft.learn.imitation.dataset import Dataset, make_dataset
from lapcraft.learn.imitation.folder import check_free, model_path, write_folder
from lapcraft.learn.imitation.holdout_errors import baseline_rmse, holdout_errors, importances
from lapcraft.learn.imitation.models import fit, fitter, model_names
from lapcraft.learn.imitation.report import ModelShown, imitation_page
from lapcraft.learn.imitation.result import Imitation, Model
from lapcraft.learn.imitation.road_test import RoadTest, trial_drive
from lapcraft.learn.imitation.rounds import (
    MAX_ROUNDS,
    ROUND_MINUTES,
    ROUNDS,
    CorrectiveRound,
    CorrectiveRounds,
)
from lapcraft.learn.logs.log import Log
from lapcraft.learn.logs.mirror import reflection_by_names
from lapcraft.learn.logs.notes import notes_path
from lapcraft.learn.logs.read import read_log
from lapcraft.learn.logs.roles import Roles, choose
from lapcraft.learn.logs.selection import Wanted
from lapcraft.learn.recipes.tracks import TrackSource, announce
from lapcraft.learn.runs.load import DriverSource
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.track import Track
from lapcraft.sim.engine.threads import thread_count
from lapcraft.view.reports.replay import ReplayedDrive

MAX_LAPS = 100
MAX_LEAD_ROWS = 100

_log = logging.getLogger("lapcraft")


@keeping_inputs()
def imitate(
    logs: Source | Sequence[Source],
    *,
    model: str | Sequence[str] | None = None,
    inputs: Wanted | None = None,
    targets: Wanted | None = None,
    pedals: bool | None = None,
    held_speed_mps: float | None = None,
    mirror: bool = False,
    mirror_columns: Wanted | None = None,
    lead_rows: int = 0,
    teacher: DriverSource | None = None,
    settings: Mapping[str, Any] | None = None,
    rounds: int | None = None,
    round_minutes: float | None = None,
    track: TrackSource | None = None,
    track_options: Mapping[str, Any] | None = None,
    laps: int = 10,
    seed: int = 1,
    threads: int = 1,
    out: Source | None = None,
    overwrite: bool = False,
) -> Imitation:
    """Fit "trees", "network" and "linear" drivers to one log or several, and rank them.

    Where a log's notes give its car, each races `laps` of `track`, which is the recorded one by
    default, and steers at a held speed unless `pedals` is true. Otherwise they are ranked by error.
    Files are written only if `out` names a folder.

    Any of `teacher`, `rounds` and `round_minutes` asks for corrective rounds: the models drive, the
    teacher says what it would have done, and they are fitted again with those rows too.
    `settings` change the teacher.
    """
    names, threads = model_names(model), thread_count(threads)
    laps, seed = whole_number("laps", laps, 1, MAX_LAPS), whole_number("seed", seed, 0)
    lead_rows = whole_number("lead_rows", lead_rows, 0, MAX_LEAD_ROWS)
    if rounds is None:
        rounds = 0 if teacher is None and round_minutes is None else ROUNDS
    rounds = whole_number("rounds", rounds, 0, MAX_ROUNDS)
    if settings and not rounds:
        raise InputError("--set changes the teacher of corrective rounds. Name it with --teacher.")
    folder = None if out is None else as_path(out)
    if folder:
        check_free(folder, names, track=False, overwrite=overwrite)
    log = read_log(logs)
    roles = choose(log, inputs, targets, False if held_speed_mps and pedals is None else pedals)
    for line in roles.summary:
        _log.info("%s", line)
    for warning in roles.warnings:
        _log.warning("Warning: %s", warning)
    if pedals is not None and pedals != any(c.means != "steering" for c in roles.columns.outputs):
        raise InputError(
            "--pedals: no pedal is among the targets. Name one that was moved, with --targets."
            if pedals
            else "--no-pedals: --targets names a pedal. Leave out one or the other."
        )
    swaps = bool(mirror) if mirror_columns is None else mirror_columns
    if swaps is True and not roles.notes:
        swaps, said = reflection_by_names(log, roles)
        _log.info("%s", said)
    dataset_of = partial(
        make_dataset,
        roles=roles,
        speed_mps=held_speed_mps,
        mirror=swaps,
        lead_rows=lead_rows,
        seed=seed,
    )
    dataset = dataset_of(log)
    recorded_on, course = _tracks(log, roles, track, track_options or {})
    if folder and recorded_on:
        check_free(folder, names, track=True, overwrite=overwrite)
    for name in names:
        fitter(name)
    done: list[CorrectiveRound] = []
    if rounds:
        if not (roles.notes and recorded_on):
            raise InputError(
                "Corrective rounds need the log's car and track, and it has no notes that give "
                "them. Use a log from lapcraft record, or leave out --teacher and --rounds."
            )
        minutes = ROUND_MINUTES if round_minutes is None else round_minutes
        corrections = CorrectiveRounds(
            teacher, settings or {}, roles.notes, recorded_on, minutes, seed
        )
        for number in range(1, rounds + 1):
            log = corrections.correct(log, [fit(name, dataset, threads).driver for name in names])
            dataset, done = dataset_of(log), corrections.done
            _log.info("Round %d of %d: mishaps %d", number, rounds, done[-1].mishaps)
    title, paths, facts = log.title, log.paths, _facts(dataset, course, done)
    del log  # The dataset holds all that is needed of it.
    _log.info("%s", "\n".join(f"{label}: {value}" for label, value in facts))

    judged = [_judged(name, dataset, course, laps, threads) for name in names]
    judged.sort(key=lambda pair: pair[0].standing)
    ranked, shown = zip(*judged, strict=True)
    warnings = _doubts(ranked, dataset)
    for warning in warnings:
        _log.warning("Warning: %s", warning)
    imitation = Imitation(
        tuple(
            replace(each, driver_path=folder and model_path(folder, each.model)) for each in ranked
        ),
        len(dataset.readings),
        len(dataset.split.held_rows),
        course.name if course else None,
        (*roles.warnings, *warnings),
        folder,
        tuple(done),
    )
    if folder:
        title = paths[0].name + title.removeprefix(str(paths[0]))
        notes = imitation.verdict, roles.summary, imitation.warnings
        page = imitation_page(title, facts, *notes, imitation.table(), dataset, shown, course)
        write_folder(folder, imitation, recorded_on, page, overwrite=overwrite)
    return imitation


def _tracks(
    log: Log, roles: Roles, asked: TrackSource | None, options: Mapping[str, Any]
) -> tuple[Track | None, Track | None]:
    """The one that was recorded, and the one to race on."""
    if not roles.notes:
        if asked is not None or options:
            _log.warning("Warning: --track is not used, since the log's car is unknown.")
        return None, None
    recorded = roles.notes.load_track(notes_path(log.paths[0]))
    course = load_track(recorded if asked is None else asked, **options)
    if asked is not None:
        announce(course)
    if roles.notes.car.width_m >= course.width_min_m:
        _log.warning("Warning: the log's car is too wide for %s.", course.summary)
    return recorded, course


def _facts(
    dataset: Dataset, course: Track | None, rounds: Sequence[CorrectiveRound]
) -> list[tuple[str, str]]:
    split, pupil = dataset.split, dataset.pupil
    parts = f"{len(split.held_out)} {'whole files' if split.by_file else 'stretches'}"
    parts = "1 whole file" if parts == "1 whole files" else parts
    added = sum(each.rows for each in rounds)
    speed = f"held at {pupil.held_speed_mps:.3g} m/s" if pupil.held_speed_mps else "by its pedals"
    return [
        (
            "Rows learnt",
            f"{len(split.learnt):,}" + ", and their mirror images" * bool(dataset.mirror),
        ),
        ("Rows held out", f"{len(split.held_rows):,}, in {parts}"),
        *([("Car", pupil.car.name), ("Speed", speed), ("Track", course.name)] if course else []),
        *[("Corrective rounds", f"{len(rounds)}, of {added:,} rows in all")] * bool(rounds),
        ("Seed", str(dataset.seed)),
    ]


def _judged(
    name: str, dataset: Dataset, course: Track | None, laps: int, threads: int
) -> tuple[Model, ModelShown]:
    _log.info("Fitting: %s", name)
    fitted = fit(name, dataset, threads)
    driver = fitted.driver
    errors, shares = holdout_errors(driver, dataset), importances(driver, dataset)
    run = trial_drive(driver, course, laps) if course else None
    race, usual = RoadTest.of(run) if run else None, baseline_rmse(dataset)
    return (
        Model(name, driver, None, errors.rmse, usual, shares, fitted.seconds, race),
        ModelShown(
            name, driver, errors.predicted, shares, ReplayedDrive.of(run, name) if run else None
        ),
    )


def _doubts(ranked: Sequence[Model], dataset: Dataset) -> list[str]:
    """What only fitting shows."""
    doubts = [
        f"No model predicts {name} better than a constant does, in the rows held out. Record "
        "more, or check that the inputs hold what the driver saw."
        for name, usual in ranked[0].baseline_rmse.items()
        if all(model.rmse[name] >= usual for model in ranked)
    ]
    if share := dataset.share_with_both_pedals():
        doubts.append(
            f"Throttle and brake are both pressed in {share:.0%} of the rows. A driver has one "
            "pedal, so it learns the difference."
        )
    return doubts

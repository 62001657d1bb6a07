"""Fitting drivers to a log, and judging them by how they drive."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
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
from lapcraft.learn.logs.log import Log
from lapcraft.learn.logs.mirror import reflection_by_names
from lapcraft.learn.logs.notes import notes_path
from lapcraft.learn.logs.read import read_log
from lapcraft.learn.logs.roles import Roles, choose
from lapcraft.learn.logs.selection import Wanted
from lapcraft.learn.recipes.tracks import TrackSource, announce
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
    """
    names, threads = model_names(model), thread_count(threads)
    laps, seed = whole_number("laps", laps, 1, MAX_LAPS), whole_number("seed", seed, 0)
    lead_rows = whole_number("lead_rows", lead_rows, 0, MAX_LEAD_ROWS)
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
    dataset = make_dataset(
        log, roles, speed_mps=held_speed_mps, mirror=swaps, lead_rows=lead_rows, seed=seed
    )
    recorded_on, course = _tracks(log, roles, track, track_options or {})
    if folder and recorded_on:
        check_free(folder, names, track=True, overwrite=overwrite)
    title, paths, facts = log.title, log.paths, _facts(dataset, course)
    del log  # The dataset holds all that is needed of it.
    for name in names:
        fitter(name)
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


def _facts(dataset: Dataset, course: Track | None) -> list[tuple[str, str]]:
    split, pupil = dataset.split, dataset.pupil
    parts = f"{len(split.held_out)} {'whole files' if split.by_file else 'stretches'}"
    parts = "1 whole file" if parts == "1 whole files" else parts
    speed = f"held at {pupil.held_speed_mps:.3g} m/s" if pupil.held_speed_mps else "by its pedals"
    return [
        (
            "Rows learnt",
            f"{len(split.learnt):,}" + ", and their mirror images" * bool(dataset.mirror),
        ),
        ("Rows held out", f"{len(split.held_rows):,}, in {parts}"),
        *([("Car", pupil.car.name), ("Speed", speed), ("Track", course.name)] if course else []),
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

"""Racing drivers from a standing start."""

import logging
import math
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lapcraft.io.errors import InputError, naming, whole_number
from lapcraft.io.files import Source, as_path, check_writable, keeping_inputs
from lapcraft.io.settings import combined
from lapcraft.learn.racing.entrants import (
    Contender,
    labels_of,
    listed,
    lone_entrant,
    policies_among,
    solid_entrant,
    split_settings,
)
from lapcraft.learn.racing.standings import ideal_lap_s
from lapcraft.learn.recipes.builtin import SERVICE_RECIPE
from lapcraft.learn.recipes.load import TrackSource, announce, load_job
from lapcraft.learn.runs.folder import RUN_FILES, RunFolder
from lapcraft.learn.runs.load import load_driver, with_car
from lapcraft.model.cars.load import CarSource
from lapcraft.model.drivers.builtin import builtin_name
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.rules import MAX_LAPS, RACE_SEED
from lapcraft.model.tracks.builtin import DEFAULT
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.track import Track
from lapcraft.sim.controllers.controller import Controller
from lapcraft.sim.controllers.placeholder import check_left_alone
from lapcraft.sim.controllers.policy import is_outside
from lapcraft.sim.controllers.service import ServiceController
from lapcraft.sim.limits import MAX_TRACE_NUMBERS
from lapcraft.sim.race import Race
from lapcraft.sim.remote.address import is_url
from lapcraft.sim.remote.latency import PATIENCE_S, Latency, check_patience
from lapcraft.sim.results import CarRun, finishing_places, trace_width
from lapcraft.sim.trace_csv import write_trace
from lapcraft.view.reports.replay import ReplayedDrive, write_replay

if TYPE_CHECKING:
    from lapcraft.learn.racing.service_entrant import ServiceEntrant

NO_ANSWER = "no_answer"
"""The ending of a run whose service was lost."""
_SUFFIXES = {"trace": (".csv",), "csv": (".csv",), "replay": (".html", ".htm")}

_log = logging.getLogger("lapcraft")


@dataclass(frozen=True)
class RaceResult:
    driver: str
    laps_s: tuple[float, ...]
    """A time for each whole lap. The first is from a standing start."""
    contacts: int
    ended: str
    """finished, crashed, stalled, wrong_way, timeout or, from a service, no_answer."""
    distance_m: float
    """Along the route, over all laps."""
    ideal_lap_s: float | None
    """This car's ideal flying lap, or time along an open road; None if it does not fit."""
    place: int
    """From 1. The cars that did not finish come last, by distance."""
    time_s: float | None
    """From the start to the finish; None if it did not finish."""
    gap_s: float | None
    """Behind the winner; None if it did not finish."""
    latency: Latency | None = None
    """Of a service; None for any other driver."""


@keeping_inputs()
def race(
    drivers: Contender | Sequence[Contender],
    *,
    track: TrackSource | None = None,
    track_options: Mapping[str, Any] | None = None,
    car: "CarSource | None" = None,
    laps: int = 3,
    ghosts: bool = False,
    seed: int = RACE_SEED,
    settings: Mapping[str, Any] | None = None,
    trace: Source | None = None,
    replay: Source | None = None,
    recipe: Source | None = None,
    patience_s: float = PATIENCE_S,
) -> list[RaceResult]:
    """Race one driver or several, and return a result for each, in the order given.

    Several cars are solid and start from a grid in that order, unless they are `ghosts`. With no
    `track`, it is the one that the first run folder was trained on. `settings` changes every
    driver by dotted key, or with a key such as "2.pace" only the second. `trace` and `replay`
    name a CSV and an HTML file.

    A driver may be a function, an ONNX file or a `Policy`. One that names no car drives `car`, and
    so does a built-in driver.

    A driver may be a web service's URL, which makes the race run in real time. If the service
    describes no car, it gets the `recipe`'s. An answer that takes over `patience_s` is dropped.
    """
    sources: Sequence[Any] = listed(drivers)
    policies = policies_among(sources, car)
    laps, seed = whole_number("laps", laps, 1, MAX_LAPS), whole_number("seed", seed, 0)
    urls = {place: source for place, source in enumerate(sources) if is_url(source)}
    if not urls and (recipe is not None or patience_s != PATIENCE_S):
        raise InputError("--recipe and --patience-s are for a service's URL. Leave them out.")
    patience_s = check_patience(patience_s)
    outside = urls.keys() | policies.keys()
    loaded = {at: load_driver(each) for at, each in enumerate(sources) if at not in outside}
    shared, own_settings = split_settings(settings or {}, len(sources))
    trace_path, replay_path = output_path("trace", trace), output_path("replay", replay)
    options = track_options or {}
    course = (
        home_track(sources, recipe, **options) if track is None else load_track(track, **options)
    )
    announce(course)
    services = {place: _service(url, recipe, course) for place, url in urls.items()}
    loaded |= {place: service.driver for place, service in services.items()}
    placeholder = cache(lambda policy: policy.placeholder(course, car))
    loaded |= {place: placeholder(policy) for place, policy in policies.items()}

    solid = len(sources) > 1 and not ghosts
    entrant = solid_entrant if solid else lone_entrant
    in_its_car = cache(lambda driver, name: with_car(driver, name, car, course))
    labels, starters = labels_of(sources), []
    plain_entrant = cache(lambda driver: entrant(driver, course, laps, shared))
    for place, (label, source, own) in enumerate(zip(labels, sources, own_settings, strict=True)):
        with naming(label if len(sources) > 1 else None):
            fitted = in_its_car(loaded[place], builtin_name(source))
            starters.append(
                entrant(fitted, course, laps, combined(shared, own))
                if own
                else plain_entrant(fitted)
            )
    for place in policies:
        check_left_alone(starters[place], loaded[place], labels[place], "policy")
    for label, driver in zip(labels, starters, strict=True):
        if driver.car.width_m >= course.width_min_m:
            _log.warning("%s: its car is too wide for %s.", label, course.summary)
    recorded = trace_path or replay_path
    most_rows = MAX_TRACE_NUMBERS // max(map(trace_width, starters)) if recorded else math.inf
    with ExitStack() as stack:
        remote: dict[int, ServiceController] = {}
        for place, service in services.items():
            mailbox = stack.enter_context(closing(service.connect(starters[place], patience_s)))
            remote[place] = ServiceController(mailbox, log_laps=True)
        runs = _runs(starters, policies | remote, course, seed, most_rows, solid=solid)
    if sum(run.rows for run in runs) > most_rows:
        raise InputError(
            f"Recording this race takes over {MAX_TRACE_NUMBERS:,} numbers, which is the "
            "limit. Use fewer laps or drivers, or leave out --trace and --replay.",
            code="too_large",
        )
    for place, controller in remote.items():
        if controller.lost and runs[place].time_s is None:  # Even if it met a wall as it braked.
            runs[place] = runs[place]._replace(ended=NO_ANSWER)
            _log.warning("%s: gave up, since %s", controller.label, controller.why_lost)
    if trace_path:
        write_trace(trace_path, runs)
    if replay_path:
        write_replay(replay_path, course, list(map(ReplayedDrive.of, runs, labels)))
    latencies = {place: controller.mailbox.latency() for place, controller in remote.items()}
    return _results(labels, runs, latencies, course)


def _runs(
    drivers: Sequence[Driver],
    controllers: Mapping[int, Controller],
    track: Track,
    seed: int,
    most_rows: float,
    *,
    solid: bool,
) -> list[CarRun]:
    """They are recorded if `most_rows` is finite, and abandoned once they have more rows.

    Each ghost has a race of its own, in which it keeps its own physics step.
    """
    record = math.isfinite(most_rows)
    if solid:
        together = Race.of_drivers(
            drivers, track, solid=True, seeds=[seed], controllers=controllers
        )
        return together.run(record=record, most_rows=most_rows)
    runs: list[CarRun] = []
    repeatable: dict[Driver, CarRun] = {}
    for place, driver in enumerate(drivers):
        own = {0: controllers[place]} if place in controllers else {}
        if own or driver not in repeatable:
            alone = Race.of_drivers([driver], track, seeds=[seed], controllers=own)
            runs += alone.run(record=record, most_rows=most_rows)
        else:
            runs.append(repeatable[driver])
        if not own:
            repeatable[driver] = runs[-1]
        if (most_rows := most_rows - runs[-1].rows) < 0:
            break
    return runs


def _service(url: str, recipe: Source | None, track: Track | None = None) -> "ServiceEntrant":
    """Its module is imported only now, since other races need no HTTP client."""
    from lapcraft.learn.racing.service_entrant import ServiceEntrant

    return ServiceEntrant(url, recipe, track)


def _results(
    labels: Sequence[str], runs: Sequence[CarRun], latencies: Mapping[int, Latency], track: Track
) -> list[RaceResult]:
    places, ideal_of = finishing_places(runs), cache(ideal_lap_s)
    winning_s = runs[places.index(1)].time_s or 0.0
    return [
        RaceResult(
            driver=label,
            laps_s=run.laps_s,
            contacts=run.contacts,
            ended=run.ended,
            distance_m=run.distance_m,
            ideal_lap_s=ideal_of(track, run.driver.car),
            place=place,
            time_s=run.time_s,
            gap_s=None if run.time_s is None else run.time_s - winning_s,
            latency=latencies.get(number),
        )
        for number, (label, run, place) in enumerate(zip(labels, runs, places, strict=True))
    ]


def home_track(sources: Sequence[Any], recipe: Source | None = None, **options: Any) -> Track:
    """The track of the first driver that is in a run folder. Built-in drivers have a default.

    So do policies and services; but services that all have the `recipe`'s car get its track.
    """
    urls = [source for source in sources if is_url(source)]
    sources = [source for source in sources if not is_url(source)]
    if not sources:
        cars, recipe = {_service(url, recipe).driver.car for url in urls}, recipe or SERVICE_RECIPE
        job = load_job(recipe, track_options=options)
        if cars == {job.recipe.car}:
            _log.info(
                "Track: %s, from the %s recipe (--track chooses).", job.tracks[0].name, recipe
            )
            return job.tracks[0]
    sources = [source for source in sources if not is_outside(source)]
    if all(map(builtin_name, sources)):
        _log.info("Track: the built-in %s (--track chooses).", DEFAULT)
        return load_track(DEFAULT, **options)
    for source in sources:
        if not isinstance(source, Driver) and not builtin_name(source):
            path = as_path(source)
            folder = RunFolder(path if path.is_dir() else path.parent)
            if folder.remembers_track_of(path):
                track = folder.first_track(**options)
                _log.info("Track: %s, from %s (--track chooses).", track.name, folder.path)
                return track
    for source in sources:
        if not load_driver(source).has_car:  # A wrong path is the likelier fault.
            return load_track(DEFAULT)  # The engine says why it cannot race on any track.
    raise InputError("Only a run folder remembers its track. Name one with --track.")


def output_path(kind: str, name: Source | None) -> Path | None:
    """Where to write a trace, replay or table, if that can be done and would destroy nothing."""
    if name is None:
        return None
    path, suffixes = as_path(name), _SUFFIXES[kind]
    if path.suffix.lower() not in suffixes:
        raise InputError(f'--{kind}: got "{path}"; expected a name that ends in {suffixes[0]}.')
    if path.name.lower() in RUN_FILES and RunFolder(path.parent).holds_run():
        raise InputError(f"{path} is part of that run. Choose another --{kind}.")
    check_writable(path)
    return path

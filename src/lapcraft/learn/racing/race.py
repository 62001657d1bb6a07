"""Racing drivers from a standing start."""

import logging
import math
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cache
from typing import Any

from lapcraft.io.errors import InputError, whole_number
from lapcraft.io.files import Source, keeping_inputs
from lapcraft.learn.racing.entrants import (
    Entrants,
    EntrantSource,
    listed,
)
from lapcraft.learn.racing.home_track import home_track
from lapcraft.learn.racing.standings import ideal_lap_s
from lapcraft.learn.recipes.tracks import TrackSource, announce
from lapcraft.learn.runs.outputs import output_path
from lapcraft.model.cars.load import CarSource
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.rules import MAX_LAPS, RACE_SEED
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.track import Track
from lapcraft.sim.controllers.controller import Controller
from lapcraft.sim.controllers.service import ServiceController
from lapcraft.sim.limits import MAX_TRACE_NUMBERS
from lapcraft.sim.race import Race
from lapcraft.sim.remote.address import is_url
from lapcraft.sim.remote.latency import PATIENCE_S, Latency, check_patience
from lapcraft.sim.results import CarRun, finishing_places, trace_width
from lapcraft.sim.trace_csv import write_trace
from lapcraft.view.reports.replay import ReplayedDrive, write_replay

NO_ANSWER = "no_answer"
"""The ending of a run whose service was lost."""

_log = logging.getLogger("lapcraft")


@dataclass(frozen=True)
class RaceResult:
    driver: str
    laps_s: tuple[float, ...]
    """A time for each whole lap. The first is from a standing start."""
    contacts: int
    """The total of the next two."""
    wall_contacts: int
    """With walls and obstacles."""
    car_contacts: int
    passes: int
    """The times that it gained a place on a car that was still driving. A ghost makes none."""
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
    excursions: int = 0
    """The times that its centre left the road, which takes open edges."""
    off_road_s: float = 0.0
    """The time that it spent there."""


@keeping_inputs()
def race(
    drivers: EntrantSource | Sequence[EntrantSource],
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
    laps, seed = whole_number("laps", laps, 1, MAX_LAPS), whole_number("seed", seed, 0)
    urls = {place: source for place, source in enumerate(sources) if is_url(source)}
    if not urls and (recipe is not None or patience_s != PATIENCE_S):
        raise InputError("--recipe and --patience-s are for a service's URL. Leave them out.")
    patience_s = check_patience(patience_s)
    entrants = Entrants(sources, car, settings)
    trace_path, replay_path = output_path("trace", trace), output_path("replay", replay)
    options = track_options or {}
    course = (
        home_track(sources, recipe, **options) if track is None else load_track(track, **options)
    )
    announce(course)
    services = {}
    for place, url in urls.items():
        from lapcraft.learn.racing.service_entrant import ServiceEntrant  # With its HTTP client.

        services[place] = ServiceEntrant(url, recipe, course)
    solid, labels = len(sources) > 1 and not ghosts, entrants.labels
    placeholders = {place: service.driver for place, service in services.items()}
    starters = entrants.on(course, laps, solid=solid, services=placeholders)
    recorded = trace_path or replay_path
    most_rows = MAX_TRACE_NUMBERS // max(map(trace_width, starters)) if recorded else math.inf
    with ExitStack() as stack:
        remote: dict[int, ServiceController] = {}
        for place, service in services.items():
            mailbox = stack.enter_context(closing(service.connect(starters[place], patience_s)))
            remote[place] = ServiceController(mailbox, log_laps=True)
        runs = _runs(starters, entrants.policies | remote, course, seed, most_rows, solid=solid)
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
            wall_contacts=run.contacts - run.car_contacts,
            car_contacts=run.car_contacts,
            passes=len(run.passes),
            ended=run.ended,
            distance_m=run.distance_m,
            ideal_lap_s=ideal_of(track, run.driver.car),
            place=place,
            time_s=run.time_s,
            gap_s=None if run.time_s is None else run.time_s - winning_s,
            latency=latencies.get(number),
            excursions=run.excursions,
            off_road_s=run.off_road_s,
        )
        for number, (label, run, place) in enumerate(zip(labels, runs, places, strict=True))
    ]

"""Fields of `ace`s in solid races. Those on real circuits take their names, as in `field:Spa`.

The first seed of each is what `lapcraft race` gives. A race with no noise repeats exactly, so the
other seeds add noise of 1% of the car's width to its position, which gives each another race.
"""

import time
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

import lapcraft as lc
from benchmarks.ace import limits
from benchmarks.laps import THREADS
from benchmarks.scripted_car import HABITS, ScriptedCar
from benchmarks.speed import in_turn, ratio
from benchmarks.standard_job import DATA, circuit
from lapcraft.learn.racing.entrants import solid_entrant
from lapcraft.learn.runs.load import with_car
from lapcraft.model.drivers import plan_table
from lapcraft.model.drivers.dials import DIFFICULTIES
from lapcraft.model.tracks.geometry import cross_sections
from lapcraft.sim.race import Race

LAPS, PACES, SEEDS = 5, np.linspace(0.79, 1, 8).round(2), (1, 101, 102, 103, 104, 105, 106, 107)
NOISE_WIDTHS = 0.01
Entry = tuple[lc.Track, lc.Driver]


@cache
def _entry(source: object, car: str | None = None) -> Entry:
    track = lc.load_track(source)
    return track, solid_entrant(with_car(lc.load_driver("ace"), "ace", car, track), track, LAPS)


def _circuits(names: Sequence[str]) -> Iterator[tuple[str, Entry]]:
    """A name that is no TUM circuit's is that of a built-in track, or `random-N`."""
    for name in names or limits():
        yield (
            name,
            _entry(circuit(name) if name in limits() else name.replace("random-", "random:")),
        )


def _race(entry: Entry, dials: Sequence[dict], seeds: Sequence[int] = SEEDS, **options) -> Race:
    """A copy for each seed, with a car for each set of dials."""
    track, ace = entry
    noisy = ace.car.model_copy(update={"position_noise_m": NOISE_WIDTHS * ace.car.width_m})
    drivers = [ace.model_copy(update={"car": noisy} | own) for own in dials]
    race = Race.of_drivers(
        drivers, track, seeds=seeds, threads=THREADS, **{"solid": True} | options
    )
    [batch] = race.batches
    values = np.tile(batch.values, (len(seeds), 1))
    values[: len(dials), batch.group.parameters.rows["car.position_noise_m"]] = 0
    race.batches = [batch._replace(values=values)]
    return race


def _times_s(race: Race):
    """(seeds, cars), infinite for a car that did not finish; and the outcome."""
    [outcome] = race.finish()
    times_s = np.where(outcome.laps == LAPS, outcome.laps_s.sum(axis=1), np.inf)
    return times_s.reshape(race.copies, -1), outcome


def _table(headings: Sequence[str], rows: Iterator[tuple[str, np.ndarray]], worst: str) -> None:
    """Each row is (headings, seeds). `worst` has < for each column in which less is worse."""
    print(f"{'':16}" + "".join(f"{each:>14}" for each in headings))

    def show(label: str, figures: Sequence[float]) -> None:
        print(f"{label:16}" + "".join(f"{each:14.3f}" for each in figures), flush=True)

    def worst_of(figures: np.ndarray) -> np.ndarray:
        return np.where([sign == "<" for sign in worst], figures.min(axis=0), figures.max(axis=0))

    done = []
    for name, figures in rows:
        done.append(np.asarray(figures, float))
        show(name, done[-1].mean(axis=1))
    every = np.array(done)
    show("All", every.mean(axis=(0, 2)))
    show("First seed", every[:, :, 0].mean(axis=0))
    show("Worst seed", worst_of(every.mean(axis=0).T))
    show("Worst track", worst_of(every.mean(axis=2)))
    show("Worst of all", worst_of(np.concatenate(np.swapaxes(every, 1, 2))))


def _ladder(entries: Iterator[tuple[str, Entry]]) -> None:
    def figures(entry: Entry) -> np.ndarray:
        times_s, outcome = _times_s(_race(entry, [{"pace": pace} for pace in PACES]))
        alone_s = _times_s(_race(entry, [{}], SEEDS[:1], solid=False))[0][0, 0]
        slower, quicker = np.triu_indices(len(PACES), 1)
        by_car = np.reshape([outcome.contacts, outcome.car_contacts], (2, *times_s.shape)) / LAPS
        in_order = times_s[:, quicker] < times_s[:, slower]
        shares = np.isfinite(times_s).mean(axis=1), in_order.mean(axis=1)
        return np.array([*shares, *by_car.mean(axis=2), times_s[:, -1] / alone_s])

    headings = "finish", "in order", "contacts/lap", "with cars", "over alone"
    _table(headings, ((name, figures(entry)) for name, entry in entries), "<<>>>")


def field(*names: str) -> None:
    """Eight cars, with the slowest on pole."""
    _ladder(_circuits(names))
    print("Targets: all finish, 0.9 in order, 0.05 contacts, and 1.05 for the quickest car.")


def other_cars() -> None:
    files = sorted((DATA / "f1tenth").glob("*/*_centerline.csv"))
    _ladder((path.parent.name, _entry(path, "f1tenth")) for path in files)
    _ladder(iter([("parkland", _entry("parkland", "arcade"))]))
    print("Targets for the f1tenth and then the arcade: all finish, and 0.1 contacts.")


def _through_the_first_corner(race: Race) -> np.ndarray:
    """For each seed, whether no car touched anything until the last was 100 m beyond its apex."""
    table = race.start().fleets[0].group.setup.driver_table
    speeds = plan_table.stations_of(table)[:, plan_table.SPEED_SQUARED]
    race.step(2)
    pole = int(race.car(0).rows("memory")[plan_table.ALONG] / table[plan_table.SPACING])
    speeds = np.roll(speeds, -pole)
    braking = int(np.argmax(speeds < 0.8 * np.maximum.accumulate(speeds)))
    apex = braking + int(np.argmax(np.diff(speeds[braking:]) > 0))
    beyond_m, clean = apex * table[plan_table.SPACING] + 100, np.ones(race.copies, bool)
    while (
        before := race.field("progress_m").reshape(race.copies, -1).min(axis=1) < beyond_m
    ).any():
        race.step(25)
        clean &= ~before | ~race.field("contacts").reshape(race.copies, -1).any(axis=1)
        if not race.driving:
            break
    return clean


def twenty(*names: str) -> None:
    """Twenty cars at full pace."""

    def figures(entry: Entry) -> np.ndarray:
        race = _race(entry, [{}] * 20)
        times_s, outcome = _times_s(race)
        contacts = outcome.contacts.reshape(times_s.shape).mean(axis=1) / LAPS
        return np.array(
            [np.isfinite(times_s).mean(axis=1), _through_the_first_corner(race), contacts]
        )

    rows = ((name, figures(entry)) for name, entry in _circuits(names))
    _table(("finish", "first corner", "contacts/lap"), rows, "<<>")
    print("Targets: all finish, and no contact in 0.9 of first corners.")


def behind(entry: Entry, habit: str, count: int = 32) -> Race:
    """An ace starts six lengths behind a scripted car, from rest, at places all round the lap."""
    (track, ace), random = entry, np.random.default_rng(HABITS.index(habit))
    at_m = (np.arange(count) + random.random()) * track.length_m / count
    at_m = (at_m[:, None] - [0, 6 * ace.car.length_m]).ravel() % track.length_m
    middles, ahead, _ = cross_sections(track.route, at_m)
    poses = np.column_stack([middles, np.arctan2(ahead[:, 1], ahead[:, 0])]).reshape(count, 2, 3)
    script = {0: ScriptedCar(habit, random.uniform(0.6, 0.85, count), HABITS.index(habit))}
    return _race(
        entry, [{}, {}], range(count), starts=poses, controllers=script, clear_queues=False
    )


def bad_drivers(*names: str) -> None:
    """The share of trials in which it is past within a minute and a half, and touches nothing."""

    def passes(entry: Entry, habit: str) -> np.ndarray:
        race, length_m = behind(entry, habit).start(), entry[1].car.length_m
        past, touched = np.zeros((2, race.copies), bool)
        while race.steps * race.step_s < 90 and not past.all():
            race.step(50)
            touched |= ~past & (race.field("contacts")[1::2] > 0)
            past |= np.diff(race.field("progress_m"))[::2] > 16 * length_m
        return past & ~touched

    rows = ((name, [passes(entry, each) for each in HABITS]) for name, entry in _circuits(names))
    _table(
        [each[:13] for each in HABITS], ((n, np.mean(r, axis=1)[:, None]) for n, r in rows), "<<<"
    )
    print("Target: 0.95.")


def _gaps_s(race: Race) -> np.ndarray:
    """(samples, seeds, cars): how far ahead of the last car each is, in time; NaN at its end."""
    samples = []
    while (race.field("ended").reshape(race.copies, -1)[:, -1] == 0).any():
        samples.append(race.field("progress_m").reshape(race.copies, -1))
        race.step(25)
    progress_m = np.maximum.accumulate(samples)
    times_s = np.arange(len(progress_m)) * 25 * race.step_s
    gaps_s = np.full(progress_m.shape, np.nan)
    for seed, car in np.ndindex(race.copies, race.size):
        own, player = progress_m[:, seed, car], progress_m[:, seed, -1]
        racing = player < player[-1]
        lead_s = times_s - np.interp(player, own, times_s, right=np.inf)
        gaps_s[racing, seed, car] = np.where(
            own > player, lead_s, np.interp(own, player, times_s) - times_s
        )[racing]
    return gaps_s


def _with_a_player(entry: Entry, dials: dict, paces: np.ndarray) -> np.ndarray:
    """For each pace: the share of the race with a rival within 3 s, and the field's spread in s."""
    rivals = [dials | {"catch_up_to": 8}] * 7
    script = {7: ScriptedCar(None, paces, 0)}
    gaps_s = _gaps_s(_race(entry, [*rivals, {}], SEEDS[: len(paces)], controllers=script).start())
    near = np.where(np.isnan(gaps_s[..., 0]), np.nan, (np.abs(gaps_s[..., :-1]) < 3).any(axis=2))
    return np.array(
        [np.nanmean(near, axis=0), np.nanmedian(np.ptp(gaps_s[..., :-1], axis=2), axis=0)]
    )


def catching_up(*names: str) -> None:
    """Seven aces with `catch_up` 1, and last on the grid a scripted player. A seed is its pace."""
    paces = np.array([0.6, 0.7, 0.8, 0.9])
    rows = (
        (name, _with_a_player(entry, {"catch_up": 1.0}, paces)) for name, entry in _circuits(names)
    )
    _table(("within 3 s", "spread (s)"), rows, "<<")
    print("Target: 0.8.")


def dials(*names: str) -> None:
    """What each dial moves, as a mean over the circuits."""
    entries = [entry for _, entry in _circuits(names)]

    def show(label: str, settings: Sequence, figure) -> None:
        means = [np.mean([figure(entry, each) for entry in entries]) for each in settings]
        print(
            f"{label}:",
            ", ".join(f"{a} gives {b:.3f}" for a, b in zip(settings, means, strict=True)),
            flush=True,
        )

    def alone_s(entry: Entry, own: dict) -> float:
        times_s = [_times_s(_race(entry, [each], solid=False))[0].mean() for each in (own, {})]
        return times_s[0] / times_s[1]

    def through_the_field(entry: Entry, aggression: float) -> float:
        own = [{"pace": pace} for pace in PACES[:-1]] + [{"aggression": aggression}]
        return (
            _times_s(_race(entry, own))[0][:, -1].mean()
            / _times_s(_race(entry, [{}], solid=False))[0].mean()
        )

    def near_share(entry: Entry, catch_up: float) -> float:
        return _with_a_player(entry, {"catch_up": catch_up, "pace": 0.9}, np.array([0.6, 0.75]))[
            0
        ].mean()

    steps = (0, 0.25, 0.5, 0.75, 1)
    show("pace, race time", (0.6, 0.7, 0.8, 0.9, 1), lambda e, x: alone_s(e, {"pace": x}))
    show("mistakes, race time", steps, lambda e, x: alone_s(e, {"mistakes": x}))
    show("aggression, race time from the back", steps, through_the_field)
    show("catch_up, share within 3 s", steps, near_share)
    show("difficulty, race time", list(DIFFICULTIES), lambda e, x: alone_s(e, DIFFICULTIES[x]))


def speed() -> None:
    """Whole races on Spielberg, on one thread: one at a time, and then 256 cars at once."""
    entry = _entry(circuit("Spielberg"))

    def step_s(size: int, cars: int) -> float:
        own = [{"pace": pace} for pace in PACES[-size:]]
        track, ace = entry
        drivers = [ace.model_copy(update=each) for each in own]
        race = Race.of_drivers(drivers, track, solid=size > 1, seeds=range(max(cars // size, 1)))
        began = time.perf_counter()
        [outcome] = race.finish()
        return (time.perf_counter() - began) / outcome.steps.sum()

    for cars in (1, 256):
        step_s(8, cars)
        costs = in_turn(lone=lambda n=cars: step_s(1, n), field=lambda n=cars: step_s(8, n))
        each = ", ".join(f"{name} {1e9 * np.median(own):.0f}" for name, own in costs.items())
        print(
            f"ns a car-step: {each}. The field over a lone ace:",
            ratio(costs["field"], costs["lone"]),
        )
    print("Target: 3× or less.")

"""Whether drivers from ten seconds of `racer` or `game` hold up in what users then do."""

import statistics
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

import lapcraft as lc
from benchmarks.laps import THREADS, reference_laps
from benchmarks.standard_job import circuit
from lapcraft.model.rules import Ending
from lapcraft.model.tracks.builtin import DESIGNS
from lapcraft.sim.engine.group import Group
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.engine.starts import make_entries, standing_start

SECONDS, STARTS, NOISE_M, LONG_RACE = 10, 100, 0.01, 50
PACES = np.linspace(0.5, 1, 51)


class Marks(NamedTuple):
    lap_s: float
    """The best flying lap of three from the line; infinity if they are not clean."""
    starts: int
    noisy_starts: int
    paces: int
    long_race: bool


def marks(driver: lc.Driver, track: lc.Track) -> Marks:
    def clean_starts(noise_m: float) -> int:
        settings = {"car.position_noise_m": noise_m}
        (row,) = lc.evaluate(driver, track=track, seeds=STARTS, settings=settings, threads=THREADS)
        return round(row.clean * STARTS)

    (three,), (fifty,) = (lc.race(driver, track=track, laps=laps) for laps in (3, LONG_RACE))
    lap_s = min(three.laps_s[1:] or three.laps_s) if three.ended == "finished" else np.inf
    paces = _clean_paces(driver, track)
    return Marks(lap_s, clean_starts(0), clean_starts(NOISE_M), paces, fifty.ended == "finished")


def _clean_paces(driver: lc.Driver, track: lc.Track) -> int:
    """Of races of three laps from the line, side by side. A touch ends a race."""
    rules = driver.model_copy(update={"pace": PACES[0]}).race_rules(track, 3)
    group = Group(track, Parameters(driver), rules)
    values = np.tile(group.parameters.defaults, (len(PACES), 1))
    values[:, group.setup.pace_row] = PACES
    entries = make_entries(group.course, standing_start(track, group.course), (1,))
    entries = entries.repeat(len(PACES))
    entries["values"] = np.arange(len(PACES))
    return int((group.roll_out(entries, values, THREADS).ended == Ending.FINISHED).sum())


def _table(sources: Sequence[object], seeds: range, **job: str) -> dict[str, list[Marks]]:
    print(f"{'':14}seed    lap  starts  noisy  paces  {LONG_RACE} laps")
    table: dict[str, list[Marks]] = {}
    for track in map(lc.load_track, sources):
        for seed in seeds:
            run = lc.train(track=track, seconds=SECONDS, seed=seed, threads=THREADS, **job)
            table.setdefault(track.name, []).append(own := marks(run.driver, track))
            counts = "".join(f"{count:7}" for count in own[1:4])
            print(f"{track.name:14}{seed:4}{own.lap_s:8.2f}{counts}  {own.long_race}", flush=True)
    every = [own for row in table.values() for own in row]
    for name in ("starts", "noisy_starts"):
        counts = [getattr(own, name) for own in every]
        good = sum(count >= 98 for count in counts)
        print(f"{name}: {good} of {len(every)} drivers have 98 or more; the worst {min(counts)}")
    print(f"Clean at every pace: {sum(own.paces == len(PACES) for own in every)}")
    print(f"Clean over {LONG_RACE} laps: {sum(own.long_race for own in every)}")
    return table


def circuits(seeds: range = range(1, 6)) -> None:
    references = reference_laps()
    table = _table([circuit(name) for name in references], seeds)
    ratios = [own.lap_s / references[name] for name, row in table.items() for own in row]
    print(
        f"Lap over the reference: median {statistics.median(ratios):.4f}, worst {max(ratios):.3f}"
    )


def built_in(seeds: range = range(1, 3)) -> None:
    _table(list(DESIGNS), seeds)


def game(seeds: range = range(1, 3)) -> None:
    """In the `arcade` car, which slides."""
    _table(["parkland", "flyover", "sketch", circuit("Suzuka")], seeds, recipe="game", car="arcade")

"""How genomes are judged: scored on short runs, and checked over whole laps."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from lapcraft.engine.fleet import Fleet
from lapcraft.engine.group import Group, Outcome
from lapcraft.engine.parameters import Values
from lapcraft.engine.starts import StartingPlaces, Starts, make_entries, scattered, standing_start
from lapcraft.learn.genes import Genes
from lapcraft.learn.randomised import Randomised, Randomiser
from lapcraft.learn.variety import TrackKey, TrackPool, Variety
from lapcraft.rules import MAX_LAPS, RACE_SEED, Ending, Rules
from lapcraft.schema import Schema
from lapcraft.tracks.track import Floats, Track

MAX_RUNS = 4_000_000
_SAMPLE_COUNT = 1024
_HEADING_SPREAD_RAD = 0.05
_STARTS, _NOISE, _SAMPLES, _CARS = 1, 2, 3, 6
"""Streams of random numbers."""


class TrialSettings(Schema):
    starts: int = Field(4, ge=1, le=10_000)
    """A genome's score is its mean over this many runs on each track."""
    start: Literal["moving", "standing", "line"] = "moving"
    """Spread round the track, afresh each generation, or all on the line."""
    focus: float = Field(0.0, ge=0, le=10)
    """Spread starts crowd before sharp bends: their density is the bend's angle to this power."""
    scatter_deg: float = Field(0.0, ge=0, le=180)
    """Starts point up to this far astray, the further the slower, to teach recovery."""
    margin: float = Field(0.0, ge=0, le=1)
    """The gap to keep from walls, as a share of the car's width."""
    check_laps: int = Field(3, ge=1, le=MAX_LAPS)
    """A driver is kept only after a race of this many laps from a standing start."""
    keep: Literal["fastest", "latest"] = "fastest"
    """Which, of the drivers that finish those races. The fastest is also the most daring, so for
    tracks that it has not seen the latest is safer."""


class Checked(NamedTuple):
    """How each genome did in its races."""

    merit: Floats
    """Higher is better: first the share of the distance that was driven, and then the pace."""
    best_lap_s: Floats
    """On the first track: the best flying lap of a finished race, or NaN."""


class Trials:
    def __init__(
        self,
        tracks: Sequence[Track],
        genes: Genes,
        rules: Rules,
        settings: TrialSettings,
        seed: int,
        threads: int,
        variety: Variety,
        randomised: Sequence[Randomised],
    ) -> None:
        self.genes, self.settings, self.seed, self.threads = genes, settings, seed, threads
        self.car_steps = 0
        """The physics steps so far of cars that were still driving."""
        driver = genes.parameters.driver
        self._rules, self._pool = rules, TrackPool(tracks, variety, seed, driver.car.width_m)
        self._randomiser = Randomiser(genes.parameters, randomised)
        self.varied = bool(randomised)
        highest = self._with_margin(self._randomiser.highest(genes.lowest, genes.highest)[None])[0]
        self._highest = highest
        self._prepared: dict[TrackKey, tuple[Group, StartingPlaces]] = {}
        self._races = [
            Group(track, genes.parameters, driver.race_rules(track, settings.check_laps), highest)
            for track in tracks
        ]
        self._races[0].warm_up()
        if genes.whitened:
            genes.whiten(self._typical_inputs())

    def _grounds(self, generation: int) -> list[tuple[Group, StartingPlaces]]:
        """The tracks that a generation is scored on. Each is prepared once, and kept while due."""
        for gone in self._prepared.keys() - set(self._pool.keys(generation)):
            del self._prepared[gone]
        picks, parameters = self._pool.picks(generation), self.genes.parameters
        for key in picks:
            if key not in self._prepared:
                group = Group(self._pool.track(key), parameters, self._rules, self._highest)
                places = StartingPlaces(group.track, group.course, parameters.driver.car)
                self._prepared[key] = group, places
        return [self._prepared[key] for key in picks]

    def _typical_inputs(self) -> Floats:
        random, samples = np.random.default_rng([self.seed, _SAMPLES]), []
        grounds = self._grounds(0)
        count = -(-_SAMPLE_COUNT // len(grounds))
        for group, places in grounds:
            starts = places.spread(count, random, moving=True)
            starts.poses[:, 2] += random.normal(0, _HEADING_SPREAD_RAD, count)
            fleet = Fleet(group, self.genes.values(np.zeros((1, self.genes.size))), count)
            fleet.start(np.arange(count), make_entries(group.course, starts, (self.seed,)))
            samples.append(fleet.inputs())
        return np.concatenate(samples).astype(float)

    def score(self, genomes: Floats, generation: int) -> Floats:
        """Every genome of a generation gets the same tracks, starts, cars and noise."""
        values = self.genes.values(genomes)
        count, scores = self.settings.starts, np.zeros(len(genomes))
        grounds = self._grounds(generation)
        for number, (group, places) in enumerate(grounds):
            if self.settings.start == "line":
                starts = places.on_the_line(count)
            else:
                random = np.random.default_rng([self.seed, _STARTS, generation, number])
                moving = self.settings.start == "moving"
                starts = places.spread(count, random, moving=moving, focus=self.settings.focus)
            random = np.random.default_rng([self.seed, _CARS, generation, number])
            starts = scattered(starts, self.settings.scatter_deg, random)
            cars = self._with_margin(self._randomiser.vary(values, count, random))
            key = self.seed, _NOISE, generation, number
            outcome = self._drive(group, starts, len(genomes), cars, key)
            scores += outcome.score.reshape(len(genomes), count).mean(axis=1)
        return scores / len(grounds)

    def check(self, genomes: Floats) -> Checked:
        """Race each genome on every track, just as `race` does by default."""
        values = self._with_margin(self.genes.values(genomes))
        driven, pace = np.zeros((2, len(genomes)))
        best_laps = []
        for group in self._races:
            starts = standing_start(group.track, group.course)
            outcome = self._drive(group, starts, len(genomes), values, (RACE_SEED,))
            finished, laps = outcome.ended == Ending.FINISHED, group.rules.laps
            flying = outcome.laps_s[:, min(1, laps - 1) :]
            best_laps.append(np.where(finished, flying.min(axis=1), np.nan))
            share = (outcome.progress_m / (laps * group.track.length_m)).clip(0, 1)
            driven += np.where(finished, 2.0, share)
            pace += np.where(finished, group.track.length_m / flying.mean(axis=1).clip(min=1e-9), 0)
        return Checked(driven * 1e6 + pace * (self.settings.keep == "fastest"), best_laps[0])

    def _drive(
        self, group: Group, starts: Starts, genomes: int, values: Values, seed: tuple[int, ...]
    ) -> Outcome:
        """`values` has a row for each genome, or for each of its starts."""
        entries = np.tile(make_entries(group.course, starts, seed), genomes)
        entries["values"] = np.arange(len(entries)) * len(values) // max(len(entries), 1)
        outcome = group.roll_out(entries, values, self.threads)
        self.car_steps += int(outcome.steps.sum())
        return outcome

    def _with_margin(self, values: Values) -> Values:
        """Grow the body. Its size has no part in how it moves, so the laps are the real car's."""
        rows, values = self.genes.parameters.rows, values.copy()
        extra_m = 2 * self.settings.margin * values[:, rows["car.width_m"]]
        for key in ("car.length_m", "car.width_m"):
            values[:, rows[key]] += extra_m
        return values

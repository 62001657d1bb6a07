"""Making a trial ready and driving it: its track, its starts, its cars and their noise."""

import threading
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property, partial
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from lapcraft.learn.evolution.genes import Genes
from lapcraft.learn.evolution.note_credit import Sampler, rehearse
from lapcraft.learn.evolution.opponent import LoadedOpponent
from lapcraft.learn.evolution.prepared_track import Key, PreparedTrack, RunQueue, make_batch
from lapcraft.learn.evolution.probes import Conditions, Probes
from lapcraft.learn.evolution.randomised import Randomised, Randomiser
from lapcraft.learn.evolution.traffic import LineUp, Traffic, TrafficSettings
from lapcraft.learn.evolution.trial import Trial, TrialResult
from lapcraft.learn.evolution.variety import TrackKey, TrackPool, Variety
from lapcraft.model.rules import MAX_LAPS, RACE_SEED, Rules
from lapcraft.model.tracks.track import Floats, Track
from lapcraft.sim.batches import CarBatch
from lapcraft.sim.engine.fleet import Fleet
from lapcraft.sim.engine.group import Group, Outcome
from lapcraft.sim.engine.parameters import Values
from lapcraft.sim.engine.starts import Starts, make_entries, scattered, standing_start
from lapcraft.sim.engine.unwalled import sampled_runs
from lapcraft.sim.race import Race

MAX_RUNS = 4_000_000
_SAMPLE_COUNT = 1024
_HEADING_SPREAD_RAD = 0.05
_PATIENCE_S = 15.0
"""A check gives up on a car that is stuck for this long, even if the rules would not."""
_MOST_SLOW_MARGIN = 0.03
"""Below full pace a guard steers by the body's size, so a far larger one takes another line."""
_STARTS, _NOISE, _SAMPLES, _CARS, _CHECKS, _RACES, DRILLS = 1, 2, 3, 6, 7, 9, 10
_PROBES = {"probe": 11, "audit": 12}
"""Streams of random numbers."""

RollOut = Callable[[Iterable[RunQueue]], list[Outcome]]
"""Drives a batch of runs for each track. Each batch is made as it is taken."""


class TrialSettings(TrafficSettings):
    starts: int = Field(4, ge=1, le=10_000)
    """A genome's score is its mean over this many runs on each track."""
    margin: float = Field(0.0, ge=0, le=1)
    """The gap to keep from walls, obstacles and cars, as a share of the car's width."""
    wall_cost: float = Field(0.0, ge=0, le=1e6)
    """If above 0, `ace` rehearses: generations drive with no walls, and each second spent a car's
    width beyond them costs this many seconds."""
    check_laps: int = Field(3, ge=1, le=MAX_LAPS)
    """The laps of the race in which a driver is checked."""
    check_starts: int = Field(4, ge=1, le=10_000)
    """The runs on each track in a check that is by score, or among opponents or obstacles."""
    keep: Literal["fastest", "latest", "score"] = "fastest"
    """Which checked driver is saved: the `"fastest"`, the `"latest"` (safer on unseen tracks) or
    the best by `"score"`."""
    must_finish: bool = False
    """With `keep = "score"`, finishing a race on each track comes before the score."""
    probes: Probes = Field(default_factory=Probes)


class _Runs(NamedTuple):
    """A trial, made ready. These are the arguments of `make_batch`."""

    group: Group
    starts: Starts
    drivers: int
    values: Values
    noise: Key


class TrialRunner:
    """All that is needed to drive any `Trial` of a run. A cluster's worker keeps one too."""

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
        rivals: Sequence[LoadedOpponent] = (),
    ) -> None:
        self.tracks, self.genes, self.rules = tracks, genes, rules
        self.settings, self.seed, self.threads = settings, seed, threads
        self.rivals, self.in_traffic = rivals, bool(rivals or settings.obstacles)
        probes, spread = settings.probes, settings.start in ("moving", "standing")
        self.drilled = bool(probes.rounds and probes.drills) and spread and not self.in_traffic
        """Whether generations train for the probes."""
        self.variety, self.randomised = variety, randomised
        self._pool = TrackPool(tracks, variety, seed, genes.parameters.driver.car.width_m)
        self._randomiser = Randomiser(genes.parameters, randomised)
        self.varied = bool(randomised)
        highest = self._randomiser.highest(genes.lowest, genes.highest)
        highest = probes.applied(genes.parameters, highest[None], 1.0, bool(probes.rounds))
        self._highest = self._with_margin(highest)[0]
        self._prepared: dict[TrackKey, PreparedTrack] = {}
        self._preparing = threading.Lock()
        self._swept_at = 0
        self._named = [PreparedTrack(self._group(track, rules)) for track in tracks]
        self._traffics: dict[PreparedTrack, Traffic] = {}
        # Where all crash as they speed up, a price on that speed would favour crashing sooner.
        self._drill_score = rules.score.model_copy(update={"crash_speed": 0.0})
        self.first_groups = [self._named[0].group]
        """Each kind of car and rules that trials use, on the first named track, and compiled."""
        if probes.rounds and probes.least_pace < 1:
            self.first_groups.append(self._named[0].paced)
        self._named[0].group.warm_up()
        self.line_ups = [self._check_races(n) for n in range(len(tracks) * self.in_traffic)]
        """In traffic: the races on each track by which drivers are checked."""
        if genes.whitened and genes.whitening is None:
            genes.whiten(self._typical_inputs())

    def _group(self, track: Track, rules: Rules) -> Group:
        return Group(track, self.genes.parameters, rules, self._highest)

    def _traffic(self, prepared: PreparedTrack) -> Traffic:
        if prepared not in self._traffics:
            self._traffics[prepared] = Traffic(prepared, self.rivals, self._highest)
        return self._traffics[prepared]

    def _check_races(self, number: int) -> LineUp:
        """One from the grid, and the rest from standing starts round the track."""
        prepared, key = self._named[number], (self.seed, _RACES, number)
        count, random = self.settings.check_starts - 1, np.random.default_rng((*key, _STARTS))
        both = prepared.places.on_the_line(1), prepared.places.spread(count, random, moving=False)
        starts = Starts(*map(np.concatenate, zip(*both, strict=True)))
        return self._traffic(prepared).line_up(starts, 1, self.settings, key)

    @cached_property
    def _races(self) -> list[Group]:
        driver, groups = self.genes.parameters.driver, []
        for track in self.tracks:
            rules = driver.race_rules(track, self.settings.check_laps)
            rules = rules.model_copy(update={"stall_s": rules.stall_s or _PATIENCE_S})
            groups.append(self._group(track, rules))
        return groups

    def _prepare(self, key: TrackKey, generation: int) -> PreparedTrack:
        """A track of the pool. Each is prepared once, and kept while due."""
        with self._preparing:
            if generation != self._swept_at:
                self._swept_at = generation
                for gone in self._prepared.keys() - set(self._pool.keys(generation)):
                    self._traffics.pop(self._prepared.pop(gone), None)
            if key not in self._prepared:
                self._prepared[key] = PreparedTrack(self._group(self._pool.track(key), self.rules))
            return self._prepared[key]

    def _typical_inputs(self) -> Floats:
        random, samples = np.random.default_rng([self.seed, _SAMPLES]), []
        tracks = [self._prepare(key, 0) for key in self._pool.picks(0)]
        count = -(-_SAMPLE_COUNT // len(tracks))
        for prepared in tracks:
            starts = prepared.places.spread(count, random, moving=True)
            starts.poses[:, 2] += random.normal(0, _HEADING_SPREAD_RAD, count)
            fleet = Fleet(prepared.group, self.genes.values(np.zeros((1, self.genes.size))), count)
            fleet.start(np.arange(count), make_entries(prepared.group.course, starts, (self.seed,)))
            samples.append(fleet.inputs())
        return np.concatenate(samples).astype(float)

    def _group_for(self, trial: Trial, prepared: PreparedTrack) -> Group:
        group = prepared.paced if trial.pace < 1 else prepared.group
        changes: dict[str, Hashable] = {}
        if trial.time_limit_s not in (0, self.rules.time_limit_s):
            changes["time_limit_s"] = trial.time_limit_s
        if trial.kind in _PROBES:
            changes |= {"walls": "end", "stall_s": self.rules.stall_s or _PATIENCE_S}
        if trial.drill:
            changes["score"] = self._drill_score
        return prepared.with_rules(group, **changes) if changes else group

    def _probe_key(self, trial: Trial) -> Key:
        return self.seed, _PROBES[trial.kind], trial.generation, trial.number, trial.round

    def _conditions(self, trial: Trial) -> Conditions:
        probes, random = self.settings.probes, np.random.default_rng(self._probe_key(trial))
        count = probes.rounds[trial.round].count
        return Conditions.drawn(probes, self._named[trial.number].places, count, random)

    def drive(
        self,
        due: Sequence[Trial],
        genomes: Floats,
        roll_out: RollOut | None = None,
        sample: Sampler | None = None,
    ) -> list[TrialResult]:
        """Drive trials of one kind in this process. Several threads may do so at once.

        Scored runs without traffic go to `roll_out`, or to `sample` in a rehearsal. With neither
        given, they go to these cores.
        """
        values = self.genes.values(genomes)
        if due[0].kind in ("race", *_PROBES):
            return [self._check(trial, values) for trial in due]
        if self.in_traffic:
            return [self._among_traffic(trial, values) for trial in due]
        batches = (make_batch(*self._runs(trial, values)) for trial in due)
        if self.settings.wall_cost and due[0].kind == "score":
            sample = sample or partial(sampled_runs, threads=self.threads)
            rehearsed = (rehearse(each, self.settings.wall_cost, sample) for each in batches)
            return [TrialResult(came, int(came.steps.sum()), credit) for came, credit in rehearsed]
        outcomes = (roll_out or self._roll_out)(batches)
        return [TrialResult(outcome, int(outcome.steps.sum())) for outcome in outcomes]

    def _check(self, trial: Trial, values: Values) -> TrialResult:
        """A race of ghosts, in which each run has its own row of values."""
        group, entries, values = make_batch(*self._runs(trial, values))
        [outcome] = Race([CarBatch(group, [0], values, entries)], threads=self.threads).finish()
        return TrialResult(outcome, int(outcome.steps.sum()))

    def _roll_out(self, batches: Iterable[RunQueue]) -> list[Outcome]:
        return [group.roll_out(entries, values, self.threads) for group, entries, values in batches]

    def _track_of(self, trial: Trial) -> PreparedTrack:
        if trial.kind == "score":
            return self._prepare(trial.track, trial.generation)
        return self._named[trial.number]

    def _runs(self, trial: Trial, values: Values) -> _Runs:
        kind, _, number, generation, *_ = trial
        prepared, drivers = self._track_of(trial), len(values)
        probes, parameters = self.settings.probes, self.genes.parameters
        if kind == "race":
            group = self._races[number]
            # A larger body would bounce elsewhere, and its laps would not be the real car's.
            cars = self._with_margin(values) if self.rules.walls == "end" else values
            starts = standing_start(group.track, group.course)
            return _Runs(group, starts, drivers, cars, (RACE_SEED,))
        group = self._group_for(trial, prepared)
        if kind in _PROBES:
            starts, *conditions = self._conditions(trial)
            paces, noise_shares = np.tile(conditions, drivers)
            cars = values.repeat(len(starts.poses), axis=0)
            cars = cars if kind == "audit" else self._with_margin(cars, paces)
            cars = probes.applied(parameters, cars, paces, noise_shares)
            return _Runs(group, starts, drivers, cars, (*self._probe_key(trial), _NOISE))
        if kind == "afresh":
            key = self.seed, _CHECKS, generation, number
            random = np.random.default_rng(key)
            starts = prepared.starts(self.settings, self.settings.check_starts, random)
            return _Runs(group, starts, drivers, values, (*key, _NOISE))
        random = np.random.default_rng([self.seed, _STARTS, generation, number])
        starts = prepared.starts(self.settings, self.settings.starts, random)
        if self.settings.scatter_deg or self.varied:
            random = np.random.default_rng([self.seed, _CARS, generation, number])
            starts = scattered(starts, self.settings.scatter_deg, random)
            values = self._randomiser.vary(values, self.settings.starts, random)
        cars = self._with_margin(values, trial.pace)
        if trial.pace < 1 or trial.noise_share:
            starts = starts._replace(speed_mps=trial.pace * starts.speed_mps)
            cars = probes.applied(parameters, cars, trial.pace, trial.noise_share)
        starts = trial.drill.leading(starts) if trial.drill else starts
        return _Runs(group, starts, drivers, cars, (self.seed, _NOISE, generation, number))

    def _among_traffic(self, trial: Trial, values: Values) -> TrialResult:
        traffic, drivers = self._traffic(self._track_of(trial)), len(values)
        if trial.kind == "race in traffic":
            group, line_up = self._races[trial.number], self.line_ups[trial.number]
        else:
            group, starts, _, values, key = self._runs(trial, values)
            on_grid = len(starts.poses) * (self.settings.start == "line")
            line_up = traffic.line_up(starts, on_grid, self.settings, key)
        return TrialResult(*traffic.drive(group, line_up, drivers, values, self.threads))

    def _with_margin(self, values: Values, paces: Floats | float = 1.0) -> Values:
        """Grow the body. Its size has no part in how it moves, so the laps are the real car's."""
        if not (margin := self.settings.margin):
            return values
        rows, values = self.genes.parameters.rows, values.copy()
        margins = np.where(np.reshape(paces, (-1, 1)) < 1, min(margin, _MOST_SLOW_MARGIN), margin)
        extra_m = (2 * margins).astype(np.float32) * values[:, rows["car.width_m"]]
        for key in ("car.length_m", "car.width_m"):
            values[:, rows[key]] += extra_m
        return values

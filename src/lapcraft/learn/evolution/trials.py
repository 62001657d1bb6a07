"""How genomes are judged: scored on short runs, and checked before one is kept."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from lapcraft.learn.evolution.backend import HERE, Backend
from lapcraft.learn.evolution.drills import Drill
from lapcraft.learn.evolution.gene import NOTES
from lapcraft.learn.evolution.genes import Genes
from lapcraft.learn.evolution.note_credit import NoteCredit
from lapcraft.learn.evolution.opponent import LoadedOpponent
from lapcraft.learn.evolution.probes import failed
from lapcraft.learn.evolution.randomised import Randomised
from lapcraft.learn.evolution.trial import Trial, TrialResult
from lapcraft.learn.evolution.trial_runner import DRILLS, TrialRunner, TrialSettings
from lapcraft.learn.evolution.variety import TrackKey, Variety
from lapcraft.model.rules import Ending, Rules
from lapcraft.model.tracks.track import Floats, Track
from lapcraft.sim.engine.group import Group, Outcome

_FAULT_MPS = 1000.0
"""In a check, each contact and each place lost outweighs any difference in pace."""
_MOST_FAULTS = 20


class Scored(NamedTuple):
    scores: Floats
    outcomes: list[Outcome]
    """One for each track."""
    credits: Floats | None
    """From a rehearsal, (genomes, genes): the part of the score that each gene affects."""


class Checked(NamedTuple):
    """How each genome did in its races."""

    merit: Floats
    """Higher is better: first the share of the distance that was driven, and then the pace."""
    best_lap_s: Floats
    """On the first track: the best flying lap of a finished race, or NaN."""


class Trials(TrialRunner):
    """Chooses the trials that judge some genomes, and has a backend drive them."""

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
        backend: Backend = HERE,
    ) -> None:
        super().__init__(tracks, genes, rules, settings, seed, threads, variety, randomised, rivals)
        self.backend = backend
        self.car_steps = 0
        """The physics steps so far of cars that were still driving."""

    def score(
        self,
        genomes: Floats,
        generation: int,
        time_limit_s: float = 0.0,
        drills: Sequence[Drill] | None = None,
    ) -> Scored:
        """Every genome of a generation gets the same tracks, starts, cars and noise.

        Given `drills`, even none, the generation also trains for the probes.
        """
        picks = enumerate(self._pool.picks(generation))
        due = [Trial("score", key, number, generation, time_limit_s) for number, key in picks]
        if drills is not None and self.drilled:
            random = np.random.default_rng([self.seed, DRILLS, generation])
            limit_s = time_limit_s or self.rules.time_limit_s
            due = [self.settings.probes.training(each, drills, limit_s, random) for each in due]
        results = self._results(due, genomes)
        outcomes = [each.outcome for each in results]
        scores = _mean_scores(outcomes, self.settings.starts)
        notes = [each.credit for each in results if each.credit]
        return Scored(scores, outcomes, self._credits(scores, notes) if notes else None)

    def _credits(self, scores: Floats, notes: Sequence[NoteCredit]) -> Floats:
        """A gene that is no note has the whole score."""
        rows = self.genes.parameters.rows[NOTES[0]]
        saved_s = np.zeros((len(scores), rows.stop - rows.start))
        for first, own in notes:
            by_genome = own.reshape(len(scores), self.settings.starts, -1).sum(axis=1)
            saved_s[:, first : first + by_genome.shape[1]] += by_genome
        credits = np.tile(scores[:, None], self.genes.size)
        for key in NOTES:
            if (places := self.genes.places_of(key)) is not None:
                credits[:, places] = saved_s
        return credits

    def score_afresh(self, genomes: Floats, generation: int, time_limit_s: float = 0.0) -> Floats:
        """Scores from trials that no genome was bred on, on the named tracks, with the real car."""
        named = range(len(self.tracks))
        due = [Trial("afresh", TrackKey(at), at, generation, time_limit_s) for at in named]
        return _mean_scores(self._hold(due, genomes), self.settings.check_starts)

    def check(self, genomes: Floats, *, first_track_only: bool = False) -> Checked:
        """Race each genome on every track, just as `race` does by default, and in any traffic."""
        named = range(1 if first_track_only else len(self.tracks))
        outcomes = self._hold([Trial("race", TrackKey(at), at) for at in named], genomes)
        driven, pace = np.zeros((2, len(genomes)))
        best_laps = []
        for group, outcome in zip(self._races, outcomes, strict=False):
            finished, laps = outcome.ended == Ending.FINISHED, group.rules.laps
            flying = outcome.laps_s[:, min(1, laps - 1) :]
            best_laps.append(np.where(finished, flying.min(axis=1), np.nan))
            share = (outcome.progress_m / (laps * group.track.length_m)).clip(0, 1)
            driven += np.where(finished, 2.0, share)
            pace += np.where(finished, group.track.length_m / flying.mean(axis=1).clip(min=1e-9), 0)
        merit = driven * 1e6 + pace * (self.settings.keep == "fastest")
        if self.in_traffic and not first_track_only:
            due = [Trial("race in traffic", TrackKey(at), at) for at in named]
            for group, outcome in zip(self._races, self._hold(due, genomes), strict=True):
                merit += self._merit_in_traffic(group, outcome)
        return Checked(merit, best_laps[0])

    def probe(
        self, genome: Floats, round_: int, generation: int
    ) -> tuple[list[Outcome], list[Drill]]:
        """A fresh round of probes on each named track, and some that it failed."""
        due = self._probes("probe", round_, generation)
        outcomes, step_s = self._hold(due, genome[None]), self.genes.parameters.driver.car.step_s
        return outcomes, [
            drill
            for trial, outcome in zip(due, outcomes, strict=True)
            if failed(outcome).any()
            for drill in self._conditions(trial).drills(trial.number, outcome, step_s)
        ]

    def audit(self, genome: Floats, round_: int) -> list[Outcome]:
        """The same with the real car and on these cores, in probes that choose no driver."""
        values, due = self.genes.values(genome[None]), self._probes("audit", round_, 0)
        return [self._check(each, values).outcome for each in due]

    def _probes(self, kind: Literal["probe", "audit"], round_: int, generation: int) -> list[Trial]:
        probes = self.settings.probes
        seconds, pace = probes.rounds[round_].seconds, probes.least_pace
        return [
            Trial(kind, TrackKey(at), at, generation, seconds, round_, pace)
            for at in range(len(self.tracks))
        ]

    def _merit_in_traffic(self, group: Group, outcome: Outcome) -> Floats:
        """First the share that was driven, then places and contacts, and then the pace."""
        finished = outcome.ended == Ending.FINISHED
        share = (outcome.progress_m / (group.rules.laps * group.track.length_m)).clip(0, 1)
        faults = outcome.place - 1 + outcome.contacts.clip(max=_MOST_FAULTS)
        pace = finished * outcome.progress_m / (outcome.steps.clip(min=1) * group.setup.step_s)
        merits = np.where(finished, 2.0, share) * 1e6 - faults * _FAULT_MPS
        merits += pace * (self.settings.keep == "fastest") / self.settings.check_starts
        return np.asarray(merits.reshape(-1, self.settings.check_starts).sum(axis=1))

    def _hold(self, due: Sequence[Trial], genomes: Floats) -> list[Outcome]:
        return [each.outcome for each in self._results(due, genomes)]

    def _results(self, due: Sequence[Trial], genomes: Floats) -> list[TrialResult]:
        driven = self.backend.hold(self, due, genomes)
        self.car_steps += sum(each.car_steps for each in driven)
        return driven


def _mean_scores(outcomes: Sequence[Outcome], starts: int) -> Floats:
    total = sum(outcome.score.reshape(-1, starts).sum(axis=1) / starts for outcome in outcomes)
    return np.asarray(total / len(outcomes))

"""Evolution, a generation at a time. Nothing in it reads the clock, so it repeats exactly."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple, Protocol

import numpy as np

from lapcraft.learn.evolution.champion import Champion
from lapcraft.learn.evolution.drills import Drill, Drilling
from lapcraft.learn.evolution.lineage import LineageRecorder
from lapcraft.learn.evolution.schedule import Position, Schedule
from lapcraft.learn.evolution.trials import Trials
from lapcraft.learn.optimisers.kinds import OptimiserSettings
from lapcraft.learn.optimisers.optimiser import Optimiser
from lapcraft.learn.optimisers.rehearsal import Rehearsal
from lapcraft.model.tracks.track import Floats
from lapcraft.sim.engine.group import Outcome

_BREEDING = 0
"""A stream of random numbers."""
CHECKED_GENOMES = 4
"""The optimiser's best guess, and the best few of the generation."""
_MOST_BETWEEN_CHECKS = 16
_LARGEST = 1e100
"""No number that a run keeps comes near this."""
_ANY_ROWS = ("milestones", "lineage", "optimiser.members", "optimiser.scores", "drills")
_MAY_LACK = ("drills", "caution", "optimiser.lag")
"""A checkpoint without one of these has it as it is at the start of a run."""


class EvolutionPlan(Protocol):
    """What a run needs at each position of its schedule. The genome is the same at all."""

    schedule: Schedule
    track_count: int

    def trials(self, position: Position) -> Trials: ...

    def optimiser(self, position: Position) -> OptimiserSettings: ...


class UnchangingPlan:
    """The same trials and optimiser for every generation."""

    def __init__(self, trials: Trials, optimiser: OptimiserSettings) -> None:
        self.schedule, self.track_count = Schedule(), len(trials.tracks)
        self._trials, self._optimiser = trials, optimiser

    def trials(self, position: Position) -> Trials:
        return self._trials

    def optimiser(self, position: Position) -> OptimiserSettings:
        return self._optimiser


class ScoredGeneration(NamedTuple):
    """One generation, scored."""

    genomes: Floats
    scores: Floats
    outcomes: list[Outcome]
    time_limit_s: float


class Evolution:
    def __init__(self, plan: EvolutionPlan) -> None:
        self.plan = plan
        self.generation = 0
        self.position = plan.schedule.start(plan.track_count)
        self._set_up()
        self.champion = Champion(np.zeros(self.trials.genes.size))
        self.milestones: dict[int, Floats] = {}
        """The champion at generations 1, 4, 16, 64…"""
        self.recorder = LineageRecorder(self.trials.genes.traits)
        self._due = self.position
        self._next_check = 1
        self.latest: ScoredGeneration | None = None
        self._look_ahead(np.zeros(0))

    def _set_up(self) -> None:
        self.trials = self.plan.trials(self.position)
        genes = self.trials.genes
        self.optimiser: Optimiser = self.plan.optimiser(self.position).build(genes.space)
        self._held = genes.mask(self.plan.schedule.held(self.position.stage))
        self.drilling = Drilling()

    def _look_ahead(self, scores: Floats) -> None:
        plan = self.plan
        self._due = plan.schedule.advance(self._due, self.generation + 1, scores, plan.track_count)

    @property
    def due(self) -> Position:
        """The position of the next generation, with any change that the plan has just gained."""
        return self._due._replace(changes=self.plan.schedule.changes_by(self.generation + 1))

    def _move_to(self, position: Position) -> None:
        state, held, car_steps = self.optimiser.state, self._held, self.trials.car_steps
        self.position = position
        self._set_up()
        self.optimiser.state, self.trials.car_steps = state, car_steps
        if (freed := held & ~self._held).any():
            self.optimiser.reset(freed)
        self.champion, self._next_check = Champion(self.champion.genome), 0

    def breed(self) -> ScoredGeneration:
        """Breed and score one generation, and no more."""
        if self.due != self.position:
            self._move_to(self.due)
        self.generation += 1
        random = np.random.default_rng([self.trials.seed, _BREEDING, self.generation])
        genomes = self._expressed(self.optimiser.ask(random))
        limit_s = self.plan.schedule.time_limit_s(self.generation, self.trials.rules.time_limit_s)
        drills, caution = self.drilling
        scores, outcomes, credits = self.trials.score(genomes, self.generation, limit_s, drills)
        by_gene = credits if isinstance(self.optimiser, Rehearsal) else None
        self.optimiser.tell(scores if by_gene is None else by_gene, caution)
        self._look_ahead(scores)
        self.latest = ScoredGeneration(genomes, scores, outcomes, limit_s)
        return self.latest

    def step(self) -> Floats:
        """Breed a generation, record it, check its best if that is due, and return its scores."""
        scored, genes = self.breed(), self.trials.genes
        if genes.traits:
            self.recorder.add(self.generation, genes.trait_values(scored.genomes), scored.scores)
        milestone = self.generation == 4 ** len(self.milestones)
        if milestone or self.generation >= self._next_check:
            # The driver that the run began with is a candidate too, so none is ever made worse.
            # A random first generation does not begin with it.
            if self.generation == 1 and self.plan.optimiser(self.position).sigma is None:
                self.champion = Champion(self.members[0])
            self.champion, drills = self.challenge(self.champion, scored)
            if self.trials.drilled:
                self.drilling = self.drilling.after_check(drills, len(self.trials.tracks))
            # A check costs as much as a few generations, and matters less as gains slow down.
            gap = min(1 + self.generation // 4, _MOST_BETWEEN_CHECKS)
            self._next_check = self.generation + gap
        if milestone:
            self.milestones[self.generation] = self.champion.genome
        return scored.scores

    def challenge(
        self, champion: Champion, scored: ScoredGeneration
    ) -> tuple[Champion, list[Drill]]:
        """Check the best of the latest generation against a champion."""
        guess = self.members[0]
        best = scored.genomes[np.argsort(-scored.scores, kind="stable")[:CHECKED_GENOMES]]
        rivals = best if np.array_equal(guess, best[0]) else np.vstack([guess, best[:-1]])
        return champion.challenged(self.trials, rivals, self.generation, scored.time_limit_s)

    def _expressed(self, genomes: Floats) -> Floats:
        """Genes that are not yet free keep the recipe's values, whatever the optimiser tries."""
        return np.where(self._held, 0.0, genomes) if self._held.any() else genomes

    @property
    def members(self) -> Floats:
        """What another run could go on from, best first."""
        return self._expressed(self.optimiser.members)

    @property
    def best_lap_s(self) -> float | None:
        return None if math.isnan(self.champion.lap_s) else self.champion.lap_s

    def carry_on_from(self, other: "Evolution", *, same_schedule: bool) -> None:
        """Take another's population and its count of generations, before any of this one's."""
        self.generation = other.generation
        if same_schedule:
            self._due = other._due
        self._look_ahead(np.zeros(0))
        self._move_to(self._due)
        genes, theirs = self.trials.genes, other.trials.genes
        if type(self.optimiser) is type(other.optimiser) and genes.is_like(theirs):
            genes.whitening = theirs.whitening
            self.optimiser.state = other.optimiser.state
            if (freed := other._held & ~self._held).any():
                self.optimiser.reset(freed)
        elif (members := genes.genomes(theirs.named(other.members))) is not None:
            self.optimiser.adopt(members)

    def state(self) -> dict[str, Floats]:
        """All that `restore` needs, as plain arrays."""
        counts = self.generation, self._next_check, self.trials.car_steps
        state = {
            "counts": np.array(counts, float),
            "champion": self.champion.genome,
            "standing": np.array(self.champion[1:]),
            "milestones": np.reshape(list(self.milestones.values()), (-1, self.trials.genes.size)),
            **self.drilling.state(),
            **{f"optimiser.{key}": value for key, value in self.optimiser.state.items()},
        }
        if self.trials.genes.traits:
            state["lineage"] = self.recorder.rows
        if self.plan.schedule.until(0) != Schedule():
            for key, (stage, tracks, _) in (("position", self.position), ("due", self._due)):
                state[key] = np.array([stage, *tracks], float)
        return state

    def _check_values(self, state: Mapping[str, Floats], keys: Iterable[str]) -> None:
        for key in {*keys} - {"standing"}:
            if not (np.abs(state[key]) < _LARGEST).all():
                raise ValueError(f"{key} is out of range")
        if state["counts"].min() < 0 or state.get("optimiser.generation", 0) < 0:
            raise ValueError("a count is negative")
        if len(scores := state.get("optimiser.scores", ())) and not (
            2 <= len(scores) == len(state["optimiser.members"])
        ):
            raise ValueError("the scores are not those of the members")
        for key in {"position", "due"}.intersection(keys):
            stage, *tracks = state[key].tolist()
            known = tracks and all(track in range(self.plan.track_count) for track in tracks)
            if not known or stage not in range(len(self.plan.schedule.stages) + 1):
                raise ValueError(f"{key} is not in the schedule")

    def restore(self, state: Mapping[str, Floats]) -> None:
        """Raises LookupError or ValueError if `state` is not from an evolution like this one."""
        own = self.state()
        state = {key: own[key] for key in _MAY_LACK if key in own} | dict(state)
        for key in own.keys() - {"position", "due"}:
            rows = key in _ANY_ROWS
            if state[key].shape[rows:] != own[key].shape[rows:]:
                raise ValueError(f"{key} has another size")
        self._check_values(state, own.keys())
        begun_at = self.position
        if "position" in own:
            self.position, self._due = (
                Position(int(state[key][0]), tuple(map(int, state[key][1:])))
                for key in ("position", "due")
            )
        self.generation, self._next_check, car_steps = map(int, state["counts"])
        changes = self.plan.schedule.changes_by(self.generation)
        self.position = self.position._replace(changes=changes)
        if self.position != begun_at:
            self._set_up()
        self.trials.car_steps = car_steps
        self.champion = Champion(state["champion"], *map(float, state["standing"]))
        self.milestones = {4**power: genome for power, genome in enumerate(state["milestones"])}
        self.optimiser.state = {key: state[f"optimiser.{key}"] for key in self.optimiser.state}
        self.drilling = Drilling.restored(state)
        self.recorder.rows = state.get("lineage", self.recorder.rows)

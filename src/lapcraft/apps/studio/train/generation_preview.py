"""A preview of a generation's cars. Their scores are from trials, and a preview changes none."""

from typing import NamedTuple

import numpy as np

from lapcraft.apps.studio.network_shape import network_shape
from lapcraft.apps.studio.train.sliders import MOST_CARS, TIME_LIMIT
from lapcraft.apps.studio.train.topics import Focus, GeneValue
from lapcraft.apps.studio.train.trainer import Snapshot
from lapcraft.apps.studio.world.editable_race import LIFTED, EditableRace, on_track
from lapcraft.learn.evolution.gene import COLOUR, WEIGHTS
from lapcraft.learn.evolution.prepared_track import PreparedTrack
from lapcraft.learn.evolution.traffic import Traffic
from lapcraft.learn.evolution.trials import Trials
from lapcraft.model.cars.body import HUE
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.rules import Ending
from lapcraft.model.tracks.track import Floats, Track
from lapcraft.sim.batches import CarBatch
from lapcraft.sim.engine.group import Group
from lapcraft.sim.engine.starts import make_entries

SAMPLE_CARS = 8
_FIRST_PREVIEW_S, _PREVIEW_GROWTH_S = 8.0, 2.0
"""Early generations are cut short, since they have little to show and much to learn."""
_STRAGGLERS = 0.1
_STRAGGLING_S = 3.0
"""A preview ends this long after all but that share of its cars have ended or stopped."""
_AT_REST = 0.02
"""As a share of the top speed."""


class PreviewCar(NamedTuple):
    genome: Floats
    generation: int
    number: int
    score: float
    rank: int

    @property
    def label(self) -> str:
        return f"Car {self.number} of generation {self.generation}"


class PreviewTrack:
    """A track made ready to show the generations that some trials score."""

    def __init__(self, trials: Trials, track: Track) -> None:
        genes = trials.genes
        self.trials = trials
        # An `ace` chooses its plan among the boxes that it trained with. The room sets them again.
        group = Group(trials.tracks[0], genes.parameters, trials.rules, genes.highest)
        self.prepared = PreparedTrack(on_track(group.with_obstacles(track.obstacles), track))
        self.traffic = (
            Traffic(self.prepared, trials.rivals, genes.highest) if trials.rivals else None
        )


class GenerationPreview:
    """All start from the line, so that one generation can be compared with the next.

    Among opponents, each car has a race of its own, so only one car is shown.
    """

    def __init__(
        self, track: PreviewTrack, at: Snapshot, earlier: PreviewCar | None, *, sample: bool
    ) -> None:
        """A selected car of an `earlier` generation drives too, after the others."""
        self.snapshot, self.sample, self._genes = at, sample, at.trials.genes
        genomes, scores, _, limit_s = at.scored
        order = np.argsort(-scores, kind="stable")
        ranks, most = np.argsort(order), SAMPLE_CARS if sample else MOST_CARS
        self.entrants = [
            PreviewCar(
                genomes[car], at.generation, car + 1, float(scores[car]), int(ranks[car]) + 1
            )
            for car in sorted(order[: 1 if track.traffic else most].tolist())
        ]
        self.showing = self._describe(len(scores), track)
        if earlier:
            self.entrants = [*self.entrants * (not track.traffic), earlier]
            self.showing = f"{earlier.label}, in traffic" if track.traffic else self.showing
        self.world = self._world(track, limit_s)
        chosen = any(TIME_LIMIT in c.settings for c in at.schedule.until(at.generation).changes)
        brief_s = _FIRST_PREVIEW_S + _PREVIEW_GROWTH_S * at.generation
        self._length_s = limit_s if chosen or track.traffic else min(limit_s, brief_s)
        self._ends_s, self._lively_s = self._length_s, 0.0

    def _describe(self, population: int, track: PreviewTrack) -> str:
        count, generation = len(self.entrants), f"generation {self.snapshot.generation:,}"
        if track.traffic:
            return f"The best of {generation}, in traffic"
        return f"{'All' if count == population else 'The best'} {count} cars of {generation}"

    def _world(self, track: PreviewTrack, limit_s: float) -> EditableRace:
        trials, prepared = self.snapshot.trials, track.prepared
        genomes = np.array([each.genome for each in self.entrants])
        values, count = self._genes.values(genomes).copy(), len(genomes)
        hues = self._genes.named(genomes).get(COLOUR)
        values[:, HUE] = -1 if hues is None else hues[:, 0]
        group = prepared.group.with_rules(trials.rules.model_copy(update={"time_limit_s": limit_s}))
        start, key = prepared.places.on_the_line(1), (trials.seed, self.snapshot.generation)
        labels = [each.label for each in self.entrants]
        if not track.traffic:
            entries = np.tile(make_entries(group.course, start, key), count)
            return EditableRace([CarBatch(group, range(count), values, entries)], labels)
        settings = trials.settings.model_copy(update={"obstacles": 0})
        line_up = track.traffic.line_up(start, 1, settings, key)
        labels += [f"Opponent {number}" for number in range(1, line_up.poses.shape[1])]
        return EditableRace(track.traffic.batches(group, values, line_up, 1), labels, solid=True)

    def prolong(self) -> None:
        """Someone has put a car down, and wants to see what it does."""
        self._lively_s = self.world.time_s + _STRAGGLING_S
        self._ends_s = max(self._ends_s, self._lively_s + _STRAGGLING_S)

    def is_over(self) -> bool:
        world, count = self.world, len(self.entrants)
        ended = world.field("ended")
        if (ended == LIFTED).any():
            return False
        driving = ended[:count] == Ending.DRIVING
        crawl_mps = _AT_REST * self._genes.parameters.driver.car.top_speed_mps
        moving = driving & (np.abs(world.field("speed_mps")[:count]) > crawl_mps)
        if moving.sum() > _STRAGGLERS * count:
            self._lively_s = max(self._lively_s, world.time_s)
        return not driving.any() or world.time_s >= min(
            self._ends_s, self._lively_s + _STRAGGLING_S
        )

    def entrant(self, car: int) -> PreviewCar | None:
        """None for an opponent."""
        return self.entrants[car] if car < len(self.entrants) else None

    def driver(self, car: int) -> Driver:
        entrant = self.entrant(car)
        return self._genes.driver(entrant.genome) if entrant else self.world.driver_of(car)

    def focus(self, car: int, *, selected: bool) -> Focus:
        entrant, genes, lane = self.entrant(car), self._genes, self.world.car(car)
        layout = lane.fleet.group.parameters
        weights = lane.rows("parameters")[layout.rows.get(WEIGHTS, slice(0))]
        values = genes.trait_values(entrant.genome[None])[0].tolist() if entrant else []
        return Focus(
            car=car,
            selected=selected,
            label=self.world.labels[car],
            generation=(entrant or self.snapshot).generation,
            score=entrant.score if entrant else None,
            rank=entrant.rank if entrant else None,
            kind=layout.driver.driver.kind,
            genes=[
                GeneValue(name=trait.name, value=value, low=trait.low, high=trait.high)
                for trait, value in zip(genes.traits, values, strict=False)
            ],
            network=network_shape(layout.driver, weights.astype(float).round(4).tolist()),
        )

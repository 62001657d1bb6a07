"""The recipe's schema. A `Recipe` is complete: it leaves nothing to a preset or another recipe."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any, Self

import tomli_w
from pydantic import Field, create_model, model_validator

from lapcraft.io.errors import InputError, suggest
from lapcraft.io.schema import Schema, Sourced, parse, plain_key
from lapcraft.io.settings import Document
from lapcraft.learn.evolution.gene import NOTES, Gene
from lapcraft.learn.evolution.opponent import MAX_OPPONENTS, Opponent
from lapcraft.learn.evolution.randomised import Randomised
from lapcraft.learn.evolution.schedule import Schedule
from lapcraft.learn.evolution.trial_runner import MAX_RUNS, TrialSettings
from lapcraft.learn.evolution.variety import Variety
from lapcraft.learn.optimisers.cma import CmaSettings
from lapcraft.learn.optimisers.kinds import OptimiserTable
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.driver import Driver, apply_driver_settings
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.track import Track

FORMAT, VERSION = "lapcraft-recipe", 1
MAX_TRACKS = 1000
MAX_SCORE_WEIGHT = 1e12
TRACK_LISTS = ("tracks", "held_out")
GOAL_KEYS = frozenset({"generations", "seconds"})
"""How long to train for. Giving either one replaces both."""

_COLUMN_OF_NUMBERS = re.compile(r"= \[\n((?: +[-+.\de]+,\n){1,64})\]")


class TrackEntry(Sourced, TrackOptions):
    source: str
    """A built-in name or a file. The table may also have any track flag, such as `width_m`."""

    def options(self) -> dict[str, Any]:
        return self.model_dump(exclude={"source"}, exclude_defaults=True)


class Recipe(Driver):
    """A driver to start from, and how to improve it."""

    description: str = Field("", max_length=2000)
    """Free text, which is not inherited."""
    tracks: tuple[TrackEntry, ...] = Field(min_length=1, max_length=MAX_TRACKS)
    """The tracks to train on: names, files, folders, or tables with a `source`."""
    held_out: tuple[TrackEntry, ...] = Field((), max_length=MAX_TRACKS)
    """Tracks that are never trained on, and are raced once at the end."""
    seed: int = Field(1, ge=0, lt=2**63)
    """The seed of every random choice."""
    generations: int = Field(0, ge=0)
    """Training stops at this total or after `seconds`, whichever comes first. 0 is no limit."""
    seconds: float = Field(0.0, ge=0)
    """The time to spend learning. 0 is no limit."""
    genes: tuple[Gene, ...] = Field(min_length=1, max_length=1000)
    randomised: tuple[Randomised, ...] = Field((), max_length=1000)
    opponents: tuple[Opponent, ...] = Field((), max_length=MAX_OPPONENTS)
    variety: Variety = Field(default_factory=Variety)
    trials: TrialSettings = Field(default_factory=TrialSettings)
    optimiser: OptimiserTable = Field(default_factory=CmaSettings)
    schedule: Schedule = Field(default_factory=Schedule)

    @model_validator(mode="after")
    def _comes_to_an_end(self) -> Self:
        if not (self.generations or self.seconds):
            raise ValueError("generations and seconds are both 0, which is no limit. Raise one.")
        if not self.rules.time_limit_s:
            raise ValueError("a run might never end. Set rules.time_limit_s above 0.")
        if self.optimiser.population_at() * self.trials.starts > MAX_RUNS:
            raise ValueError(f"population × starts is over the limit of {MAX_RUNS}. Lower either.")
        if (cars := sum(opponent.count for opponent in self.opponents)) > MAX_OPPONENTS:
            raise ValueError(f"{cars} opponents; the limit is {MAX_OPPONENTS}. Lower their counts.")
        return self

    @model_validator(mode="after")
    def _scores_can_be_compared(self) -> Self:
        for term, weight in self.rules.score:
            if abs(weight) > MAX_SCORE_WEIGHT:
                raise ValueError(
                    f"rules.score.{term} is {weight:g}; the limit is ±{MAX_SCORE_WEIGHT:g}. "
                    "Divide all the weights by one number."
                )
        return self

    @model_validator(mode="after")
    def _can_rehearse(self) -> Self:
        hindrances = {
            f'a "{self.driver.kind}" driver': not isinstance(self.driver, Ace),
            "opponents": any(opponent.count for opponent in self.opponents),
            "trials.obstacles": self.trials.obstacles,
        }
        for what, present in hindrances.items():
            if present and self.trials.wall_cost:
                raise ValueError(
                    f"only an ace that drives alone can rehearse with no walls, and this run has "
                    f"{what}. Set trials.wall_cost to 0."
                )
        variety = self.variety
        other_tracks = variety.mirrored or variety.reversed or variety.generated
        if other_tracks and all(gene.key in NOTES for gene in self.genes):
            raise ValueError(
                "notes belong to the tracks that are named, so mirrored, reversed or generated "
                "ones would teach nothing. Turn those off under [variety], and name each track."
            )
        return self

    @model_validator(mode="after")
    def _stages_name_what_exists(self) -> Self:
        genes = [gene.key for gene in self.genes]
        fans = [f"car.rays.{number}" for number in range(len(self.car.rays))]
        for name in sorted(self.schedule.held(0) - {*genes, *fans}):
            raise ValueError(f'a stage frees "{name}", which is no gene. {suggest(name, genes)}')
        last = max((number for stage in self.schedule.stages for number in stage.tracks), default=0)
        if last > len(self.tracks):
            raise ValueError(
                f"a stage uses track {last}, but there are only {len(self.tracks)}. "
                "Name more tracks, or change schedule.stages."
            )
        if (last := max((c.on_track for c in self.schedule.changes), default=0)) > len(self.tracks):
            raise ValueError(
                f"a change is to track {last}, but there are only {len(self.tracks)}. "
                "Name more tracks, or correct schedule.changes."
            )
        return self

    def by_stage(self) -> list["Recipe"]:
        """This recipe, and then as each stage of its schedule leaves it."""
        recipes = [self]
        for number, stage in enumerate(self.schedule.stages):
            place = f"schedule.stages.{number}.settings"
            recipes.append(recipes[-1].changed(stage.settings, place))
        return recipes

    def changed(self, settings: Document, place: str) -> "Recipe":
        """With the settings of a stage or a change, which are at `place`, and with no schedule."""
        document = self.model_copy(update={"schedule": Schedule()}).as_settings(unset=True)
        try:
            apply_driver_settings(document, settings)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        recipe = parse(Recipe, document, place)
        if [o.source for o in recipe.opponents] != [o.source for o in self.opponents]:
            raise InputError(
                f"{place}: a stage cannot name other opponents. List them all in the recipe, "
                "and change their counts here, from or to 0."
            )
        return recipe

    def randomised_figures(self) -> tuple[Randomised, ...]:
        """Its own ranges, and the spread of the car's other figures."""
        named = {plain_key(each.name) for each in self.randomised}
        spread = [
            Randomised(name=name, low=1 - each.share, high=1 + each.share, relative=True)
            for each in self.car.spread
            if each.share and (name := f"car.{each.name}") not in named
        ]
        return (*self.randomised, *spread)

    def first_driver(self, tracks: Sequence[Track] = ()) -> Driver:
        """Ready to learn these tracks."""
        keys = {key: getattr(self, key) for key in Driver.model_fields}
        return Driver(**keys | {"driver": self.driver.prepared_for(tracks, self.car)})

    def as_toml(self) -> str:
        settings = self.as_settings()
        for key in TRACK_LISTS:
            settings[key] = [
                {"source": entry.source, **entry.options()} if entry.options() else entry.source
                for entry in getattr(self, key)
            ]
        changes = settings["schedule"]["changes"]
        for table, change in zip(changes, self.schedule.changes, strict=True):
            if change.obstacles is not None:
                table["obstacles"] = [
                    each.model_dump(mode="json", exclude_defaults=True) for each in change.obstacles
                ]
        text = tomli_w.dumps({"format": FORMAT, "version": VERSION, "extends": "", **settings})
        return compact_toml(text)


def compact_toml(text: str) -> str:
    """With each short list of numbers on one line."""
    return _COLUMN_OF_NUMBERS.sub(lambda found: f"= [{' '.join(found[1].split())[:-1]}]", text)


def with_defaults(document: Document, source: str) -> Document:
    """Every key of a recipe. Its parts need not suit each other, since settings may mend that."""
    return parse(_parts(), document, source).model_dump(mode="json")


@cache
def _parts() -> type[Schema]:
    fields: dict[str, Any] = {
        name: (field.annotation, field) for name, field in Recipe.model_fields.items()
    }
    return create_model("Parts", __base__=Schema, **fields)

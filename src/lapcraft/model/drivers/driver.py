"""A driver, with everything that it needs to drive, and its file."""

import contextlib
import json
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Self

from pydantic import Field, ValidationError, ValidationInfo, field_validator, model_validator

from lapcraft.io.errors import InputError
from lapcraft.io.files import read_json, write_text
from lapcraft.io.schema import Schema, check_format, parse, plain_key, without_format
from lapcraft.io.settings import Document, apply_settings
from lapcraft.model.cars.models import Car
from lapcraft.model.drivers.columns import NO_CAR, Columns, placeholder_car
from lapcraft.model.drivers.dials import DIALS, with_difficulty
from lapcraft.model.drivers.kinds import AnyKind, OneKind
from lapcraft.model.rules import MAX_SECONDS, Rules
from lapcraft.model.tracks.track import Track

FORMAT, VERSION = "lapcraft-driver", 1
MAX_DECISION_STEPS = 100
LEAST_PACE = 0.25
_CRAWL = 0.02
"""A race allows for a car that averages this share of its top speed."""


class Driver(Schema):
    """A decision-maker together with the car, sensors and rules that it was made for."""

    car: Car
    decision_steps: int = Field(1, ge=1, le=MAX_DECISION_STEPS)
    """Each decision is held for this many physics steps."""
    pace: float = Field(1.0, ge=LEAST_PACE, le=1)
    """From 0.25 to 1. The driver laps in about its own time divided by this."""
    aggression: float = Field(0.5, ge=0, le=1)
    """For `ace`, from 0 to 1: how closely it follows and passes, and how firmly it defends."""
    mistakes: float = Field(0.0, ge=0, le=1)
    """For `ace`: the share of corners in which it brakes late or runs wide."""
    catch_up: float = Field(0.0, ge=0, le=1)
    """For `ace`, from 0 to 1: how much it eases off or presses on, to stay near another car."""
    catch_up_to: int = Field(1, ge=1, le=4096)
    """That car's number in the race, from 1."""
    recovery: bool = False
    """Whether it backs out when stuck, and turns round when it faces the wrong way."""
    held_speed_mps: float = Field(0.0, ge=0, le=200)
    """If above 0, the car holds this speed and the driver only steers."""
    latency_s: float = Field(0.0, ge=0, le=60)
    """Each decision arrives this late, as from a web service, and only then is the next made."""
    jitter_s: float = Field(0.0, ge=0, le=60)
    """The standard deviation of the latency."""
    columns: Columns | None = None
    """The names and units of the log that the driver was fitted to."""
    rules: Rules = Field(default_factory=Rules)
    driver: OneKind

    @field_validator("driver")
    @classmethod
    def _fits_the_car(cls, driver: AnyKind, known: ValidationInfo) -> AnyKind:
        return driver.fitted_to(known.data["car"]) if "car" in known.data else driver

    @field_validator("columns")
    @classmethod
    def _name_its_sensors(cls, columns: Columns | None, known: ValidationInfo) -> Columns | None:
        if columns and "car" in known.data:
            columns.check_against(known.data["car"])
        return columns

    @model_validator(mode="after")
    def _has_the_dials_that_are_set(self) -> Self:
        for key in () if self.driver.TACTICS else DIALS[1:]:
            if getattr(self, key) != Driver.model_fields[key].default:
                raise ValueError(
                    f'only an ace has {key}, and this is a "{self.driver.kind}" driver. Leave it '
                    f"out, or in a race set it for one driver, as in 2.{key}."
                )
        return self

    @model_validator(mode="before")
    @classmethod
    def _may_have_no_car(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("car", 0) is None and data.get("columns"):
            with contextlib.suppress(ValidationError):  # It is reported in its own place.
                inputs = Columns.model_validate(data["columns"]).inputs
                return data | {"car": placeholder_car(len(inputs))}
            return data | {"car": placeholder_car(1)}
        return data

    @property
    def has_car(self) -> bool:
        """One that was fitted to a foreign log has none. It can be served, but cannot race."""
        return self.car.name != NO_CAR

    def race_rules(self, track: Track, laps: int) -> Rules:
        """The driver's own rules, over whole laps and with time for even a very slow car."""
        laps = laps if track.closed else 1
        speed_mps = self.held_speed_mps or self.car.top_speed_mps
        crawl_s = laps * track.length_m / (_CRAWL * self.pace * speed_mps)
        limit_s = min(60 + crawl_s, MAX_SECONDS)
        return self.rules.model_copy(update={"laps": laps, "time_limit_s": limit_s})

    def as_settings(self, *, unset: bool = False) -> dict[str, Any]:
        """The keys that have values, and perhaps the `unset` too. Zero weights are left to fit."""
        settings = self.model_dump(mode="json", exclude_none=not unset)
        if not any(settings["driver"].get("weights", [1])):
            settings["driver"]["weights"] = []
        return settings

    def to_document(self) -> dict[str, Any]:
        keys = self.model_dump(mode="json") | ({} if self.has_car else {"car": None})
        return {"format": FORMAT, "version": VERSION, **keys}

    @staticmethod
    def from_document(document: Any, source: object) -> "Driver":
        check_format(document, FORMAT, VERSION, source)
        return parse(Driver, without_format(document, FORMAT, VERSION, source), source)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the driver as JSON, which `load_driver` reads."""
        write_text(Path(path), json.dumps(self.to_document(), indent=1) + "\n")

    def __repr__(self) -> str:
        return f"<Driver: a {self.driver.kind} in the {self.car.name} car>"

    __str__ = __repr__


def read_driver(path: Path) -> Driver:
    return Driver.from_document(read_json(path), path)


def with_settings(driver: Driver, settings: Mapping[str, Any]) -> Driver:
    """The driver with some of its keys changed. `difficulty` sets several dials at once."""
    if not settings:
        return driver
    document = driver.as_settings(unset=True)
    apply_driver_settings(document, settings)
    return parse(Driver, document, "Settings")


def apply_driver_settings(document: Document, settings: Mapping[str, Any]) -> None:
    """`apply_settings` for a driver's or a recipe's keys, among which `difficulty` may be."""
    apply_settings(document, with_difficulty(settings))
    kind = document["driver"].get("kind") if isinstance(document["driver"], dict) else None
    if kind not in ("ace", None) and "difficulty" in map(plain_key, settings):
        raise InputError(
            f'Only an ace has a difficulty, and this is a "{kind}" driver. Set its pace.'
        )


def is_only_for_aces(key: str) -> bool:
    return plain_key(key) in ("difficulty", *DIALS[1:])

"""What is kept beside a log that was recorded here: enough to rebuild its car and its track."""

import json
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, ValidationInfo, field_validator

from lapcraft.io.files import read_json, write_text
from lapcraft.io.schema import Schema, check_format, parse, without_format
from lapcraft.model.cars.models import Car
from lapcraft.model.drivers.columns import Columns
from lapcraft.model.drivers.driver import MAX_DECISION_STEPS
from lapcraft.model.rules import Rules
from lapcraft.model.tracks import native
from lapcraft.model.tracks.track import Track

FORMAT, VERSION = "lapcraft-log-notes", 1
SUFFIX = ".lapcraft.json"
SCRIPTED = "the scripted teacher"
"""Its `driven_by`."""


class Notes(Schema):
    driven_by: str = Field(max_length=2000)
    driver_inputs: tuple[str, ...] | None = None
    """What it decided by, if that was its sensors alone. None if that is not known."""
    recovery: bool = False
    """Whether it backs out when stuck, as its pupils then do."""
    car: Car
    decision_steps: int = Field(1, ge=1, le=MAX_DECISION_STEPS)
    """The physics steps from one row to the next."""
    rules: Rules = Field(default_factory=Rules)
    columns: Columns
    """Every column of the log: the sensors are its inputs, and the controls its outputs."""
    held_speed_mps: float = Field(ge=0, le=200)
    """A speed that suits a driver that only steers, or 0 if none does."""
    rows: int = Field(ge=0)
    stretches: tuple[Annotated[int, Field(ge=0)], ...] = (0,)
    """The row, counted from 0, at which each run of consecutive moments begins."""
    track: dict[str, Any]
    """The whole of a track file, so that the log needs no other."""

    @field_validator("columns")
    @classmethod
    def _name_its_sensors(cls, columns: Columns, known: ValidationInfo) -> Columns:
        if "car" in known.data:
            columns.check_against(known.data["car"])
        return columns

    @field_validator("stretches")
    @classmethod
    def _in_order(cls, stretches: tuple[int, ...]) -> tuple[int, ...]:
        if stretches[:1] != (0,) or any(one >= other for one, other in pairwise(stretches)):
            raise ValueError("expected rising row numbers, from 0.")
        return stretches

    def may_have_used(self, sensor: str) -> bool:
        """Whether the driver may have decided by this reading."""
        if self.driver_inputs is None:
            return self.driven_by != SCRIPTED
        return sensor in self.driver_inputs

    def load_track(self, source: object = "A log's notes") -> Track:
        return native.from_document(self.track, f"{source}, track")


def notes_path(log: Path) -> Path:
    """`drive.csv` has `drive.lapcraft.json`."""
    return log.with_name(log.stem + SUFFIX)


def read_notes(log: Path) -> Notes | None:
    """The notes beside a log, if it has any. The log may have been edited since: see `rows`."""
    path = notes_path(log)
    if not path.exists():
        return None
    document = read_json(path)
    check_format(document, FORMAT, VERSION, path)
    return parse(Notes, without_format(document, FORMAT, VERSION, path), path)


def write_notes(log: Path, notes: Notes) -> None:
    keys = {"format": FORMAT, "version": VERSION, **notes.model_dump(mode="json")}
    lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in keys.items())
    write_text(notes_path(log), "{\n" + ",\n".join(lines) + "\n}\n")

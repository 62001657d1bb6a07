"""What a Lapcraft service says of its driver, at `GET /driver`."""

from typing import Any

from pydantic import BaseModel, Field

from lapcraft.io.errors import InputError
from lapcraft.io.schema import check_format, parse
from lapcraft.model.drivers.columns import CONTROLS, Column
from lapcraft.model.sensors.rays import MAX_RAYS

FORMAT, VERSION = "lapcraft-service", 1


class Described(BaseModel):
    name: str
    means: str | None = None
    """None for an input of a foreign log."""
    scale: float = 1.0
    offset: float = 0.0

    def as_column(self, source: str) -> Column:
        return parse(Column, self.model_dump(), source)


class Description(BaseModel):
    """Any other keys are ignored."""

    inputs: list[Described] = Field(max_length=2 * MAX_RAYS)
    outputs: list[Described] = Field(min_length=1, max_length=len(CONTROLS))
    remembers: bool = False
    car: dict[str, Any] | None = None
    rules: dict[str, Any] | None = None
    decision_steps: int = 1
    held_speed_mps: float = 0.0
    pace: float = 1.0


def read_description(document: Any, source: str) -> Description | None:
    """None if the document is something else."""
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        return None
    check_format(document, FORMAT, VERSION, source)
    description = parse(Description, document, source)
    if any(output.means not in CONTROLS for output in description.outputs):
        raise InputError(f"{source}, outputs: each must mean one of {', '.join(CONTROLS)}.")
    return description

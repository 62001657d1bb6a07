"""What a user can say about a log and its car that the log does not."""

from typing import Any, Literal

from pydantic import Field, field_validator

from lapcraft.io.schema import Schema


class FitOptions(Schema):
    """None leaves the choice to the log, or to a guess that is reported."""

    scale: float | None = Field(None, ge=1e-9, le=1e9)
    """Metres to one of the game's units or pixels."""
    axes: Literal["x,y", "x,-y", "x,z", "x,-z"] | None = None
    """Which of the game's axes point right and up, seen from above."""
    length_m: float | None = Field(None, ge=0.01, le=50)
    width_m: float | None = Field(None, ge=0.01, le=10)
    origin_m: float | None = Field(None, ge=-25, le=25)
    """How far the logged point is ahead of the body's centre."""
    like: str | None = None
    """A preset or a car file, for all that a log cannot show: body, mass and sensors."""
    model: Literal["bicycle", "arcade"] | None = None
    columns: str | None = Field(None, max_length=2000)
    """Such as "heading=rot,steering=7"."""
    rate_hz: float | None = Field(None, ge=4, le=10_000)
    """Rows or frames to a second, in place of a column of times."""
    our_signs: bool = False
    """The log's steering is known to be positive to the left, and its pedal forwards."""
    pick: int | None = None
    """Which of a log's several cars."""

    @field_validator("axes", "model", mode="before")
    @classmethod
    def _without_spaces(cls, value: Any) -> Any:
        return "".join(value.lower().split()) if type(value) is str else value

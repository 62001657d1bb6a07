"""A gene, as a recipe gives it."""

from typing import Literal, Self

from pydantic import Field, model_validator

from lapcraft.io.schema import Schema, plain_key

COLOUR = "car.hue_deg"
WEIGHTS = "driver.weights"
NOTES = ("driver.offsets", "driver.speeds")
_FINEST = 1e-12


class Gene(Schema):
    name: str = Field(max_length=200)
    """A number or list of the driver, car or sensors, such as `driver.weights` or `car.mass_kg`."""
    kind: Literal["real", "integer", "passenger"] = "real"
    """An `"integer"` is rounded. A `"passenger"`, such as `car.hue_deg`, is inherited but has no
    effect."""
    low: float = Field(ge=-1e6, le=1e6)
    """The lower bound."""
    high: float = Field(ge=-1e6, le=1e6)
    """The upper bound."""
    relative: bool = False
    """The bounds, `unit` and `spread` are multiples of the parameter's own value."""
    also: tuple[str, ...] = Field(default=(), max_length=256)
    """Further parameters that get the same value, or the same multiple of their own."""
    unit: float = Field(default=0.0, ge=0, le=1e7)
    """How much 1 in the genome changes the value. 0 is half the range."""
    pedal_unit: float = Field(default=0.0, ge=0, le=1e7)
    """The `unit` of a network's pedal weights, which need to be larger. 0 is `unit`."""
    spread: float | None = Field(default=None, ge=0, le=1e7)
    """Random first values lie within this of the recipe's. By default they fill the bounds."""
    mirrored: bool = False
    """For `driver.weights`: treat left and right alike, which halves the genes."""
    whitened: bool = False
    """For `driver.weights`: search as if the inputs were centred, alike in spread and
    uncorrelated."""

    @property
    def key(self) -> str:
        return plain_key(self.name)

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if self.low >= self.high:
            raise ValueError(f"low ({self.low:g}) must be less than high ({self.high:g}).")
        if any(0 < step < _FINEST for step in (self.high - self.low, self.unit, self.pedal_unit)):
            raise ValueError(f"its range or a unit is under {_FINEST:g}. Make that larger.")
        if self.mirrored and self.low != -self.high:
            raise ValueError(
                "mirrored weights come in opposite pairs, so low must be minus high. "
                "Change either, or set mirrored to false."
            )
        return self

    @model_validator(mode="after")
    def _suits_its_kind(self) -> Self:
        plain = self.kind == "real" and not (self.relative or self.also)
        if (self.mirrored or self.whitened) and not (self.key == WEIGHTS and plain):
            raise ValueError(
                f'"{self.name}" cannot be mirrored or whitened; only {WEIGHTS} can, as a real '
                "gene with neither relative nor also."
            )
        if self.pedal_unit and self.key != WEIGHTS:
            raise ValueError(f'"{self.name}" has no pedal. Remove pedal_unit.')
        if self.kind == "integer" and (self.low % 1 or self.high % 1 or self.relative):
            raise ValueError("an integer gene needs whole bounds, and not relative ones.")
        if self.kind == "passenger" and (self.relative or self.also):
            raise ValueError("a passenger sets no parameter. Remove relative and also.")
        if self.kind == "passenger" and "." in self.name and self.key != COLOUR:
            raise ValueError(
                f'a passenger has no effect on driving, so it cannot be "{self.name}". '
                f"Name {COLOUR}, or give it a label with no dot."
            )
        if self.key == COLOUR and not 0 <= self.low < self.high <= 360:
            raise ValueError("a hue lies between 0 and 360. Change low and high.")
        return self

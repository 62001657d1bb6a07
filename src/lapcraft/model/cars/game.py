"""What a car remembers of the game that it is for. It changes nothing in a race."""

import math
from typing import Literal

from pydantic import Field

from lapcraft.io.schema import Schema


class Game(Schema):
    scale: float = Field(1.0, ge=1e-9, le=1e9)
    """Metres to one of the game's units or pixels."""
    axes: Literal["x,y", "x,-y", "x,z", "x,-z"] = "x,y"
    """The game's axes that point right and up, seen from above."""
    steering: Literal["left", "right"] = "left"
    """The way that positive steering turns the game's car."""
    pedal: Literal["forward", "back"] = "forward"
    """The way that a positive pedal drives it."""
    heading_turn: float = Field(0.0, ge=-1e6, le=1e6)
    """What its heading gains in a full turn to the left, such as −360. 0 is radians, which grow
    from its first axis towards its second."""
    heading_zero_deg: float = Field(0.0, ge=-360, le=360)
    """Where the car points when that heading is 0: anticlockwise from the right, from above."""
    origin_x_m: float = Field(0.0, ge=-50, le=50)
    """How far the game's position of the car is ahead of the body's centre."""
    origin_y_m: float = Field(0.0, ge=-50, le=50)
    """How far it is to the left."""
    from_track: bool = False
    """The scale and axes came from a track, so training on another game's track replaces them."""

    @property
    def steering_sign(self) -> float:
        """The game's steering is ours times this."""
        return 1.0 if self.steering == "left" else -1.0

    @property
    def radians_per_heading(self) -> float:
        """Our heading is the game's times this, plus `heading_zero_deg`."""
        return (
            math.tau / self.heading_turn if self.heading_turn else -1.0 if "-" in self.axes else 1.0
        )

    @property
    def pedal_sign(self) -> float:
        return 1.0 if self.pedal == "forward" else -1.0

"""What a car remembers of the game that it is for. It changes nothing in a race."""

from typing import Literal

from pydantic import Field

from lapcraft.io.schema import Schema


class Game(Schema):
    scale: float = Field(1.0, ge=1e-9, le=1e9)
    """Metres to one of the game's units or pixels."""
    axes: Literal["x,y", "x,-y", "x,z", "x,-z"] = "x,y"
    """Which of the game's axes point right and up, seen from above."""
    steering: Literal["left", "right"] = "left"
    """The way that the game's car turns when its steering is positive."""
    pedal: Literal["forward", "back"] = "forward"
    """The way that it drives when its pedal is positive."""
    origin_x_m: float = Field(0.0, ge=-50, le=50)
    """The point that the game calls the car's position, ahead and left of the body's centre."""
    origin_y_m: float = Field(0.0, ge=-50, le=50)
    from_track: bool = False
    """The scale and axes are a track's, so training on another game's track replaces them."""

    @property
    def steering_sign(self) -> float:
        """The game's steering is ours times this."""
        return 1.0 if self.steering == "left" else -1.0

    @property
    def pedal_sign(self) -> float:
        return 1.0 if self.pedal == "forward" else -1.0

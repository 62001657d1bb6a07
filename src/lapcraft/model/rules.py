"""Rules: how a run ends and what it scores."""

from enum import IntEnum
from typing import Literal, Self

from pydantic import Field, model_validator

from lapcraft.io.schema import Schema

MAX_LAPS = 1000
MAX_SECONDS = 1e6
CONTACT_GAP_S = 0.5
"""Touches that are less than this far apart are one contact."""
RACE_SEED = 1
"""The seed of a race's sensor noise, unless another is given."""


class Ending(IntEnum):
    """Why a run ended. Users see the name in lower case."""

    DRIVING = 0
    FINISHED = 1
    CRASHED = 2
    STALLED = 3
    WRONG_WAY = 4
    TIMEOUT = 5


class Score(Schema):
    """A run's score is the sum of these terms, each times its weight here."""

    pace: float = 1.0
    """Metres along the route per second allowed, or per second taken by a car that finished."""
    distance: float = 0.0
    """Metres along the route."""
    odometer: float = 0.0
    """Metres driven, in any direction."""
    laps: float = 0.0
    """Whole laps."""
    gates: float = 0.0
    """Gates passed, each once a lap. The line is not counted."""
    gate_numbers: float = 0.0
    """The sum of the numbers of those gates."""
    waypoints: float = 0.0
    """Waypoints passed in order, and the share of the way to the next, in laps."""
    finish: float = 0.0
    """1 for a run that finished."""
    time_left: float = 0.0
    """The seconds of the time limit that were left at the finish."""
    contacts: float = 0.0
    """The number of contacts."""
    crash: float = 0.0
    """1 for a run that ended against a wall."""
    crash_speed: float = 0.0
    """The speed of that crash."""
    stall: float = 0.0
    """1 for a run that ended stalled or going the wrong way."""
    weaving: float = 0.0
    """Steering travel a second (lock to lock is 2) × the top speed."""
    pumping: float = 0.0
    """Pedal travel a second × the top speed."""
    passed: float = 0.0
    """Opponents that are behind at the end, counted again for each lap that they are behind."""
    win: float = 0.0
    """1 for a run that finishes, or reaches its time limit, ahead of all its opponents."""


class Bounce(Schema):
    restitution: float = Field(0.3, ge=0, le=1)
    """The share of the closing speed that is given back."""
    friction: float = Field(0.3, ge=0, le=10)
    """The friction against sliding along a wall."""
    spin: float = Field(1.0, ge=0, le=1)
    """At 1 a blow acts where it lands and spins the car. At 0 it acts through the centre."""


class Rules(Schema):
    laps: int = Field(0, ge=0, le=MAX_LAPS)
    """The run is finished after this many laps. 0 is no limit."""
    time_limit_s: float = Field(0.0, ge=0, le=MAX_SECONDS)
    """The run ends after this long. 0 is no limit, but training needs one."""
    stall_s: float = Field(4.0, ge=0, le=MAX_SECONDS)
    """The run ends after this long without gaining a car's length. 0 is never."""
    wrong_way_lengths: float = Field(3.0, ge=0, le=1e6)
    """The run ends this many car lengths back from the furthest point reached. 0 is never."""
    walls: Literal["end", "bounce"] = "end"
    """Touching a wall or an obstacle ends the run, or with `"bounce"` the car rebounds."""
    bounce: Bounce = Field(default_factory=Bounce)
    gates: int = Field(0, ge=0, le=100_000)
    """The number of gates, which are evenly spaced along the route. Gate 0 is the start."""
    lower_gate_ends: bool = False
    """The run ends if the car goes back through the gate before the last that it passed."""
    one_way_line: bool = False
    """No car gets more than its length back behind the start line."""
    waypoint_radius_m: float = Field(0.0, ge=0, le=1e4)
    """How near counts as passing a waypoint. 0 is 0.65 of the road's width there."""
    score: Score = Field(default_factory=Score)

    @model_validator(mode="after")
    def _has_its_gates(self) -> Self:
        if self.gates < 2 and (self.lower_gate_ends or self.score.gates or self.score.gate_numbers):
            raise ValueError("these rules count gates, but there are none. Set gates to 2 or more.")
        return self

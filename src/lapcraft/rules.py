"""Rules: how a run ends and what it scores."""

from enum import IntEnum

from pydantic import Field

from lapcraft.schema import Schema

MAX_LAPS = 1000
MAX_SECONDS = 1e6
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
    laps: float = 0.0
    crash: float = 0.0
    """1 for a run that ended against a wall."""
    crash_speed: float = 0.0
    """Metres a second at that moment."""
    stall: float = 0.0
    """1 for a run that ended stalled or going the wrong way."""
    weaving: float = 0.0
    """Steering travel a second (lock to lock is 2) times the top speed, to weigh like pace."""
    pumping: float = 0.0
    """The same for the pedal."""


class Rules(Schema):
    laps: int = Field(0, ge=0, le=MAX_LAPS)
    """The run is finished after this many; 0 is no limit. An open road has one lap."""
    time_limit_s: float = Field(0.0, ge=0, le=MAX_SECONDS)
    """0 is no limit."""
    stall_s: float = Field(4.0, ge=0, le=MAX_SECONDS)
    """The run ends after this long without gaining a car's length; 0 is never."""
    wrong_way_lengths: float = Field(3.0, ge=0, le=1e6)
    """The run ends this many car lengths back from the furthest point reached; 0 is never."""
    score: Score = Field(default_factory=Score)

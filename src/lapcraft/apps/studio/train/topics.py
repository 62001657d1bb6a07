"""What the Train room tells the page, besides what every live room does."""

from typing import Literal

from lapcraft.apps.studio.network_shape import NetworkShape
from lapcraft.apps.studio.world.topics import Shown


class RunInfo(Shown):
    """What is being trained."""

    recipe: str
    """By its name in the library, which is a run's own name if that was opened."""
    track: str | None
    """None for the recipe's own."""
    track_name: str
    description: str
    seed: int
    folder: str | None
    """The run's name in the library; None until it is kept."""
    command: str
    """Trains from the beginning with what the page is set to now."""
    repeat_command: str | None
    """Repeats this run, with each change when it was made."""
    resume_command: str | None
    """Goes on with this run, once the studio has left it."""


class Progress(Shown):
    """Of the latest generation."""

    generation: int
    population: int
    best_score: float | None
    median_score: float | None
    best_lap_s: float | None
    """The best driver's flying lap, checked under the present conditions."""
    closed: bool
    """False on an open road, where a lap is the time along it."""
    seconds: float
    """Of learning, without the time spent watching."""
    car_steps: int
    time_limit_s: float
    showing: str
    """What is on the track, such as "All 32 cars of generation 7"."""


class Mark(Shown):
    """Where something changed."""

    generation: int
    label: str


class LearningCurve(Shown):
    """A run's history, thinned. The lists of numbers are all as long as each other."""

    label: str
    generation: list[int]
    best_score: list[float]
    median_score: list[float]
    best_lap_s: list[float | None]
    marks: list[Mark]


class RecipeSlider(Shown):
    key: str
    """For `adjust`."""
    label: str
    group: Literal["Evolution", "World", "Score"]
    help: str
    value: float
    low: float
    high: float
    step: float
    unit: str = ""
    pending: bool = False
    """It has been moved, and waits for the next generation."""


class GeneValue(Shown):
    name: str
    value: float
    low: float
    high: float


class Focus(Shown):
    """The car that was clicked, or else the leader."""

    car: int
    selected: bool
    label: str
    generation: int
    score: float | None
    """In training; None for an opponent."""
    rank: int | None
    """By score, from 1."""
    kind: str
    """Of its driver."""
    genes: list[GeneValue]
    """Other than weights."""
    network: NetworkShape | None

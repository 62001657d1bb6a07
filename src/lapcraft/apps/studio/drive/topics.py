"""What the Drive room tells the page, besides what every live room does."""

from lapcraft.apps.studio.world.topics import Shown


class RivalCar(Shown):
    car: int
    label: str
    service: bool


class Dial(Shown):
    key: str
    label: str
    value: float
    low: float
    high: float
    step: float
    hint: str


class AceDials(Shown):
    dials: list[Dial]
    difficulties: list[str]
    difficulty: str | None
    """The one that the dials are set to, if any."""


class RaceSettings(Shown):
    driving: bool
    """Whether the player has a car, which is then the first."""
    solid: bool
    power: float
    top_speed_mps: float
    latency_s: float
    aces: int
    most_aces: int
    rivals: list[RivalCar]
    """The aces, and then those that were chosen."""


class ServiceHealth(Shown):
    car: int
    answers_per_s: int
    fault: str
    """Why it is not driving, or empty."""


class Correcting(Shown):
    pupil: str
    taken: bool
    """Whether the player has the wheel."""
    takeovers: int


class RecordingState(Shown):
    on: bool
    correcting: Correcting | None
    """While a pupil drives the kart, and only the player's corrections are recorded."""
    can_correct: bool
    """Whether there are pupils of this recording."""
    seconds: int
    least_s: int
    """That Teach needs."""
    log: str | None
    install: str | None
    """The command that installs what Teach needs, while that is missing."""


class TaughtModel(Shown):
    model: str
    driver: str
    """Its name in the library."""
    error: float
    """In steering, on rows that it did not learn from. Full lock is 1."""
    best_lap_s: float | None
    """In its trial, alone on the track."""
    contacts: int


class TeachingResult(Shown):
    seconds: int
    pupils: list[TaughtModel]
    """The best at driving is first."""
    report: str
    """A URL."""
    command: str

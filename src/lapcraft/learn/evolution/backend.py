"""Where trials are driven. A backend changes only how long training takes."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from lapcraft.learn.evolution.drills import Drill
from lapcraft.learn.evolution.prepared_track import Batch
from lapcraft.learn.evolution.variety import TrackKey
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.track import Floats
from lapcraft.sim.engine.group import Outcome

if TYPE_CHECKING:
    from lapcraft.learn.evolution.trials import Trials


class Trial(NamedTuple):
    """What some genomes do on one track. Its starts, cars and noise follow from the run's seed."""

    kind: Literal["score", "afresh", "race", "race in traffic", "probe", "audit"]
    track: TrackKey
    number: int
    """Its place among the trials that are held together."""
    generation: int = 0
    time_limit_s: float = 0.0
    round: int = 0
    """Of probes."""
    pace: float = 1.0
    """Of its slowest cars."""
    noise_share: float = 0.0
    """Of the probes' noise, in a generation's runs."""
    drill: Drill | None = None
    """What a generation's first run starts from, if not a fresh start."""


class TrialResult(NamedTuple):
    outcome: Outcome
    """Genome by genome, and the same for each whatever others it was driven with."""
    car_steps: int
    """Opponents' too."""


class Backend:
    """This machine's cores. Another backend overrides `hold` or `roll_out`."""

    def admit(self, driver: Driver, *, opponents: bool, obstacles: bool) -> None:
        """Raise InputError, before any work, if a stage of a recipe cannot be driven here."""

    def hold(self, trials: "Trials", due: Sequence[Trial], genomes: Floats) -> list[TrialResult]:
        """Every genome in each of some trials of one kind, whose tracks need not be made yet."""
        return trials.drive(due, genomes)

    def roll_out(self, batches: Iterable[Batch], threads: int) -> list[Outcome]:
        """The runs of trials without traffic, a batch to a track. Each is made as it is taken."""
        return [group.roll_out(entries, values, threads) for group, entries, values in batches]

    def expect(self, trials: "Trials") -> None:
        """Get ready for these, before the clock starts."""


HERE = Backend()

"""Where trials are driven. A backend changes only how long training takes."""

from collections.abc import Sequence

from lapcraft.learn.evolution.trial import Trial, TrialResult
from lapcraft.learn.evolution.trial_runner import TrialRunner
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.track import Floats


class Backend:
    """This machine's cores. Another backend overrides `hold`."""

    def admit(self, driver: Driver, *, opponents: bool, obstacles: bool) -> None:
        """Raise InputError, before any work, if a stage of a recipe cannot be driven here."""

    def hold(self, runner: TrialRunner, due: Sequence[Trial], genomes: Floats) -> list[TrialResult]:
        """Every genome in each of some trials of one kind, whose tracks need not be made yet."""
        return runner.drive(due, genomes)

    def expect(self, runner: TrialRunner) -> None:
        """Get ready for this runner's trials, before the clock starts."""


HERE = Backend()

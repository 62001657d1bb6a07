"""What a finished training has checked of its driver, and how to say so."""

from dataclasses import dataclass

from lapcraft.learn.evolution.evolution import Evolution
from lapcraft.learn.evolution.probes import failed


@dataclass(frozen=True)
class Audit:
    """The saved driver's probes, in its real car, from starts that neither trained nor chose it."""

    runs: int
    clean: int
    shortest_s: float
    longest_s: float
    least_pace: float
    noise_m: float

    @property
    def tally(self) -> str:
        return f"{self.clean:,} of {self.runs:,}"

    @property
    def conditions(self) -> str:
        times = " to ".join(f"{each:g}" for each in sorted({self.shortest_s, self.longest_s}))
        return (
            f"runs of {times} s from rest, anywhere on the road"
            + f", at paces from {self.least_pace:g} to 1" * (self.least_pace < 1)
            + f", most with {round(100 * self.noise_m, 2):g} cm of noise" * (self.noise_m > 0)
        )


def audit(evolution: Evolution) -> Audit | None:
    """None if the recipe has no probes, or no driver has finished a race."""
    trials, probes = evolution.trials, evolution.trials.settings.probes
    if not probes.rounds or evolution.best_lap_s is None:
        return None
    failures = [
        failed(outcome)
        for at in range(len(probes.rounds))
        for outcome in trials.audit(evolution.champion.genome, at)
    ]
    seconds = [each.seconds for each in probes.rounds]
    return Audit(
        runs=sum(map(len, failures)),
        clean=sum(int((~each).sum()) for each in failures),
        shortest_s=min(seconds),
        longest_s=max(seconds),
        least_pace=probes.least_pace,
        noise_m=probes.noise_for(trials.genes.parameters.driver.car),
    )

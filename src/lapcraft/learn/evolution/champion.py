"""The driver that a run keeps, and how another takes its place."""

import math
from typing import NamedTuple

import numpy as np

from lapcraft.learn.evolution.drills import Drill
from lapcraft.learn.evolution.probes import failed
from lapcraft.learn.evolution.trials import Trials
from lapcraft.model.tracks.track import Floats

_PRICE = 4.0
"""Failing 1% of a round of probes is as bad as being slower by 4% of the car's top speed."""
_HOPELESS = 0.1
"""After a round that fails so often, the others are taken to be as bad."""


class Champion(NamedTuple):
    genome: Floats
    merit: float = -math.inf
    """Minus infinity until it has been checked under the present conditions."""
    lap_s: float = math.nan
    """Its best flying lap in a race that it finished."""

    def challenged(
        self, trials: Trials, rivals: Floats, generation: int, time_limit_s: float
    ) -> tuple["Champion", list[Drill]]:
        """The best of this and its rivals, and some probes that the first of those failed."""
        unchecked = self.merit == -math.inf
        if trials.settings.keep == "score":
            # The holder is tried again on the same trials, so one lucky score cannot last.
            genomes = np.vstack([self.genome, rivals])
            scores = trials.score_afresh(genomes, generation, time_limit_s)
            best = int(scores.argmax())
            if trials.settings.must_finish:
                best = int(np.lexsort((-scores, -trials.check(genomes).merit))[0])
            lap_s = self.lap_s
            if best or unchecked:
                lap_s = trials.check(genomes[best][None], first_track_only=True).best_lap_s[0]
            return Champion(genomes[best], float(scores[best]), float(lap_s)), []
        genomes = np.vstack([self.genome, rivals]) if unchecked else rivals
        merits, laps_s = trials.check(genomes)
        drills: list[Drill] = []
        # The other rivals were picked for one lucky run. They count as failing every probe.
        shares = np.full(len(genomes), float(len(trials.settings.probes.rounds)))
        price = _PRICE * len(trials.tracks) * trials.genes.parameters.driver.car.top_speed_mps
        if np.isfinite([*laps_s, self.lap_s]).any():
            for at in range(1 + unchecked):
                spare = (merits[at] - self.merit) / price
                shares[at], drills = _failed_shares(trials, genomes[at], generation, spare)
        merits = merits - price * shares
        best = int(merits.argmax())
        if merits[best] < self.merit:
            return self, drills
        return Champion(genomes[best], float(merits[best]), float(laps_s[best])), drills


def _failed_shares(
    trials: Trials, genome: Floats, generation: int, spare: float
) -> tuple[float, list[Drill]]:
    """The sum over the rounds of the share of probes failed, and drills from them.

    Probing stops once the sum is over what the genome can spare and still win.
    """
    rounds, total = trials.settings.probes.rounds, 0.0
    drills: list[Drill] = []
    for at, round_ in enumerate(rounds):
        if total > spare and not round_.always:
            break
        outcomes, found = trials.probe(genome, at, generation)
        share = float(np.mean([failed(outcome) for outcome in outcomes]))
        total, drills = total + share, drills + found
        if share > _HOPELESS:
            return total + share * (len(rounds) - 1 - at), drills
    return total, drills

"""The published claims, judged from the experiments of every seed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from lapcraft.model.tracks.track import Floats
from lapcraft.studies.findings import Calibration, Claim
from lapcraft.studies.neurocars.experiments import (
    CHANGES,
    HIGH_TRACTION,
    LOW_TRACTION,
    NATURAL,
    NO_BONUS,
    Breeding,
    CarPopulation,
    Condition,
    NeurocarsExperiments,
)
from lapcraft.studies.samples import Sample, alike, exceeds

LAP_SCORE, LAP_WITHIN = 4000, 3
GOOD_SCORE, GOOD_WITHIN = 7400, 5
"""The published scores, and the most generations that each is said to take."""

# Our readings of the source's words.
_NEARLY_GOOD = 7200
"""Two seconds a lap short of the published score."""
_TOO_GOOD = 7770
"""A score more than 5% above the published one is not "about" that."""
_SLOW_GAIN = 50
"""Half a second a lap, each generation."""
_DRIFT_DEG, _GRIP_DEG = 8, 5
_ALIKE = 0.05
_SLOWER = 0.1
_RECOVERED = 0.95
_QUICKLY = LAP_WITHIN + GOOD_WITHIN

_RATE = "a generation"

Seeds = Sequence[NeurocarsExperiments]
Verdicts = Mapping[CarPopulation, Mapping[str, Claim]]
"""What `judge` finds for each population."""


def judge(seeds: Seeds) -> dict[str, Claim]:
    """Every claim, under a short name."""
    high, low, no_bonus = (
        afresh(seeds, condition) for condition in (HIGH_TRACTION, LOW_TRACTION, NO_BONUS)
    )
    return {
        "first lap": _first_lap(high),
        "7,400": _good_score(high),
        "slow gains": _slow_gains(high),
        "drifting": _drifting(high, low),
        "scores alike": _scores_alike(high, low),
        "time bonus": _time_bonus(high, no_bonus),
        **{f"adapting to {condition.name}": _adapting(seeds, condition) for condition in CHANGES},
    }


def afresh(seeds: Seeds, condition: Condition) -> list[Breeding]:
    return [seed.afresh[condition.name] for seed in seeds]


def adapted(seeds: Seeds, condition: Condition) -> list[Breeding]:
    return [seed.adapted[condition.name] for seed in seeds]


def reaching(best: Floats, score: float) -> int | None:
    """The first generation, counted from 1, whose best is at least `score`."""
    return int(np.argmax(best >= score)) + 1 if best.max() >= score else None


def first_laps(runs: Sequence[Breeding], name: str = "generation of the first lap") -> Sample:
    return Sample(name, [reaching(run.best, LAP_SCORE) for run in runs])


def scores_soon_after(runs: Sequence[Breeding], name: str) -> Sample:
    return Sample(name, [run.best[_settled(run) - 1] for run in runs])


def final_scores(runs: Sequence[Breeding], name: str) -> Sample:
    return Sample(name, [run.best[-1] for run in runs])


def recovery_score(seeds: Seeds, condition: Condition) -> float:
    """Nearly what this condition allows, as far as either way of breeding shows; at least a lap."""
    ends = (
        final_scores(runs(seeds, condition), condition.name).median for runs in (afresh, adapted)
    )
    return max(_RECOVERED * max(ends), LAP_SCORE)


def shortfalls(claims: Mapping[str, Claim]) -> list[str]:
    return [name for name, claim in claims.items() if not claim.holds]


def calibrated_claims(verdicts: Verdicts, chosen: CarPopulation) -> list[Claim]:
    """Each claim with the recipe's population, beside the same with the natural one."""
    natural = f"the code's {NATURAL.cars} cars, with the engine and tyres of our default car, gt"
    tuning = "an engine tuned to the published score, and tyres softened to drift"
    claims = [
        replace(
            claim,
            calibrated=Calibration(
                f"{chosen.cars} cars, {tuning}", natural, verdicts[NATURAL][name]
            ),
        )
        for name, claim in verdicts[chosen].items()
    ]
    tuned = {each: judged for each, judged in verdicts.items() if each.tuned}
    as_coded = _small_population({NATURAL: verdicts[NATURAL]})
    mark = Calibration(f"a choice of populations, {tuning}", natural, as_coded)
    return [*claims, replace(_small_population(tuned), calibrated=mark)]


def _small_population(verdicts: Verdicts) -> Claim:
    fewest = min(verdicts)
    missed, count = shortfalls(verdicts[fewest]), len(verdicts[fewest])
    met = f"{fewest.name} meet {count - len(missed)} of the {count} claims"
    evidence = [f"{met}, and miss: {'; '.join(missed)}" if missed else met]
    enough = [each.cars for each, claims in verdicts.items() if not shortfalls(claims)]
    if len(verdicts) > 1:
        smallest = min(enough, default="none")
        evidence.append(f"the smallest population that meets them all: {smallest}")
    sizes = " or ".join(str(each.cars) for each in sorted(verdicts))
    return Claim(
        "A small population is enough",
        f"no size is stated; the code has {NATURAL.cars} cars",
        evidence,
        bool(enough),
        test=f"every other claim holds with {sizes} cars",
        reason="The source's code discards its output layer, so it searched six genes, not 150.",
    )


def _settled(run: Breeding) -> int:
    """The generation by which the good score is due, or the last if that comes first."""
    lapped = reaching(run.best, LAP_SCORE) or len(run.best)
    return min(lapped + GOOD_WITHIN, len(run.best))


def _first_lap(runs: Sequence[Breeding]) -> Claim:
    generations = first_laps(runs)
    scores = [run.best[run.best >= LAP_SCORE][:1] for run in runs]
    return Claim(
        "A car soon completes a lap",
        "within 2 to 3 generations, scoring 4,000 or more",
        [generations, Sample("its score", [first[0] if len(first) else None for first in scores])],
        generations.median <= LAP_WITHIN,
        test=f"the median seed has a lap worth {LAP_SCORE:,} or more by generation {LAP_WITHIN}",
        reason="Few random networks both accelerate and steer away from the nearer wall, and "
        "until one passes a gate there is nothing to select.",
    )


def _good_score(runs: Sequence[Breeding]) -> Claim:
    scores = scores_soon_after(runs, f"best score {GOOD_WITHIN} generations after the first lap")
    waits = []
    for run in runs:
        lapped, good = reaching(run.best, LAP_SCORE), reaching(run.best, GOOD_SCORE)
        waits.append(good - lapped if good and lapped else None)
    return Claim(
        "The score then climbs quickly to about 7,400",
        "about 7,400 within 4 to 5 more generations",
        [scores, Sample(f"generations from the first lap to {GOOD_SCORE:,}", waits)],
        _NEARLY_GOOD <= scores.median <= _TOO_GOOD,
        test=f"the median seed scores {_NEARLY_GOOD:,} to {_TOO_GOOD:,} when {GOOD_WITHIN} "
        "generations have passed since its first lap",
        reason="The level of the score is set by the car's speed, which the source does not give. "
        "And all soon descend from the first car to lap, so more pedal must come by mutation.",
    )


def _slow_gains(runs: Sequence[Breeding]) -> Claim:
    def rate(best: Floats) -> float:
        return float(best[-1] - best[0]) / max(len(best) - 1, 1)

    early = Sample("gain until then", [rate(run.best[: _settled(run)]) for run in runs], _RATE)
    late = Sample("gain afterwards", [rate(run.best[_settled(run) - 1 :]) for run in runs], _RATE)
    slowing = exceeds(early, late)
    return Claim(
        "After that, gains are slow",
        "slow gains",
        [slowing, final_scores(runs, f"best score in generation {len(runs[0].best)}")],
        slowing.holds and 0 < late.median <= _SLOW_GAIN,
        test=f"{slowing.test}; the median gain afterwards is above 0 and at most {_SLOW_GAIN}",
        reason="Seeds whose first lap was slow are still catching up, or the best are already "
        "flat out.",
    )


def _drifting(high: Sequence[Breeding], low: Sequence[Breeding]) -> Claim:
    sliding = Sample("slip on low traction", [run.slip_deg for run in low], "degrees")
    gripping = Sample("slip on high traction", [run.slip_deg for run in high], "degrees")
    more = exceeds(sliding, gripping)
    return Claim(
        "Cars drift on low traction, and hold a line on high",
        "seen, but not measured",
        more,
        more.holds and sliding.median >= _DRIFT_DEG and gripping.median <= _GRIP_DEG,
        test=f"{more.test}; the medians are at least {_DRIFT_DEG}° and at most {_GRIP_DEG}°. "
        "Slip is the angle that a champion exceeds for a tenth of its lap",
        reason="Stiff tyres let go suddenly, so on low traction the champions keep below that "
        "speed, while a powerful car slides on high traction too.",
    )


def _scores_alike(high: Sequence[Breeding], low: Sequence[Breeding]) -> Claim:
    same = alike(
        final_scores(high, "score on high traction"),
        final_scores(low, "score on low traction"),
        _ALIKE,
    )
    return Claim(
        "Traction makes little difference to the score",
        "scores are alike",
        same,
        same.holds and all(scores.median >= LAP_SCORE for scores in same.samples),
        test=f"{same.test}, and the median seed laps on both",
        reason="A sliding tyre scrubs off speed, and a seed that never laps moves a mean far.",
    )


def _time_bonus(paid: Sequence[Breeding], unpaid: Sequence[Breeding]) -> Claim:
    without = Sample("lap without the bonus", [run.lap_s[-1] for run in unpaid], "s")
    with_it = Sample("lap with it", [run.lap_s[-1] for run in paid], "s")
    slower = exceeds(without, with_it)
    return Claim(
        "Without the time bonus, cars drive slowly",
        "seen, but not measured",
        slower,
        slower.holds and (1 + _SLOWER) * with_it.median <= without.median < np.inf,
        test=f"{slower.test}, and by {_SLOWER:.0%} or more in the median. A seed's lap is the "
        "median of its last generation's",
        reason="Nothing pays for slowness either, so descendants of a fast car can stay fast.",
    )


def _adapting(seeds: Seeds, condition: Condition) -> Claim:
    score, changed = recovery_score(seeds, condition), adapted(seeds, condition)
    recovering = Sample("generations to recover", [reaching(run.best, score) for run in changed])
    starting = Sample(
        "generations starting afresh",
        [reaching(run.best, score) for run in afresh(seeds, condition)],
    )
    return Claim(
        f"The network adapts quickly: to {condition.name}",
        "it adapts quickly when the game changes",
        [
            Sample(
                "cars that lap just after the change", [100 * run.lapped[0] for run in changed], "%"
            ),
            exceeds(starting, recovering),
        ],
        recovering.median <= min(_QUICKLY, starting.median),
        test=f"the median seed reaches {score:,.0f} within {_QUICKLY} generations of the change, "
        f"and no later than afresh. That score is {_RECOVERED:.0%} of the median final one, "
        "afresh or adapted, whichever is higher. A count of 1 means that a car "
        "already bred was good enough",
        reason="The population has converged on one way of driving, and a lap now needs another "
        "that the gates give little hint of. A seed that never lapped has nothing to adapt.",
    )

"""The article's claims and its author's hopes, judged over the seeds."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from lapcraft.studies.findings import Calibration, Claim, Evidence
from lapcraft.studies.imitation.experiments import LATENCIES_S, ImitationExperiments
from lapcraft.studies.imitation.measures import Driving, error
from lapcraft.studies.samples import Sample, alike, exceeds

Seeds = Sequence[ImitationExperiments]

SHORT_M = 4.0
"""Two car lengths, which just reaches the walls from the middle of the road."""
_ROAD_WIDE_M = 8.0
_DECENT = 90
"""The percentage of laps that are clean."""
_SNAKING = 1.1
_MODEST_LATENCY_S = 0.1
_LAP_SHARE = 0.1
_BETTER = (
    "more clean laps, or else no fewer and nearer the middle of the road, by a signed-rank test "
    "over the seeds"
)


class _Verdict(NamedTuple):
    evidence: list[Evidence]
    holds: bool


def judge(seeds: Seeds) -> list[Claim]:
    return [
        _trees_drive_best(seeds),
        _network_errs_least(seeds),
        _network_snakes(seeds),
        _linear_is_decent(seeds),
        _short_rays(seeds),
        _latency(seeds),
        _more_data(seeds),
        _pedals(seeds),
        _generated(seeds),
    ]


def model(seeds: Seeds, name: str) -> Driving:
    return Driving.of(name, (seed.models[name] for seed in seeds))


def _better(one: Driving, other: Driving) -> _Verdict:
    cleaner, nearer = exceeds(one.clean, other.clean), exceeds(other.off_line, one.off_line)
    holds = cleaner.holds or (one.clean.mean >= other.clean.mean and nearer.holds)
    return _Verdict([one.clean, other.clean, nearer], holds)


def _trees_drive_best(seeds: Seeds) -> Claim:
    verdicts = [_better(model(seeds, "trees"), model(seeds, n)) for n in ("network", "linear")]
    return Claim(
        "Trees drive best",
        "Boosted trees drove best of the three",
        [part for verdict in verdicts for part in verdict.evidence],
        all(verdict.holds for verdict in verdicts),
        test=f"beside each of the others: {_BETTER}",
        reason="A scripted teacher is so consistent that another model copies its line as well.",
    )


def _network_errs_least(seeds: Seeds) -> Claim:
    network, *others = (
        error(name, (seed.models[name] for seed in seeds))
        for name in ("network", "trees", "linear")
    )
    gaps = [exceeds(other, network) for other in others]
    return Claim(
        "The network has the lowest error",
        "It had the lowest error of the three",
        gaps,
        all(gap.holds for gap in gaps),
        test="; ".join(gap.test for gap in gaps),
        reason="Trees can learn each place on a small map, which the network does less well even "
        "when it is trained to convergence.",
    )


def _network_snakes(seeds: Seeds) -> Claim:
    network, trees = model(seeds, "network").turning, model(seeds, "trees").turning
    more = exceeds(network, trees)
    return Claim(
        "The network snakes",
        "It wove from side to side",
        more,
        more.holds and network.mean >= _SNAKING * trees.mean,
        test=f"{more.test}, and by {_SNAKING - 1:.0%} or more",
        reason="This teacher hardly snakes, and its log holds recoveries. These pupils also "
        "answer at once, and the article's answered over the web.",
    )


def _linear_is_decent(seeds: Seeds) -> Claim:
    linear = model(seeds, "linear")
    worse = _better(model(seeds, "trees"), linear)
    return Claim(
        "The linear model is decent, but worse",
        "It drove, less well than the trees",
        worse.evidence,
        linear.clean.mean >= _DECENT and worse.holds,
        test=f"{_DECENT}% of its laps are clean, and the trees have {_BETTER}",
        reason="A weighted sum of rays either follows a road of even width, or leaves it.",
    )


def _short_rays(seeds: Seeds) -> Claim:
    calibration = Calibration(
        f"{SHORT_M:g} m rays, which only just reach the walls",
        f"{_ROAD_WIDE_M:g} m rays, about the road's width",
        _rays_of(seeds, _ROAD_WIDE_M),
    )
    return replace(_rays_of(seeds, SHORT_M), calibrated=calibration)


def _rays_of(seeds: Seeds, ray_m: float) -> Claim:
    name, pupils = f"{ray_m:g} m rays", [seed.by_ray_m[ray_m] for seed in seeds]
    usual = [seed.models["trees"] for seed in seeds]
    errs = exceeds(error(name, pupils), error("long rays", usual))
    worse = _better(Driving.of("long rays", usual), Driving.of(name, pupils))
    return Claim(
        "Short rays leave the driver half blind",
        "Half blind; its rays are long enough always to hit",
        [errs, *worse.evidence],
        errs.holds and worse.holds,
        test=f"with long rays, the trees have a lower error, and {_BETTER}",
        reason="At a modest speed, the walls at its sides are enough to steer by.",
    )


def _latency(seeds: Seeds) -> Claim:
    by_latency = {
        s: Driving.of(f"{1000 * s:g} ms", (seed.by_latency_s[s] for seed in seeds))
        for s in LATENCIES_S
    }
    cleans = [driving.clean for driving in by_latency.values()]
    strays = exceeds(by_latency[_MODEST_LATENCY_S].turning, by_latency[0].turning)
    falls = all(one.mean >= other.mean for one, other in pairwise(cleans))
    return Claim(
        "Driving worsens with latency until it fails",
        "Worse with slower answers, until it failed",
        [*cleans, strays],
        falls and strays.holds and cleans[0].mean >= _DECENT and not cleans[-1].largest,
        test=f"clean laps start at {_DECENT}% or more, never rise, and end at none; {strays.test}",
        reason="The car is slow enough to steer on old answers.",
    )


def _more_data(seeds: Seeds) -> Claim:
    pupils = {f"{m:g} min": [seed.by_minutes[m] for seed in seeds] for m in seeds[0].by_minutes}
    gains = [exceeds(*pair) for pair in pairwise(error(*each) for each in pupils.items())]
    least, *_, most = (Driving.of(*each) for each in pupils.items())
    better = _better(most, least)
    return Claim(
        "More data helps",
        "A hope",
        [*gains, *better.evidence],
        all(gain.holds for gain in gains) and better.holds,
        test=f"each longer log gives a lower error; beside the shortest, the longest has {_BETTER}",
        reason="A few laps of a small map already show all that the teacher does.",
    )


def _pedals(seeds: Seeds) -> Claim:
    driving = Driving.of("with pedals", (seed.with_pedals for seed in seeds))
    teacher = Sample("lap, teacher", (seed.teacher_lap_s for seed in seeds), "s")
    near = alike(driving.lap, teacher, _LAP_SHARE)
    return Claim(
        "Throttle and brake can be predicted too",
        "A hope",
        [driving.clean, near],
        driving.clean.mean >= _DECENT and near.holds,
        test=f"{_DECENT}% of the laps are clean; {near.test}",
        reason="No sensor shows the speed that the teacher has chosen, so the pupil's may drift.",
    )


def _generated(seeds: Seeds) -> Claim:
    there = Driving.of("taught on that map", (seed.taught_there for seed in seeds)).clean
    unseen = Driving.of("taught on the drawn map", (s.unseen["trees"] for s in seeds)).clean
    plain = Driving.of("never nudged, at any width", (s.plain_unseen for s in seeds)).clean
    calibration = Calibration(
        "a log with nudges, and generated roads as wide as the drawn one",
        "a log with no nudges, and roads of the generator's own widths",
        _clean_on_generated([plain]),
    )
    return replace(_clean_on_generated([there, unseen]), calibrated=calibration)


def _clean_on_generated(cleans: Sequence[Sample]) -> Claim:
    return Claim(
        "The map can be generated",
        "A hope",
        cleans,
        min(clean.mean for clean in cleans) >= _DECENT,
        test=f"on a generated map, {_DECENT}% of the trees' laps are clean, whichever they learnt",
        reason="The article's inputs include the sideways speed, which follows the steering. Trees "
        "that copy it keep turning as they were, on a road unlike that of their log.",
    )

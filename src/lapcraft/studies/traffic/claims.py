"""The source's claims, and ours about a busy town, judged over the seeds."""

from collections.abc import Sequence

from lapcraft.model.tracks.track import Floats
from lapcraft.studies.findings import Claim
from lapcraft.studies.samples import Sample, exceeds
from lapcraft.studies.traffic.experiments import (
    CROWD,
    VALUES,
    VEHICLES,
    SoloRuns,
    TrafficExperiments,
)
from lapcraft.studies.traffic.measures import EARLY_M, PERCENTILE
from lapcraft.studies.traffic.streets import AWAY_LENGTHS

_OFF_PATH_M = 1.0
"""Half a vehicle's width, so that the path is under it."""
_CONTACT_SHARE, _SPEED_SHARE, _VISIBLE_SHARE = 0.1, 0.7, 0.2
_STUCK_S, _TRAPPED_S = 15.0, 60.0
_OURS = "Not in the source"

MEASURES = {
    "speed_mps": ("mean speed", "m/s"),
    "braking_m": ("distance from a barrier on braking", "m"),
    "early_swerve_m": ("swerve {:g} to {:g} m before an obstacle".format(*EARLY_M), "m"),
    "passing_gap_m": ("gap when passing", "m"),
    "steering_per_km": ("steering travel", "per km"),
}
"""The name and unit of each measure of a character."""


def judge(seeds: Sequence[TrafficExperiments]) -> list[Claim]:
    empty = [seed.empty for seed in seeds]
    return [
        _follow(empty),
        _avoid("static", [seed.fixed for seed in seeds], empty),
        _avoid("moving", [seed.moving for seed in seeds], empty),
        *(_character(name, seeds) for name in VALUES),
        _never_stuck(seeds),
        _avoid_each_other(seeds),
        _get_away("With a street shut, no vehicle is trapped", [s.shut_held_s for s in seeds]),
        _get_away(f"With {CROWD} vehicles, there is no gridlock", [s.crowd_held_s for s in seeds]),
    ]


def _follow(empty: Sequence[SoloRuns]) -> Claim:
    runs = [each.seeing for each in empty]
    off = Sample(
        f"distance from the path, {PERCENTILE}th percentile", (r.off_path_m for r in runs), "m"
    )
    laps = Sample("fewest laps", (run.fewest_laps for run in runs))
    contacts = Sample("contacts", (run.contacts_per_hour for run in runs), "an hour")
    return Claim(
        "Vehicles follow the path",
        "They steer from node to node, and loop",
        [off, laps, contacts],
        off.largest <= _OFF_PATH_M and laps.share_within(1) == 1 and not contacts.largest,
        test=f"in the empty town, with every seed: within {_OFF_PATH_M:g} m of the path for "
        f"{PERCENTILE}% of the time, a lap each, and no contact",
        reason="They aim at a place ahead, which cuts corners, and shy from the kerbs.",
    )


def _avoid(what: str, runs: Sequence[SoloRuns], empty: Sequence[SoloRuns]) -> Claim:
    on = Sample("contacts with avoidance", (r.seeing.contacts_per_hour for r in runs), "an hour")
    off = Sample("contacts without", (r.blind.contacts_per_hour for r in runs), "an hour")
    pairs = zip(runs, empty, strict=True)
    shares = (100 * run.seeing.speed_mps / bare.seeing.speed_mps for run, bare in pairs)
    speed = Sample("speed, as a share of that in the empty town", shares, "%")
    return Claim(
        f"Vehicles avoid {what} obstacles",
        "A ray's hit steers them away, and eases the throttle",
        [on, off, speed],
        on.mean < _CONTACT_SHARE * off.mean and speed.mean >= 100 * _SPEED_SHARE,
        test=f"alone among the {what} obstacles: under {_CONTACT_SHARE:.0%} of the contacts that "
        f"they have without avoidance, at {_SPEED_SHARE:.0%} or more of their usual speed",
        reason="A thing's motion takes a moment to judge, and a thin one can lie between the rays.",
    )


def _character(name: str, seeds: Sequence[TrafficExperiments]) -> Claim:
    value = VALUES[name]
    words, unit = MEASURES[value.measure]
    low, high = (
        Sample(
            f"{words} at {number:g}",
            (seed.varied[name][end][value.measure] for seed in seeds),
            unit,
        )
        for end, number in enumerate((value.low, value.high))
    )
    larger, smaller = (high, low) if value.raises else (low, high)
    differ = exceeds(larger, smaller)
    return Claim(
        f"Changing the {name} gives a visibly different character",
        "A few plain values give different behaviours",
        differ,
        differ.holds and larger.mean >= (1 + _VISIBLE_SHARE) * smaller.mean,
        test=f"{differ.test}, and by {_VISIBLE_SHARE:.0%} or more",
        reason="In these streets, other limits than this value decide.",
    )


def _never_stuck(seeds: Sequence[TrafficExperiments]) -> Claim:
    stuck = Sample(
        "longest that any vehicle is stuck", (s.seeing.stuck_s.max() for s in seeds), "s"
    )
    minutes = seeds[0].seeing.seconds / 60
    return Claim(
        f"Of {VEHICLES} vehicles in the town for {minutes:.3g} minutes, none is stuck for long",
        _OURS,
        stuck,
        stuck.largest <= _STUCK_S,
        test=f"with every seed, each vehicle gains its own length of new ground along its path in "
        f"every {_STUCK_S:g} s",
        reason="Where several meet at a junction, they edge forwards and back until one gets by.",
    )


def _get_away(claim: str, held_s: Sequence[Floats]) -> Claim:
    longest = Sample("longest that any vehicle is held", (town.max() for town in held_s), "s")
    return Claim(
        claim,
        _OURS,
        longest,
        longest.largest <= _TRAPPED_S,
        test=f"with every seed, each vehicle is {AWAY_LENGTHS:g} lengths from any place within "
        f"{_TRAPPED_S:g} s of being there",
        reason="Vehicles in a queue leave each other little room to back out or turn round.",
    )


def _avoid_each_other(seeds: Sequence[TrafficExperiments]) -> Claim:
    fewer = exceeds(
        Sample("contacts without avoidance", (seed.blind.contacts.sum() for seed in seeds)),
        Sample("contacts with it", (seed.seeing.contacts.sum() for seed in seeds)),
    )
    return Claim(
        "In that traffic, avoidance prevents contacts",
        _OURS,
        fewer,
        fewer.holds,
        test=fewer.test,
        reason="A corner can hide another vehicle until it is too late to give way.",
    )

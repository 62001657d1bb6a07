"""The paper's claims, judged from the experiments of every seed."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lapcraft.model.tracks.track import Floats
from lapcraft.studies.findings import Calibration, Claim
from lapcraft.studies.samples import Sample, exceeds
from lapcraft.studies.togelius import published
from lapcraft.studies.togelius.experiments import TRAINED
from lapcraft.studies.togelius.measures import Fitness

GOOD = min(published.GENERAL[:TRAINED])
"""The published general driver's fitness on its worst track."""

# Our readings of the paper's words.
_BADLY = 2 / 3
_RELIABLY = 0.9


def judge(fitness: Fitness) -> list[Claim]:
    return [
        _transfer(fitness),
        _general(fitness),
        _sensors_hinder(fitness),
        _with_either_step(_sensors_help, fitness),
        _with_either_step(_specialising, fitness),
    ]


def _with_either_step(claim: Callable[[Fitness], Claim], fitness: Fitness) -> Claim:
    natural = fitness._replace(
        further_free=fitness.natural_further, specialised=fitness.natural_specialised
    )
    calibration = Calibration(
        "sensors that mutate by only 6° or 2.5 cm, picked so that freeing them would help",
        "sensors that mutate as the weights do, by 36° or 15 cm",
        claim(natural),
    )
    return replace(claim(fitness), calibrated=calibration)


def laps(name: str, values: Floats) -> Sample:
    """Each seed's mean, from (seeds, ...)."""
    return Sample(name, values.reshape(len(values), -1).mean(axis=1), "laps", decimals=2)


def _at_home_and_away(champions: Floats) -> tuple[Sample, Sample]:
    """Arenas 7 and 8 are left out, since a poor score there says nothing about transfer."""
    table, own = champions[:, :TRAINED, :TRAINED], np.eye(TRAINED, dtype=bool)
    return laps("on their own arena", table[:, own]), laps("on the other five", table[:, ~own])


def _transfer(fitness: Fitness) -> Claim:
    home, away = _at_home_and_away(fitness.champions)
    their_home, their_away = _at_home_and_away(np.array([published.CHAMPIONS]))
    drop = exceeds(home, away)
    return Claim(
        "Champions transfer badly to other tracks",
        f"Those of tracks 1 to 6 average {their_home.mean:.2f} on their own, and "
        f"{their_away.mean:.2f} on the other five",
        drop,
        drop.holds and away.mean <= _BADLY * home.mean,
        test=f"{drop.test}; and they keep at most {_BADLY:.0%} of their fitness",
        reason="Our arenas may be more alike than the paper's, so that one way to drive suits all.",
    )


def _general(fitness: Fitness) -> Claim:
    six = fitness.incremental[:, :TRAINED]
    worst = laps("on its worst of the six", six.min(axis=1))
    evidence = [
        laps("on the six", six),
        worst,
        laps("on the unseen 7 and 8", fitness.incremental[:, TRAINED:]),
        laps("bred on all six at once, on its worst", fitness.at_once[:, :TRAINED].min(axis=1)),
    ]
    theirs = published.GENERAL
    return Claim(
        "Incremental evolution gives a driver that is good on all six tracks",
        f"{GOOD:.2f} to {max(theirs):.2f} on the six; "
        f"{theirs[6]:.2f} and {theirs[7]:.2f} on 7 and 8",
        evidence,
        worst.median >= GOOD,
        test=f"the median seed's driver scores at least {GOOD:.2f} on each of the six",
        reason="Fitness is a mean over the tracks, so a driver can neglect one for the rest.",
    )


def _sensors_hinder(fitness: Fitness) -> Claim:
    found = exceeds(
        laps("fixed sensors", fitness.scratch_fixed), laps("free sensors", fitness.scratch_free)
    )
    return Claim(
        "Free sensors hinder evolution from scratch",
        "They hinder evolution, and reach "
        f"{np.mean(published.FROM_SCRATCH_FREE):.2f} over the eight tracks",
        found,
        found.holds,
        test=found.test,
        reason="Nearly every run finds a way round our first six arenas, and free sensors can "
        "then suit one better than the fixed ones. The size of their mutations is our guess.",
    )


def _sensors_help(fitness: Fitness) -> Claim:
    free = laps("further with free sensors", fitness.further_free[:, :TRAINED])
    gain = exceeds(free, laps("before", fitness.incremental[:, :TRAINED]))
    control = exceeds(free, laps("as long with fixed sensors", fitness.further_fixed[:, :TRAINED]))
    return Claim(
        "Free sensors help a general driver",
        "They lead to higher final fitness, if they are freed after it is found",
        [gain, control],
        gain.holds and control.holds,
        test=f"{gain.test}; and likewise > {control.samples[1].name}",
        reason="More generations help with either kind of sensors, and a large change to a sensor "
        "upsets the network that relies on it. The size of their mutations is our guess.",
    )


def _specialising(fitness: Fitness) -> Claim:
    gains = fitness.specialised - fitness.further_free
    found = exceeds(laps("specialised", fitness.specialised), laps("general", fitness.further_free))
    better = Sample("runs that improved on it", 100 * (gains > 0).mean(axis=1), "%")
    reliable = (gains.mean(axis=1) > 0).mean() >= _RELIABLY and (gains.mean(axis=0) > 0).all()
    return Claim(
        "Specialising the general driver reliably helps",
        "It can reliably be developed into a specialist for each track",
        [found, better],
        bool(found.holds and reliable),
        test=f"{found.test}; and the mean gain is positive on every arena, and in at least "
        f"{_RELIABLY:.0%} of the seeds",
        reason="The general driver is already near the car's limit on some arenas, and one noisy "
        "trial for each genome cannot tell small gains from luck.",
    )

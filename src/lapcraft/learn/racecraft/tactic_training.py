"""Tunes the built-in tactics by racing: `python -m lapcraft.learn.racecraft.tactic_training`.

It starts from the present values, and races on generated circuits only. The opponents are a mix,
since tactics that meet only themselves come to rely on being let through. Gains on nearby rivals
are rewarded, and every contact costs, whoever is to blame.
"""

import json
import logging
import sys
from collections.abc import Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from lapcraft.io.files import write_text
from lapcraft.learn.optimisers.cma import Cma, CmaSettings
from lapcraft.learn.racecraft import practice_races as formats
from lapcraft.learn.racecraft.practice_races import PracticeResults, PracticeTrack, RaceFormat
from lapcraft.model.drivers.racecraft.tactic_values import (
    RANGES,
    TUNED_FILE,
    TUNED_KEYS,
    TacticValues,
)
from lapcraft.model.tracks.track import Floats
from lapcraft.sim.engine.threads import on_threads, thread_count

GENERATIONS, _CHAMPION_EVERY, _FINAL_ROUNDS = 200, 20, 40
_CAUTION = 0.8
"""Contacts are rare, so ranks alone would reward the daring and lucky."""
_SEARCH = CmaSettings(population=24, sigma=0.35, narrowing=0.003, paired=True, averaging=0.25)
_GENERATION = (
    *[formats.LADDER] * 4, *[formats.PACK] * 5, *[formats.HAZARDS] * 4,
    formats.CHAMPIONS, formats.WAYPOINTS, formats.RAYS,
)  # fmt: skip
_WORTH = {"pace": 1.0, "gains": 0.03, "contacts": -1.5, "weaving": -0.1}
_LOW, _HIGH = np.array([RANGES[key] for key in TUNED_KEYS]).T

_log = logging.getLogger("lapcraft")


def results_of(
    tracks: Sequence[PracticeTrack], candidates: Floats, champions: Floats, generation: int
) -> Floats:
    """(races of a generation, `PracticeResults`, candidates)."""
    random = np.random.default_rng(generation)

    def track_for(format_: RaceFormat) -> PracticeTrack:
        suited = [track for track in tracks if format_ in track.formats]
        return suited[random.integers(len(suited))]

    due = iter([(at, track_for(each), each) for at, each in enumerate(_GENERATION)])
    results = np.zeros((len(_GENERATION), len(PracticeResults._fields), len(candidates)))

    def work(_: int) -> None:
        for at, track, format_ in due:
            results[at] = track.race(format_, candidates, champions, (generation, at))

    on_threads(work, thread_count(None))
    return results


def tune_tactics(generations: int, tracks: int = 30, held_out_tracks: int = 15) -> Floats:
    """The champion that does best on other circuits. A gene is the logit of a value's share."""
    made = [PracticeTrack(number) for number in range(tracks + held_out_tracks)]
    practice, held_out = made[:tracks], made[tracks:]
    champions = np.array([[getattr(TacticValues(), key) for key in TUNED_KEYS]])
    shares = ((champions[0] - _LOW) / (_HIGH - _LOW)).clip(0.01, 0.99)

    def values_of(genes: Floats) -> Floats:
        return np.asarray(_LOW + (_HIGH - _LOW) / (1 + (1 / shares - 1) * np.exp(-genes)))

    worth = np.array([_WORTH[name] for name in PracticeResults._fields])
    search, lately = Cma(_SEARCH, len(TUNED_KEYS)), []
    with threadpool_limits(1, "blas"):
        for generation in range(1, generations + 1):
            candidates = values_of(search.ask(np.random.default_rng(generation)))
            results = results_of(practice, candidates, champions, generation).mean(axis=0)
            search.tell(worth @ results, caution=_CAUTION)
            lately.append(results.mean(axis=1))
            if generation % _CHAMPION_EVERY == 0:
                champions = np.vstack([champions, values_of(search.members[0])])
                means = np.mean(lately[-_CHAMPION_EVERY:], axis=0).round(3).tolist()
                _log.info("Generation %d: %s", generation, PracticeResults(*means))
    trials = range(generations + 1, generations + 1 + _FINAL_ROUNDS)
    finals = np.mean(
        [results_of(held_out, champions, champions, each) for each in trials], axis=(0, 1)
    )
    _log.info("The champions' scores: %s", (worth @ finals).round(4))
    return np.asarray(champions[np.argmax(worth @ finals)])


def main(generations: int = GENERATIONS) -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    values = tune_tactics(generations).round(3).tolist()
    write_text(TUNED_FILE, json.dumps(dict(zip(TUNED_KEYS, values, strict=True)), indent=1) + "\n")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

"""Sharing a generation's trials among a cluster's threads."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

LEAST_RUNS = 64
"""Genomes are not split into fewer runs on a track than this, or lanes would stand idle."""
_EVEN_ENOUGH = 4
"""With this many trials to a thread, one more on some threads matters little."""


class Share(NamedTuple):
    worker: str
    trials: list[int]
    genomes: slice


def share_out(
    holders: Sequence[Collection[str]], genomes: int, starts: int, threads: Sequence[str]
) -> list[Share]:
    """At most one share for each thread, in the order of their genomes.

    `holders` has, for each trial, the workers that have its track ready. `threads` has a worker
    for each thread. Whole trials are dealt out if there are enough, since making a track costs
    more than driving on it. Otherwise the threads form teams, each with some of the genomes.
    """
    trials, count = len(holders), len(threads)
    teams = 1 if trials >= _EVEN_ENOUGH * count else count // math.gcd(count, trials)
    most = max(1, min(genomes, genomes * starts // LEAST_RUNS))
    if teams > most:
        teams = min(most, max(1, count // trials))
    shares = []
    for team in range(teams):
        members = threads[team * count // teams : (team + 1) * count // teams]
        own = slice(team * genomes // teams, (team + 1) * genomes // teams)
        hands = zip(members, _deal(holders, members), strict=True)
        shares += [Share(worker, hand, own) for worker, hand in hands if hand]
    return shares


def _deal(holders: Sequence[Collection[str]], members: Sequence[str]) -> list[list[int]]:
    """Evenly, and as far as that allows, each trial to a worker that has its track."""
    hands: list[list[int]] = [[] for _ in members]
    by_worker: dict[str, list[list[int]]] = {}
    for worker, hand in zip(members, hands, strict=True):
        by_worker.setdefault(worker, []).append(hand)
    room = math.ceil(len(holders) / len(members))
    left: list[int] = []
    for trial in sorted(range(len(holders)), key=lambda trial: len(holders[trial])):
        theirs = (hand for worker in holders[trial] for hand in by_worker.get(worker, ()))
        best = min(theirs, key=len, default=None)
        (best if best is not None and len(best) < room else left).append(trial)
    for trial in left:
        min(hands, key=len).append(trial)
    return hands

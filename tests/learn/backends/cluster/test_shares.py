"""Sharing trials among threads."""

from collections import Counter
from itertools import product

from lapcraft.learn.backends.cluster.shares import LEAST_RUNS, share_out


def test_every_genome_drives_every_trial_once_and_in_order():
    for trials, genomes, count in product((1, 3, 4, 50), (1, 5, 33, 1000), (1, 2, 7, 64)):
        threads = [f"worker {thread // 2}" for thread in range(count)]
        shares = share_out([{threads[0]}] * trials, genomes, 4, threads)
        for trial in range(trials):
            driven = [at for s in shares if trial in s.trials for at in range(genomes)[s.genomes]]
            assert driven == list(range(genomes))
        assert Counter(share.worker for share in shares) <= Counter(threads)
        sizes = [len(range(genomes)[share.genomes]) for share in shares]
        assert min(sizes) >= min(genomes, LEAST_RUNS // 4)
        if genomes == 1000 and count < 64:
            most = max(size * len(s.trials) for size, s in zip(sizes, shares, strict=True))
            assert most <= 1.25 * trials * genomes / count


def test_a_track_goes_to_a_worker_that_has_it_unless_that_one_is_full():
    def hands(*holders):
        return {s.worker: sorted(s.trials) for s in share_out(holders, 8, 1, "ab")}

    assert hands("b", "ab", "b", "") == {"a": [1, 3], "b": [0, 2]}
    assert hands("a", "a", "a", "z") == {"a": [0, 1], "b": [2, 3]}

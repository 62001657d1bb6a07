"""Running a study's jobs: every condition with every seed, on all the cores."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from typing import Self, TypeAlias, TypeVar

from threadpoolctl import threadpool_limits

from lapcraft.io.errors import whole_number
from lapcraft.learn.backends.cluster.cluster import Cluster
from lapcraft.learn.backends.workers import Workers
from lapcraft.learn.training.search import InMemoryTraining
from lapcraft.sim.engine.threads import thread_count

ENOUGH_SEEDS = 10
MAX_SEEDS = 1000
_MAX_FIRST_SEED = 10**9

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)
Progress: TypeAlias = Callable[[float, str], object]
"""Given the share of the study that is done, and a few words on where it is."""


class Lab:
    """The seeds and workers that a study is given. With one worker, jobs run in this process."""

    def __init__(
        self,
        seeds: int = ENOUGH_SEEDS,
        *,
        first_seed: int = 1,
        workers: int | None = 1,
        tiny: bool = False,
    ) -> None:
        """`workers=None` is one for each core. `tiny` is for tests; see `size`."""
        first = whole_number("first seed", first_seed, 0, _MAX_FIRST_SEED)
        self.seeds = range(first, first + whole_number("seeds", seeds, 1, MAX_SEEDS))
        self.tiny = tiny
        self.progress: Progress = lambda share, words: None
        self.recipes: Sequence[str] = ()
        """These are compiled before the workers start, so that each worker need not do it."""
        self.cluster: Cluster | None = None
        """If there is one, it runs the jobs instead."""
        self._worker_count = thread_count(workers)
        self._workers: Workers | None = None
        self._share_done = 0.0

    def size(self, full: T, tiny: T) -> T:
        """A number of generations, cars or trials, and the one that a test of the study uses."""
        return tiny if self.tiny else full

    def run(
        self, conditions: Mapping[K, Callable[[int], T]], *, share: float = 1.0
    ) -> dict[K, list[T]]:
        """Call each condition with each seed. Its results come back in the order of the seeds.

        A condition is a module's function, or a `functools.partial` of one. It uses one thread,
        draws only on its seed, and returns what can be pickled. List the slowest first. A study
        that calls this more than once gives each call its rough `share` of the time.
        """
        jobs = [
            partial(_on_one_thread, condition, seed)
            for condition in conditions.values()
            for seed in self.seeds
        ]
        results: dict[int, T] = {}
        self.progress(self._share_done, f"0 of {len(jobs)} jobs")
        for index, result in self._each(jobs):
            results[index] = result
            done = self._share_done + share * len(results) / len(jobs)
            self.progress(min(done, 1.0), f"{len(results)} of {len(jobs)} jobs")
        self._share_done = min(self._share_done + share, 1.0)
        in_order = (results[index] for index in range(len(jobs)))
        return {name: [next(in_order) for _ in self.seeds] for name in conditions}

    def _each(self, jobs: Sequence[Callable[[], T]]) -> Iterator[tuple[int, T]]:
        if self.cluster:
            return self.cluster.each(jobs)
        if self._worker_count == 1:
            return enumerate(job() for job in jobs)
        if self._workers is None:
            for recipe in self.recipes:
                InMemoryTraining(recipe).step()
            self._workers = Workers(self._worker_count)
        return self._workers.each(jobs)

    def __enter__(self) -> Self:
        self._share_done = 0.0
        return self

    def __exit__(self, *_: object) -> None:
        if self._workers:
            self._workers.close()
            self._workers = None


def _on_one_thread(condition: Callable[[int], T], seed: int) -> T:
    """BLAS's rounding depends on its number of threads, and results must not."""
    with threadpool_limits(1, "blas"):
        return condition(seed)

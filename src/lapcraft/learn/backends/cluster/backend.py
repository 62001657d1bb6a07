"""Training on a cluster: genomes go out, and outcomes come back. The optimiser stays here."""

import itertools
import pickle
import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from lapcraft.learn.backends.cluster.cluster import Cluster, RemoteCall
from lapcraft.learn.backends.cluster.connect import connect
from lapcraft.learn.backends.cluster.shares import Share, share_out
from lapcraft.learn.backends.cluster.worker import (
    PackedResult,
    TrialRequest,
    forget,
    settings_parcel,
)
from lapcraft.learn.evolution.backend import HERE, Backend
from lapcraft.learn.evolution.trial import Trial, TrialResult
from lapcraft.learn.evolution.trial_runner import TrialRunner
from lapcraft.learn.evolution.variety import TrackKey
from lapcraft.model.tracks.track import Floats, Track
from lapcraft.sim.engine.group import Outcome


@contextmanager
def backend_at(
    address: str | None, threads: int | None, otherwise: Backend = HERE
) -> Iterator[Backend]:
    """The cluster at `address`, if one is given."""
    with connect(address, threads) as cluster:
        if cluster is None:
            yield otherwise
            return
        backend = ClusterBackend(cluster)
        try:
            yield backend
        finally:
            cluster.tell_all(partial(forget, backend.run))


class ClusterBackend(Backend):
    def __init__(self, cluster: Cluster) -> None:
        self.cluster, self.run = cluster, uuid.uuid4().hex
        self._numbers = itertools.count()
        self._track_numbers: WeakKeyDictionary[Track, int] = WeakKeyDictionary()
        self._runner: TrialRunner | None = None
        self._settings = 0
        self._parcels: dict[int, bytes] = {}
        """All that a worker needs for those trials."""
        self._delivered: defaultdict[str, set[int]] = defaultdict(set)
        self._holders: defaultdict[TrackKey, set[str]] = defaultdict(set)

    def expect(self, runner: TrialRunner) -> None:
        """With nothing to drive, each worker takes its parcels and loads or compiles the engine."""
        idle = [Share(worker, [], slice(0)) for worker in dict.fromkeys(self.cluster.threads())]
        self._pack(runner)
        self._answers(idle, [], np.zeros((0, runner.genes.size)))

    def hold(self, runner: TrialRunner, due: Sequence[Trial], genomes: Floats) -> list[TrialResult]:
        scoring = due[0].kind == "score"
        if len(due) == 1 and not scoring:  # A few cars on one track do not pay for the trip.
            return super().hold(runner, due, genomes)
        self._pack(runner)
        holders = [self._holders[trial.track] for trial in due]
        starts = runner.settings.starts if scoring else 1
        shares = share_out(holders, len(genomes), starts, self.cluster.threads())
        answers = self._answers(shares, due, genomes)
        parts: list[list[TrialResult]] = [[] for _ in due]
        for share, (worker, results) in zip(shares, answers, strict=True):
            for at, packed in zip(share.trials, results, strict=True):
                parts[at].append(packed.unpacked())
                holders[at].add(worker)
        return list(map(_joined, parts))

    def _answers(
        self, shares: Sequence[Share], due: Sequence[Trial], genomes: Floats
    ) -> list[tuple[str, list[PackedResult]]]:
        """A share that reaches a worker without its parcels goes again, with them all."""

        def call(share: Share, known: set[int]) -> RemoteCall:
            parcels = {at: self._parcels[at] for at in self._parcels.keys() - known}
            own = [due[at] for at in share.trials], genomes[share.genomes]
            return RemoteCall(TrialRequest(self.run, self._settings, parcels, *own), share.worker)

        first = [call(share, self._delivered[share.worker]) for share in shares]
        answers = {at: (worker, results) for at, worker, results in self.cluster.answers(first)}
        missed = [at for at, (_, results) in answers.items() if results is None]
        for at, worker, results in self.cluster.answers([call(shares[at], set()) for at in missed]):
            answers[missed[at]] = worker, results
        for worker, _ in answers.values():
            self._delivered[worker].update(self._parcels)
        return [answers[at] for at in range(len(shares))]

    def _pack(self, runner: TrialRunner) -> None:
        """Each stage of a schedule has its own trials. A track that it shares keeps its number."""
        if runner is self._runner:
            return
        numbers = [self._track_numbers.setdefault(t, next(self._numbers)) for t in runner.tracks]
        self._runner, self._settings = runner, next(self._numbers)
        self._parcels = dict(zip(numbers, map(pickle.dumps, runner.tracks), strict=True))
        self._parcels[self._settings] = settings_parcel(runner, numbers)
        self._holders.clear()


def _joined(parts: Sequence[TrialResult]) -> TrialResult:
    if len(parts) == 1:
        return parts[0]
    fields = zip(*(part.outcome for part in parts), strict=True)
    outcome, credit = Outcome(*map(np.concatenate, fields)), parts[0].credit
    if credit:
        saved_s = np.concatenate([part.credit.seconds_saved for part in parts if part.credit])
        credit = credit._replace(seconds_saved=saved_s)
    return TrialResult(outcome, sum(part.car_steps for part in parts), credit)

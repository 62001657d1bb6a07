"""A connection to a Dask scheduler: sending calls, and noticing when no answer can come.

Nothing is kept in Dask between calls. If a worker dies, the scheduler gives its call to another.
"""

import asyncio
import logging
import pickle
import platform
import time
import uuid
from collections.abc import Awaitable, Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, TypeVar

from lapcraft.learn.backends.cluster.fingerprint import check_alike, fingerprint
from lapcraft.learn.backends.cluster.remote_call import Reply, remote_call

PATIENCE_S = 60.0
"""How long a cluster may have no worker, or a scheduler be silent."""
_LOOK_EVERY_S = 1.0
_BATCHES_PER_THREAD = 8
"""Enough that the threads end nearly together."""

T = TypeVar("T")
_log = logging.getLogger("lapcraft")


class ClusterLost(ConnectionError):
    """The cluster can do no more work."""


class RemoteCall(NamedTuple):
    job: Callable[[], Any]
    worker: str | None = None
    """The address of the worker that suits it best. Any other may still be given it."""


@dataclass
class Meter:
    """Totals, without Dask's own messages."""

    calls: int = 0
    sent_bytes: int = 0
    received_bytes: int = 0
    worker_s: float = 0.0


class Cluster:
    def __init__(self, client: Any, address: str) -> None:
        self._client, self.address, self.meter = client, address, Meter()
        self._remote_call = remote_call()
        self._workers: dict[str, Any] = {}
        self._next_look = 0.0

    def check(self) -> None:
        """Refuse unlike workers now. One that joins later is refused when it is first used."""
        self.threads()
        versions = self._ask(self._client.get_versions)
        # `remote_call` is sent as bytecode, which another Python cannot even load.
        for address, found in ((None, versions["scheduler"]), *versions["workers"].items()):
            who = self._name(address) if address else f"The scheduler at {self.address}"
            check_alike(who, _python(found["host"]["python"]), _python(platform.python_version()))
        for address, found, _ in self._ask(partial(self._on_all, b"")):
            check_alike(self._name(address), found, fingerprint())
        count, threads = len(self._workers), len(self.threads())
        _log.info("Cluster at %s. Workers: %d; threads: %d.", self.address, count, threads)

    def threads(self) -> list[str]:
        """A worker's address for each of its threads. With no worker, it waits for one."""
        began, warned = time.monotonic(), False
        if began >= self._next_look:
            self._look()
        while not self._workers:
            if time.monotonic() - began > PATIENCE_S:
                raise ClusterLost(
                    f"The scheduler at {self.address} has had no worker for {PATIENCE_S:.0f} s. "
                    f"Start one with `dask worker {self.address}`"
                )
            if not warned:
                _log.warning("The scheduler at %s has no worker. Waiting for one.", self.address)
                warned = True
            time.sleep(_LOOK_EVERY_S / 4)
            self._look()
        return [at for at in sorted(self._workers) for _ in range(self._workers[at]["nthreads"])]

    def each(self, jobs: Sequence[Callable[[], T]]) -> Iterator[tuple[int, T]]:
        """Each job's index and result, as they finish. They start in order."""
        for index, _, result in self.answers([RemoteCall(job) for job in jobs]):
            yield index, result

    def in_batches(self, jobs: Sequence[Callable[[], T]]) -> Iterator[tuple[int, T]]:
        """As `each`, for short jobs. Neighbours go together, and what they share is sent once."""
        size = max(1, len(jobs) // (_BATCHES_PER_THREAD * len(self.threads())))
        batches = [partial(_in_turn, jobs[at : at + size]) for at in range(0, len(jobs), size)]
        for number, results in self.each(batches):
            yield from enumerate(results, number * size)

    def answers(self, calls: Sequence[RemoteCall]) -> Iterator[tuple[int, str, Any]]:
        """Each call's index, the address of the worker that made it, and its result."""
        payloads = [pickle.dumps(call.job, pickle.HIGHEST_PROTOCOL) for call in calls]
        self.meter.calls += len(calls)
        self.meter.sent_bytes += sum(map(len, payloads))
        finished: SimpleQueue[Future[Reply]] = SimpleQueue()
        indices = {}
        try:
            for index, (call, payload) in enumerate(zip(calls, payloads, strict=True)):
                future = self._start(partial(self._send, payload, call.worker, -index))
                indices[future] = index
                future.add_done_callback(finished.put)
            while indices:
                try:
                    future = finished.get(timeout=_LOOK_EVERY_S)
                except Empty:
                    self.threads()
                else:
                    yield indices.pop(future), *self._opened(self._result(future))
        finally:
            for future in indices:
                future.cancel()

    def tell_all(self, job: Callable[[], object]) -> None:
        """Have each worker do something brief, if the cluster is still there."""
        with suppress(ClusterLost):
            self._ask(partial(self._on_all, pickle.dumps(job)), _LOOK_EVERY_S)

    async def _send(self, payload: bytes, worker: str | None, priority: int) -> Any:
        where = {"workers": [worker], "allow_other_workers": True} if worker else {}
        key = f"lapcraft-{uuid.uuid4().hex}"
        task = self._client.submit(
            self._remote_call, fingerprint(), payload, key=key, priority=priority, **where
        )
        return await self._client.gather(task)

    async def _on_all(self, payload: bytes) -> list[Reply]:
        replies = await self._client.run(
            self._remote_call, fingerprint(), payload, on_error="ignore"
        )
        return list(replies.values())

    def _opened(self, reply: Reply) -> tuple[str, Any]:
        address, found, payload = reply
        if found != fingerprint():
            self._look()
            check_alike(self._name(address), found, fingerprint())
        result, failure, seconds = pickle.loads(payload)
        self.meter.received_bytes += len(payload)
        self.meter.worker_s += seconds
        if failure:
            failure.add_note(f"{self._name(address)} raised this.")
            raise failure
        return address, result

    def _name(self, address: str) -> str:
        name = self._workers.get(address, {}).get("name", address)
        return f"The worker at {address}" if name == address else f'Worker "{name}" ({address})'

    def _look(self) -> None:
        identity = self._ask(lambda: self._client.scheduler.identity(n_workers=-1))
        self._workers, self._next_look = identity["workers"], time.monotonic() + _LOOK_EVERY_S

    def _ask(self, question: Callable[[], Awaitable[T]], within_s: float | None = None) -> T:
        future = self._start(question)
        try:
            return self._result(future, within_s or PATIENCE_S)
        finally:
            future.cancel()

    def _start(self, work: Callable[[], Awaitable[T]]) -> Future[T]:
        """On the client's own thread, since its blocking calls would wait for ever for a worker."""

        async def awaited() -> T:
            return await work()

        if self._client.status != "running":
            raise self._lost()
        return asyncio.run_coroutine_threadsafe(awaited(), self._client.loop.asyncio_loop)

    def _result(self, future: Future[T], within_s: float | None = None) -> T:
        from distributed import KilledWorker

        try:
            return future.result(within_s)
        except KilledWorker as error:
            raise ClusterLost(
                f"Workers keep dying on one job, the last at {error.last_worker.address}, perhaps "
                "for want of memory. See their logs"
            ) from None
        except Exception as error:
            if isinstance(error, OSError | CancelledError) or self._client.status != "running":
                raise self._lost() from None
            raise

    def _lost(self) -> ClusterLost:
        return ClusterLost(f"Lost the scheduler at {self.address}. Start it again")


def _python(version: str) -> dict[str, str]:
    return {"Python": ".".join(version.split(".")[:2])}


def _in_turn(jobs: Sequence[Callable[[], T]]) -> list[T]:
    return [job() for job in jobs]

"""From the address that a user gives to a `Cluster`, and closing it again."""

import logging
import re
import reprlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from lapcraft.io.errors import InputError, whole_number
from lapcraft.io.extras import missing_extra
from lapcraft.io.interrupts import children_ignore_ctrl_c
from lapcraft.learn.backends.cluster.cluster import Cluster
from lapcraft.sim.engine.threads import thread_count

LOCAL = "local"
CONNECT_S = 5.0
_LOOPBACK = "127.0.0.1"
_ADDRESS = re.compile(r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[0-9a-fA-F:.]+\]):([0-9]{1,5})")
_DASK_LOGS = ("distributed", "tornado", "asyncio")


@contextmanager
def connect(address: str | None, threads: int | None = None) -> Iterator[Cluster | None]:
    """The cluster at `address`, if one is given. `local` starts one, of `threads` workers."""
    if address is None:
        yield None
        return
    match = _ADDRESS.fullmatch(address) if isinstance(address, str) else None
    if address != LOCAL and not (match and 0 < int(match[1]) < 2**16):
        raise InputError(
            f"--cluster: got {reprlib.repr(address)}; expected a Dask scheduler's address, such "
            f'as tcp://10.0.0.5:8786, or "{LOCAL}".'
        )
    count = thread_count(None if threads is None else whole_number("threads", threads, 1))
    try:
        import distributed
    except ImportError as error:
        raise missing_extra("cluster", "--cluster", error) from None
    with ExitStack() as stack:
        stack.enter_context(_dask_silenced())
        if address == LOCAL:
            address = stack.enter_context(_start_local(distributed, count))
        try:
            client = distributed.Client(address, timeout=CONNECT_S, set_as_default=False)
        except (OSError, RuntimeError, TypeError) as error:
            # Without certificates, Dask meets a tls:// address with one of the last two.
            why = "" if isinstance(error, OSError) else f" ({error})"
            raise InputError(
                f"No Dask scheduler answers at {address}{why}. Start one with `dask scheduler`, "
                f"or pass --cluster {LOCAL}.",
                code="unreachable",
            ) from None
        stack.callback(_close, client)
        cluster = Cluster(client, address)
        cluster.check()
        yield cluster


@contextmanager
def _start_local(distributed: Any, workers: int) -> Iterator[str]:
    # Dask serves HTTP even with no dashboard, and on every interface unless it is told otherwise.
    unseen = {"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"}
    with children_ignore_ctrl_c():  # The thread that starts the workers is made here.
        cluster = distributed.LocalCluster(
            n_workers=0,
            threads_per_worker=1,
            host=_LOOPBACK,
            scheduler_kwargs=unseen,
            silence_logs=logging.CRITICAL,
            memory_limit=0,
        )
    with cluster:
        cluster.new_spec["options"].update(unseen)
        cluster.scale(workers)
        cluster.wait_for_workers(workers)
        yield cluster.scheduler_address


def _close(client: Any) -> None:
    with suppress(OSError):  # The scheduler may be gone.
        client.close(timeout=CONNECT_S)


@contextmanager
def _dask_silenced() -> Iterator[None]:
    """It logs tracebacks for faults that it then recovers from, or that we report."""
    levels = {log: log.level for log in map(logging.getLogger, _DASK_LOGS)}
    for log in levels:
        log.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        for log, level in levels.items():
            log.setLevel(level)

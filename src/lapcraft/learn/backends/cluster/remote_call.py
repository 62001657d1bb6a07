"""What a worker is asked to do. A call travels as bytes, which only a like worker opens."""

import pickle
import time
from collections.abc import Callable
from functools import cache
from typing import Any

from lapcraft.learn.backends.cluster.fingerprint import Fingerprint

Reply = tuple[str, Fingerprint, bytes]
"""The worker's address, its fingerprint, and what `perform` gave if it was called."""


def remote_call() -> Callable[..., Reply]:
    """The function that Dask runs.

    An inner function is pickled whole and not by name. So the scheduler needs no Lapcraft, and
    a worker with any other version, or with none, can still say so.
    """

    def lapcraft(expected: Any, call: bytes, dask_worker: Any = None) -> Any:
        from importlib import import_module, metadata

        address = (dask_worker or import_module("distributed").get_worker()).address
        try:
            found = import_module("lapcraft.learn.backends.cluster.fingerprint").fingerprint()
        except ImportError:
            installed = next(iter(metadata.distributions(name="lapcraft")), None)
            found = {"Lapcraft": installed.version} if installed else {}
        if found != expected or not call:
            return address, found, b""
        own = import_module("lapcraft.learn.backends.cluster.remote_call")
        return address, found, own.perform(call)

    return lapcraft


def perform(call: bytes) -> bytes:
    """Pickled: the call's result, the exception that it raised instead, and its seconds."""
    began, result, failure = time.perf_counter(), None, None
    try:
        _use_one_blas_thread()
        result = pickle.loads(call)()
    except Exception as error:  # Raised again by the caller, which tells it from a lost cluster.
        failure = error
    return pickle.dumps((result, failure, time.perf_counter() - began), pickle.HIGHEST_PROTOCOL)


@cache
def _use_one_blas_thread() -> None:
    """For good: the limit is the whole process's, so one job's end would lift it under another."""
    import scipy.linalg  # noqa: F401  (It has a BLAS of its own.)
    from threadpoolctl import threadpool_limits

    threadpool_limits(1, "blas")

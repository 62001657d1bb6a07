"""The GPU: finding it, compiling kernels for it, and driving batches on it."""

import ctypes
import linecache
import logging
import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator
from importlib import import_module
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numba
import numpy as np
from numpy.typing import NDArray

from lapcraft.compiler.lanes import LANES
from lapcraft.compiler.printers.cuda import KERNEL, KernelSource
from lapcraft.compiler.translate.flat import Arrays
from lapcraft.io.errors import InputError
from lapcraft.io.extras import missing_extra
from lapcraft.learn.backends.gpu.kernel import (
    MOST_REGISTERS,
    WARP,
    kernel_key,
    kernel_source,
    parameters_size,
    sampled_rows,
)
from lapcraft.learn.evolution.prepared_track import RunQueue
from lapcraft.model.tracks.track import Track
from lapcraft.sim.engine.group import Group, Outcome
from lapcraft.sim.engine.parameters import Values
from lapcraft.sim.engine.state import Runs
from lapcraft.sim.program import layout

THREADS_PER_BLOCK = 2 * WARP
"""Few, so that a small batch is still spread over many multiprocessors."""
MOST_PARAMETERS = 2**28
"""Of all the cars in one launch: about a gigabyte, and well within an int32."""
_MOST_LAUNCHES = 8
"""So many run side by side, since one track's runs seldom fill a GPU."""
_LIBRARY = "numba_cuda_mlir.cuda"

_log = logging.getLogger("lapcraft")


def find_cuda() -> Any:
    """The `cuda` module, with a GPU behind it; or Numba's simulator, if that is turned on."""
    if numba.config.ENABLE_CUDASIM:
        _log.warning("NUMBA_ENABLE_CUDASIM is set, so the GPU is simulated, very slowly.")
        from numba import cuda as simulator

        return simulator
    try:
        cuda = import_module(_LIBRARY)
    except ImportError as error:
        raise missing_extra("cuda", "--device cuda", error) from error
    try:
        cuda.current_context()
    except Exception as error:  # The driver, its loader and the bindings each have their own.
        reason = " ".join(str(error).split()).rstrip(":. ")
        raise InputError(
            f"--device cuda found no NVIDIA GPU that it can use ({reason}).\n"
            "Check that nvidia-smi lists one, or leave --device out to train on the CPU."
        ) from error
    return cuda


def _float_pointer(array: Any) -> Any:
    return ctypes.cast(ctypes.pointer(array), ctypes.POINTER(ctypes.c_float))


def _int_pointer(array: Any) -> Any:
    return ctypes.cast(ctypes.pointer(array), ctypes.POINTER(ctypes.c_int32))


def simulated_pointer(array: Any) -> Any:
    return array


def defined(source: KernelSource, cuda: Any) -> Callable[..., None]:
    """The kernel's function. Its source holds only the engine's names, and numbers."""
    name = f"<lapcraft kernel {hash(source.text):x}>"
    linecache.cache[name] = len(source.text), None, source.text.splitlines(True), name
    # A first warning would add its registry while the simulator's other threads read these.
    space: dict[str, Any] = {"cuda": cuda, "__name__": __name__, "__warningregistry__": {}}
    real = cuda.__name__ == _LIBRARY
    for kind, pointer in (("float", _float_pointer), ("int", _int_pointer)):
        space[f"{kind}_pointer"] = cuda.jit(device=True)(pointer) if real else simulated_pointer
    exec(compile(source.text, name, "exec"), space)
    kernel: Callable[..., None] = space[KERNEL]
    return kernel


class _Kernel(NamedTuple):
    compiled: Any
    arguments: list[str]


class _Launch(NamedTuple):
    kernel: _Kernel
    arrays: dict[str, Any]
    runs: Runs


class Device:
    def __init__(self, cuda: Any) -> None:
        self._cuda = cuda
        self._options = {"max_registers": MOST_REGISTERS} if cuda.__name__ == _LIBRARY else {}
        self._kernels: dict[Hashable, _Kernel] = {}
        self._courses: WeakKeyDictionary[Track, tuple[object, dict[str, Any]]] = WeakKeyDictionary()
        self._streams = [cuda.stream() for _ in range(_MOST_LAUNCHES)]

    def roll_out(self, batches: Iterable[RunQueue]) -> list[Outcome]:
        """What `Group.roll_out` gives for each batch, but for rounding."""
        jobs: list[tuple[Group, Runs]] = []
        waiting: list[_Launch] = []
        for group, entries, values in batches:
            jobs.append((group, runs := group.make_runs(entries, values)))
            for part in _parts(runs):
                waiting.append(self._prepare(group, part))
                if len(waiting) == _MOST_LAUNCHES:
                    self._run(waiting)
        self._run(waiting)
        return [group.outcome(runs) for group, runs in jobs]

    def sampled_runs(
        self, group: Group, entries: NDArray[Any], values: Values, steps: int
    ) -> tuple[Outcome, NDArray[np.float32]]:
        """What the engine's `sampled_runs` gives, but for rounding."""
        runs, count = group.make_runs(entries, values), -(-group.setup.limits.steps // steps)
        parts = []
        for part in _parts(runs, count * sampled_rows(group)):
            launch = self._prepare(group, part, steps, count)
            self._run([launch])
            samples = launch.arrays["samples"].copy_to_host()
            parts.append(samples.reshape(-1, count, sampled_rows(group), LANES))
        taken = -(-int(runs.results["steps"].max()) // steps)
        return group.outcome(runs), np.concatenate([each[:, :taken] for each in parts])

    def _kernel(self, group: Group) -> _Kernel:
        if (key := kernel_key(group)) not in self._kernels:
            source = kernel_source(group)
            compiled = self._cuda.jit(defined(source, self._cuda), **self._options)
            self._kernels[key] = _Kernel(compiled, [array.name for array in source.arguments])
        return self._kernels[key]

    def _sent(self, arrays: Arrays) -> dict[str, Any]:
        return {name: self._cuda.to_device(array) for name, array in arrays.items()}

    def _course(self, group: Group) -> dict[str, Any]:
        """It stays on the device for as long as its track is kept."""
        course, sent = self._courses.get(group.track, (None, {}))
        if course is not group.course:
            sent = self._sent(layout.packed_course(group.course))
            self._courses[group.track] = group.course, sent
        return sent

    def _prepare(self, group: Group, runs: Runs, steps: int = 0, samples: int = 0) -> _Launch:
        """It is to take so many samples, these steps apart."""
        kernel = self._kernel(group)
        arrays = self._course(group) | self._sent(layout.packed_runs(runs, group.setup.limits))
        tables = layout.packed_tables(group.setup)
        tables["sampling"] = np.array([steps, samples], np.int32)
        arrays |= self._sent({key: tables[key] for key in tables if key in kernel.arguments})
        count = len(runs.entries)
        sizes = {
            "parameters": parameters_size(group, count),
            "samples": max(1, -(-count // LANES) * LANES * samples * sampled_rows(group)),
        }
        arrays |= {key: self._cuda.device_array(size, np.float32) for key, size in sizes.items()}
        return _Launch(kernel, arrays, runs)

    def _run(self, launches: list[_Launch]) -> None:
        """Run these to their ends, and empty the list."""
        self._cuda.synchronize()  # What they read was sent on another stream.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*Grid size.*")  # A small batch is no mistake.
            for (kernel, arrays, runs), stream in zip(launches, self._streams, strict=False):
                threads = min(THREADS_PER_BLOCK, len(runs.entries))
                blocks = -(-len(runs.entries) // threads)
                arguments = [arrays[name] for name in kernel.arguments]
                kernel.compiled[blocks, threads, stream](*arguments)
        self._cuda.synchronize()
        for launch in launches:
            results = {name: launch.arrays[name].copy_to_host() for name in layout.RESULT_ARRAYS}
            layout.unpack_results(results, launch.runs)
        launches.clear()


def _parts(runs: Runs, samples: int = 0) -> Iterator[Runs]:
    """Views of whole warps, each small enough for one launch. A run has so many sampled numbers."""
    most = WARP * max(1, MOST_PARAMETERS // (WARP * (runs.values.shape[1] + samples)))
    for first in range(0, len(runs.entries), most):
        part = slice(first, first + most)
        yield runs._replace(
            entries=runs.entries[part], results=runs.results[part], laps_s=runs.laps_s[part]
        )

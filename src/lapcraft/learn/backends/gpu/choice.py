"""What `--device` chooses. Nothing else of this package is imported unless it is the GPU."""

from lapcraft.io.errors import InputError
from lapcraft.learn.evolution.backend import HERE, Backend


def backend_on(device: str, cluster: str | None) -> Backend:
    if device not in ("cpu", "cuda"):
        raise InputError(f'"{device}" is not a device. Give cpu, or cuda for an NVIDIA GPU.')
    if device == "cpu":
        return HERE
    if cluster is not None:
        raise InputError("--device cuda does not cover a cluster. Give it or --cluster, not both.")
    from lapcraft.learn.backends.gpu.backend import CudaBackend

    return CudaBackend()

"""The versions of the packages that a run's bytes depend on."""

from contextlib import suppress
from functools import cache

_PACKAGES = ("Lapcraft", "NumPy", "Numba", "SciPy", "Shapely")


@cache
def versions() -> dict[str, str]:
    """Lapcraft's own is left out if it is run from its sources, with no install."""
    from importlib import metadata

    found = {}
    for name in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found

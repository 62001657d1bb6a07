"""What a worker must have in common with this process, if its results are to be the same."""

import hashlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from lapcraft.io.errors import InputError
from lapcraft.io.versions import versions

Fingerprint = Mapping[str, str]

_SOURCES = (".py", ".toml")


@cache
def fingerprint() -> Fingerprint:
    """Two checkouts can share a version, so the sources count too, compiled or not."""
    root, digest = Path(__file__).parents[3], hashlib.sha256()
    for path in sorted(root.rglob("*"), key=Path.as_posix):
        if path.suffix in _SOURCES:
            digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return versions() | {"Lapcraft sources": digest.hexdigest()[:12]}


def check_alike(who: str, theirs: Fingerprint, ours: Fingerprint) -> None:
    for name, own in ours.items():
        if theirs.get(name) != own:
            found = f"{name} {theirs[name]}" if name in theirs else f"no usable {name}"
            raise InputError(
                f"{who} has {found}, and this machine has {own}. "
                "Install the same there and restart it, or stop it.",
                code="other_version",
            )

"""What a service and its client agree on: where the key is, and what counts as this machine."""

import ipaddress
import os

from lapcraft.io.errors import InputError

KEY_VARIABLE = "LAPCRAFT_API_KEY"


def read_key() -> str | None:
    """From the environment, since other users can read a command line. No message quotes it."""
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{KEY_VARIABLE} cannot go in a header. Use printable ASCII only.")
    return key or None


def is_loopback(host: str) -> bool:
    """By its spelling alone: any other name may be pointed elsewhere."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"

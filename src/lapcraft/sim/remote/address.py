"""A service's URL: which protocol it speaks, and how to name it without giving a secret away."""

import re
from typing import NamedTuple, TypeGuard
from urllib.parse import parse_qsl, urlsplit

from lapcraft.io.errors import InputError
from lapcraft.sim.remote.access import KEY_VARIABLE, is_loopback, read_key

_URL = re.compile(r"\s*(?:[a-z][a-z0-9+.-]+://|(?:localhost|[0-9.]{7,15}):[0-9]+(?:/|$))", re.I)
_AZURE_ROUTE = re.compile(r"(?:/workspaces/[^/]+/services/[^/]+)?/execute$", re.I)
_PLAIN_ROUTE = re.compile(r"/(?:predict|driver|docs|health)$")
_EVERY_INTERFACE = ("0.0.0.0", "::")
_EXAMPLE = "such as http://127.0.0.1:8000"


def is_url(source: object) -> TypeGuard[str]:
    """Whether a driver's name was meant as one. A file of such a name is `./name`."""
    return isinstance(source, str) and _URL.match(source) is not None


class Address(NamedTuple):
    label: str
    """The URL without its query, which may hold a secret."""
    root: str
    """Where a Lapcraft service would have its routes."""
    url: str
    """Where to post, without the query."""
    query: str
    azure: bool
    local: bool
    trusted: bool = True
    """Whether whoever started this program chose it. No other address is sent the key."""

    @property
    def key(self) -> str | None:
        return read_key() if self.trusted else None

    @property
    def swagger(self) -> bool:
        return ("format", "swagger") in parse_qsl(self.query.lower())


def parse_address(url: str) -> Address:
    """No message quotes the URL, since a faulty one may have a secret anywhere."""
    url = url.strip()
    if not url.lower().startswith(("http://", "https://")):
        raise InputError(f"A service's URL starts with http:// or https://, {_EXAMPLE}.")
    try:
        parts = urlsplit(url)
        host = parts.hostname if parts.port != 0 and url.isprintable() else None
    except ValueError:
        host = None
    if not host:
        raise InputError(f"A service's URL needs a host, and a port from 1 to 65535, {_EXAMPLE}.")
    if "@" in parts.netloc:
        raise InputError(f"Leave the user and password out of the URL. Set {KEY_VARIABLE}.")
    origin, path = f"{parts.scheme}://{parts.netloc}", parts.path.rstrip("/")
    azure = _AZURE_ROUTE.search(path) is not None
    root = origin + (_AZURE_ROUTE if azure else _PLAIN_ROUTE).sub("", path)
    local = is_loopback(host) or host.endswith(".localhost") or host in _EVERY_INTERFACE
    post_to = origin + path if azure else f"{root}/predict"
    return Address(origin + path, root, post_to, parts.query, azure, local)

"""Where the service listens, and the key that it needs to listen beyond this machine."""

import errno
import os
import socket

from lapcraft.io.errors import InputError, whole_number
from lapcraft.sim.remote.access import KEY_VARIABLE, is_loopback


def listen(host: str, port: int, key: str | None) -> socket.socket:
    port = whole_number("--port", port, 0, 65535)
    host = host.removeprefix("[").removesuffix("]")
    if not key and not is_loopback(host):
        raise InputError(
            f'--host "{host}" could be reached from other machines, so it needs a key. '
            f"Set {KEY_VARIABLE}, or leave --host out."
        )
    # asyncio turns Nagle's algorithm off only for a socket that names its protocol. With it on,
    # each reply's body waits about 40 ms for its head to be acknowledged.
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        if os.name == "posix":  # On Windows this would share a port that is taken.
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(("127.0.0.1" if host.lower() == "localhost" else host, port))
        listener.listen(socket.SOMAXCONN)
    except (OSError, TypeError) as error:  # The second is for a name that cannot be encoded.
        listener.close()
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            problem = f"Port {port} is taken. Choose another --port, or 0 for any free one."
        else:
            reason = getattr(error, "strerror", None) or error
            problem = f'Cannot listen on "{host}", port {port}: {reason}. Check --host and --port.'
        raise InputError(problem) from None
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"

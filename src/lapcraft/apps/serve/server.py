"""Runs an application on uvicorn, for the service and the studio alike."""

import asyncio
import errno
import socket
import sys
from operator import attrgetter

import uvicorn
from starlette.types import ASGIApp

from lapcraft.apps.serve import limits
from lapcraft.apps.serve.connection import TimedConnection
from lapcraft.apps.serve.refusals import Refusal
from lapcraft.io.interrupts import diverted_interrupts

_USUAL_SILENT = 32
"""It is normal for this many connections to have sent no request yet."""
_BUSY = Refusal("TooManyRequests", "Too many requests are still arriving. Try again.", 503)
_SINCE = attrgetter("waiting_since")


def make_server(
    app: ASGIApp, *, message_bytes: int = 0, body_wait_s: float | None = None
) -> uvicorn.Server:
    """`run([listener])` serves until Ctrl-C or the like, or until `should_exit` is set.

    With `message_bytes`, it takes WebSockets whose messages are no longer than that.
    """
    config = uvicorn.Config(
        app,
        access_log=False,
        log_config=None,
        log_level="error",
        lifespan="off",
        ws="websockets-sansio" if message_bytes else "none",
        ws_max_size=message_bytes,
        ws_per_message_deflate=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=limits.IDLE_S,
    )
    return _Server(config, body_wait_s)


class _Server(uvicorn.Server):
    """It accepts connections itself, since asyncio takes them until no file can be opened."""

    def __init__(self, config: uvicorn.Config, body_wait_s: float | None) -> None:
        super().__init__(config)
        self._body_wait_s = body_wait_s
        self._accepting: list[asyncio.Task[None]] = []

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        with diverted_interrupts(lambda *_: setattr(self, "should_exit", True)):
            super().run(sockets)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup([])
        self._accepting = [asyncio.create_task(self._accept(each)) for each in sockets or []]

    async def on_tick(self, counter: int) -> bool:
        for connection in self._timed():
            connection.check(self._body_wait_s or limits.REQUEST_WAIT_S)
        sending = sorted((each for each in self._timed() if each.awaited() == "body"), key=_SINCE)
        for connection in sending[: -limits.UNFINISHED_REQUESTS]:
            connection.hang_up(_BUSY)
        return await super().on_tick(counter)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """An answer takes no time, so a request that is unfinished is waiting for its client."""
        for task in self._accepting:
            task.cancel()
        await asyncio.wait(self._accepting)
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await super().shutdown(sockets)

    async def _accept(self, listener: socket.socket) -> None:
        loop, state, most = asyncio.get_running_loop(), self.server_state, _most_connections()
        listener.setblocking(False)
        while True:
            try:
                client, _ = await loop.sock_accept(listener)
                if len(state.connections) >= most:
                    self._make_room()
                await loop.connect_accepted_socket(
                    lambda: TimedConnection(self.config, state), client
                )
            except OSError as error:
                if error.errno in (errno.EMFILE, errno.ENFILE):
                    self._make_room()
                await asyncio.sleep(0.01)

    def _make_room(self) -> None:
        """Close the longest waiting connection; a silent one, if there are unusually many."""
        timed = self._timed()
        silent = [each for each in timed if each.cycle is None]
        if candidates := silent if len(silent) > _USUAL_SILENT else timed:
            min(candidates, key=_SINCE).hang_up(_BUSY)

    def _timed(self) -> list[TimedConnection]:
        """All but WebSockets, which are pinged."""
        return [each for each in self.server_state.connections if isinstance(each, TimedConnection)]


def _most_connections() -> int:
    """A quarter of the files that may be open is left for other work."""
    if sys.platform == "win32":
        return limits.CONNECTIONS
    import resource

    files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return min(limits.CONNECTIONS, files * 3 // 4) if files > 0 else limits.CONNECTIONS

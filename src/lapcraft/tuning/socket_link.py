"""A link to a game that connects to a WebSocket, which listens on loopback and needs a key."""

import hmac
import logging
import queue
import secrets
import threading
from contextlib import suppress
from http import HTTPStatus
from urllib.parse import parse_qs, quote, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response
from websockets.sync.server import ServerConnection, serve

from lapcraft.io.errors import InputError
from lapcraft.tuning.link import MAX_MESSAGE_BYTES, GameError, GameLink

_WAITING_S = 900.0

_log = logging.getLogger("lapcraft")
_quiet = logging.getLogger("lapcraft_socket")
_quiet.addHandler(logging.NullHandler())
_quiet.propagate = False


class SocketLink(GameLink):
    """It serves the first game that has the key, and no other."""

    def __init__(self, port: int, key: str | None) -> None:
        super().__init__()
        self._key, self._done = key or secrets.token_urlsafe(12), threading.Event()
        self._arrivals, self._taken = queue.SimpleQueue[ServerConnection](), threading.Lock()
        try:
            self._server = serve(
                self._hold,
                "127.0.0.1",
                port,
                process_request=self._check_key,
                compression=None,
                ping_interval=None,  # A game may be paused in a debugger, or be busy with a level.
                close_timeout=1,
                max_size=MAX_MESSAGE_BYTES,
                logger=_quiet,
            )
        except OSError as error:
            raise InputError(
                f"--port {port} cannot be used ({error.strerror}). Choose another.", code="in_use"
            ) from None
        port = self._server.socket.getsockname()[1]
        self.url = f"ws://127.0.0.1:{port}/?key={quote(self._key, safe='')}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def _check_key(self, connection: ServerConnection, request: Request) -> Response | None:
        given = parse_qs(urlsplit(request.path).query).get("key", [""])[0]
        if not hmac.compare_digest(given.encode(), self._key.encode()):
            _log.warning("A game was refused, since its key is not the one in the address above.")
            return connection.respond(HTTPStatus.FORBIDDEN, "The key is wrong.\n")
        return None

    def _hold(self, connection: ServerConnection) -> None:
        if self._taken.acquire(blocking=False):
            self._arrivals.put(connection)
            self._done.wait()

    def begin(self) -> None:
        _log.warning("Waiting for the game at %s", self.url)
        try:
            self._connection = self._arrivals.get(timeout=_WAITING_S)
        except queue.Empty:
            raise GameError(
                f"No game connected in {_WAITING_S / 60:g} minutes. Start it while this waits."
            ) from None
        super().begin()

    def _send(self, text: str) -> None:
        with suppress(ConnectionClosed):  # The read that follows says so.
            self._connection.send(text)

    def _receive(self, patience_s: float) -> str | bytes:
        try:
            return self._connection.recv(patience_s)
        except TimeoutError:
            raise GameError(
                f"The game sent no state for {patience_s:g} s. It must send one when it connects, "
                "and one after each message that it gets."
            ) from None
        except ConnectionClosed:
            raise GameError("The game closed the link. Keep it running until this ends.") from None

    def close(self) -> None:
        self._done.set()
        self._server.shutdown()

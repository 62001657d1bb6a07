"""One HTTP connection, and how long it waits for its client."""

import json
import math
import time
from http import HTTPStatus
from typing import Literal

import h11
from uvicorn import Config
from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.server import ServerState

from lapcraft.apps.serve import limits
from lapcraft.apps.serve.refusals import Refusal

Awaited = Literal["request", "body", "next request", "reading"]


class TimedConnection(H11Protocol):
    """uvicorn times only the silence after an answer, and one byte stops that clock for good."""

    def __init__(self, config: Config, server_state: ServerState) -> None:
        super().__init__(config, server_state, app_state={})
        self.waiting_since = time.monotonic()
        self._wait: tuple[Awaited | None, object, int] = "request", None, 0

    def check(self, body_wait_s: float) -> None:
        """Called several times a second. Hangs up if one wait has lasted too long."""
        unsent, now = self.transport.get_write_buffer_size(), time.monotonic()
        awaited = "reading" if unsent else self.awaited()
        if (awaited, self.cycle, unsent) != self._wait:
            self._wait = awaited, self.cycle, unsent
            self.waiting_since = now if awaited else math.inf
        waits_s = {"request": limits.REQUEST_WAIT_S, "body": body_wait_s}
        if now - self.waiting_since > waits_s.get(awaited or "", limits.IDLE_S):
            late = f"The body did not arrive within {body_wait_s:g} s. Check its Content-Length."
            self.hang_up(Refusal("BodyTooSlow", late, 408))

    def hang_up(self, reason: Refusal) -> None:
        """A client that is still sending a body is told why."""
        if self.awaited() == "body" and not self.transport.is_closing():
            body, status = json.dumps(reason.document()), HTTPStatus(reason.status)
            self.cycle.disconnected = True
            self.transport.write(
                f"HTTP/1.1 {status.value} {status.phrase}\r\ncontent-type: application/json\r\n"
                f"content-length: {len(body)}\r\nconnection: close\r\n\r\n{body}".encode()
            )
        self.transport.abort()

    def awaited(self) -> Awaited | None:
        """None while it is the server's turn."""
        if self.conn.their_state is h11.SEND_BODY:  # What is left of a refused one is not wanted.
            return "request" if self.cycle.response_started else "body"
        if self.conn.their_state is h11.IDLE:
            return "next request" if self.cycle and not self.conn.trailing_data[0] else "request"
        return None

"""Who may ask: a caller with the key; or, with no key, this machine's programs and pages."""

import hmac
import re
from collections.abc import Mapping

from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lapcraft.apps.serve.json_bodies import refuse
from lapcraft.apps.serve.refusals import Refusal, shown
from lapcraft.sim.remote.access import KEY_VARIABLE, is_loopback

OPEN_PATHS = frozenset(("/", "/health", "/docs", "/openapi.json"))
_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9.-]+))(?::\d{1,5})?", re.IGNORECASE)
_PREFLIGHT = {
    "access-control-allow-methods": "GET, POST",
    "access-control-allow-headers": "authorization, content-type, *",
    "access-control-allow-private-network": "true",
    "access-control-max-age": "600",
}


class ServiceGuard:
    """Runs before any body is read.

    A page on any site can make a browser post to loopback, which its Origin gives away; or point
    its own name at loopback, which its Host does. Neither knows the key, so with one, any may ask.
    """

    def __init__(self, app: ASGIApp, key: str | None) -> None:
        self._app, self._key = app, key.encode() if key else None
        self._last_host: bytes | None = None
        """A Host that passed, since parsing one takes as long as a decision."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers, app = dict(scope["headers"]), self._app
        origin = headers.get(b"origin")
        try:
            if not self._key:
                self._check_is_local(headers.get(b"host", b""), origin)
            if origin:
                send = with_headers(
                    send, {b"access-control-allow-origin": origin, b"vary": b"origin"}
                )
            if origin and scope["method"] == "OPTIONS":
                app = Response(status_code=204, headers=_PREFLIGHT)
            elif self._key and scope["path"] not in OPEN_PATHS:
                _check_key(headers.get(b"authorization", b""), self._key)
        except Refusal as refusal:
            return await refuse(refusal)(scope, receive, send)
        return await app(scope, receive, send)

    def _check_is_local(self, host: bytes, origin: bytes | None) -> None:
        if host != self._last_host:
            if not is_local(host.decode("latin-1")):
                raise _not_local("Host", host, "Call it as 127.0.0.1 or localhost")
            self._last_host = host
        if origin is not None:
            scheme, _, authority = origin.decode("latin-1").partition("://")
            if scheme not in ("http", "https") or not is_local(authority):
                raise _not_local("Origin", origin, "Serve the page from localhost")


def is_local(authority: str) -> bool:
    found = _AUTHORITY.fullmatch(authority)
    return found is not None and is_loopback(found[1] or found[2])


def _not_local(header: str, value: bytes, remedy: str) -> Refusal:
    problem = f"The {header} {shown(value.decode('latin-1'))} is not this machine."
    remedy += f", or start the service with {KEY_VARIABLE} set."
    return Refusal(f"Foreign{header}", f"{problem} {remedy}", 403)


def _check_key(authorization: bytes, key: bytes) -> None:
    scheme, _, given = authorization.partition(b" ")
    if not (hmac.compare_digest(given.strip(), key) and scheme.lower() == b"bearer"):
        problem = 'The key is missing or wrong. Send the header "Authorization: Bearer KEY".'
        raise Refusal("InvalidKey", problem, 401)


def with_headers(send: Send, headers: Mapping[bytes, bytes]) -> Send:
    """A `send` that adds these headers to a response, unless it has them already."""

    async def adding(message: Message) -> None:
        if message["type"] == "http.response.start":
            message = {**message, "headers": list({**headers, **dict(message["headers"])}.items())}
        await send(message)

    return adding

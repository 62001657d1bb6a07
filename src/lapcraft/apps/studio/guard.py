"""Who may use the studio: its own page and this machine's programs, if they have its token.

The token is in the page's address, and so in the Referer of whatever the page asks for, which the
referrer policy gives to no other origin. A cookie would go to every port, whoever listens there.
"""

import hmac
from collections.abc import Container
from urllib.parse import parse_qs

from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from lapcraft.apps.serve.guard import is_local, with_headers

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    b"content-security-policy": _POLICY.encode(),
    b"x-content-type-options": b"nosniff",
    b"cross-origin-resource-policy": b"same-origin",
    b"referrer-policy": b"same-origin",
    b"cache-control": b"no-cache",
}
_NO_TOKEN = (
    "This address lacks the studio's token, which is new at each start. "
    "Open the whole address that “lapcraft studio” printed."
)
_UNTRUSTED_PAGE = "/report"
"""A run's report may hold anyone's script, which can read its own address and referrer."""


class StudioGuard:
    """Stricter than the service's, since the studio writes files: no other port's page may ask."""

    def __init__(self, app: ASGIApp, token: str, public: Container[str]) -> None:
        """`public` paths need no token."""
        self._app, self._token, self._public = app, token, public

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        send = with_headers(send, _HEADERS)
        headers = {key: value.decode("latin-1") for key, value in scope["headers"]}
        problem = _foreign(headers)
        app = None if problem else self._admit(scope, headers.get(b"referer", ""))
        if app is not None:
            await app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse(problem or _NO_TOKEN, 403)(scope, receive, send)

    def _admit(self, scope: Scope, referer: str) -> ASGIApp | None:
        path, query = scope["path"], scope["query_string"].decode("latin-1")
        allowed = path in self._public or any(
            _has(each, "token", self._token) for each in (query, referer.partition("?")[2])
        )
        if path != _UNTRUSTED_PAGE or scope["type"] != "http":
            return self._app if allowed else None
        # That page is shown at an address whose signature opens nothing else.
        rest = "&".join(
            part for part in query.split("&") if not part.startswith(("token=", "signature="))
        )
        signature = hmac.new(self._token.encode(), rest.encode(), "sha256").hexdigest()
        if _has(query, "signature", signature):
            return self._app
        signed = f"{path}?{rest}&signature={signature}"
        onward = RedirectResponse(signed, 303, {"referrer-policy": "no-referrer"})
        return onward if allowed else None


def _has(query: str, name: str, secret: str) -> bool:
    given = parse_qs(query).get(name, [""])[0]
    return hmac.compare_digest(given.encode(), secret.encode())


def _foreign(headers: dict[bytes, str]) -> str | None:
    host, origin = headers.get(b"host", ""), headers.get(b"origin")
    if not is_local(host):
        return "The Host is not this machine. Open the studio as 127.0.0.1 or localhost."
    if origin is not None and origin.lower() != f"http://{host}".lower():
        return "The Origin is another site. Only the studio's own page may use it."
    embedded = headers.get(b"sec-fetch-mode") == "no-cors"  # Such a request has no Origin.
    if embedded and headers.get(b"sec-fetch-site") in ("cross-site", "same-site"):
        return "Another site's page may not load the studio's files."
    return None

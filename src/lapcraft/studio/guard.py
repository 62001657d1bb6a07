"""Who may use the studio: its own page, and this machine's programs."""

from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lapcraft.serve.guard import is_local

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


class Guard:
    """Stricter than the service's, since the studio writes files: no other port's page may ask."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = {**_HEADERS, **dict(message["headers"])}
                message = {**message, "headers": list(headers.items())}
            await send(message)

        problem = _problem({key: value.decode("latin-1") for key, value in scope["headers"]})
        if problem is None:
            await self._app(scope, receive, with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse(problem, 403)(scope, receive, with_headers)


def _problem(headers: dict[bytes, str]) -> str | None:
    host, origin = headers.get(b"host", ""), headers.get(b"origin")
    if not is_local(host):
        return "The Host is not this machine. Open the studio as 127.0.0.1 or localhost."
    if origin is not None and origin.lower() != f"http://{host}".lower():
        return "The Origin is another site. Only the studio's own page may use it."
    embedded = headers.get(b"sec-fetch-mode") == "no-cors"  # Such a request has no Origin.
    if embedded and headers.get(b"sec-fetch-site") in ("cross-site", "same-site"):
        return "Another site's page may not load the studio's files."
    return None

"""The studio's routes: its page, the page's WebSocket, and files in and out."""

from pathlib import Path

from fastapi import FastAPI, Request, WebSocket
from fastapi.exceptions import RequestValidationError
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp
from uvicorn import Server

from lapcraft.apps.serve.server import make_server
from lapcraft.apps.studio import limits
from lapcraft.apps.studio.connection import Connection
from lapcraft.apps.studio.file_routes import file_routes
from lapcraft.apps.studio.guard import StudioGuard
from lapcraft.apps.studio.studio import Studio
from lapcraft.io.errors import InputError

_PACKAGE = Path(__file__).parents[2]
_STATIC = ("apps/studio/page", "view/web")
"""Served under the same paths, so that a relative import means the same to tsc and a browser."""
_MEDIA_TYPES = {
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".html": "text/html",
}
_STATUS = {"not_found": 404, "outside": 403, "too_large": 413, "busy": 503}


def make_studio_server(studio: Studio, token: str) -> Server:
    app = make_app(studio, token)
    return make_server(app, message_bytes=limits.MESSAGE_BYTES, body_wait_s=limits.UPLOAD_S)


def make_app(studio: Studio, token: str) -> ASGIApp:
    app = FastAPI(openapi_url=None)
    app.include_router(file_routes(studio.library))
    assets = {
        path.relative_to(_PACKAGE).as_posix(): path
        for folder in _STATIC
        for path in (_PACKAGE / folder).rglob("*")
        if path.suffix in _MEDIA_TYPES
    }

    @app.websocket("/ws")
    async def connect(socket: WebSocket) -> None:
        await Connection(studio, socket).serve()

    @app.get("/{name:path}")
    async def asset(name: str) -> Response:
        path = assets.get(name or "apps/studio/page/index.html")
        if path is None:
            return PlainTextResponse("The studio has no such page.", 404)
        return Response(path.read_bytes(), media_type=_MEDIA_TYPES[path.suffix])

    @app.exception_handler(InputError)
    @app.exception_handler(OSError)
    async def refuse(_: Request, error: Exception) -> Response:
        code = getattr(error, "code", "system")
        failure = {"code": code, "message": studio.context.explain(error)}
        return JSONResponse({"error": failure}, _STATUS.get(code, 400))

    @app.exception_handler(RequestValidationError)
    async def correct(request: Request, error: RequestValidationError) -> Response:
        fault = error.errors()[0]
        return await refuse(request, InputError(f"{fault['loc'][-1]}: {fault['msg']}."))

    # A module's imports do not bear the page's address, and every installation has these files.
    public = {f"/{name}" for name, path in assets.items() if path.suffix != ".html"}
    return StudioGuard(app, token, public)

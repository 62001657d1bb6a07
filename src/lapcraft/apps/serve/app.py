"""The service's routes."""

from collections.abc import Awaitable, Callable
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from lapcraft.apps.serve import azure, limits, predict
from lapcraft.apps.serve.guard import ServiceGuard
from lapcraft.apps.serve.json_bodies import parse_json, read_body, refuse, reply
from lapcraft.apps.serve.openapi import openapi
from lapcraft.apps.serve.refusals import Refusal, shown
from lapcraft.apps.serve.service import Service
from lapcraft.view.web.page import render_page


class _JsonRoute:
    """A route that reads its own body: FastAPI's reading has no limit, and takes a key twice."""

    def __init__(self, protocol: Callable[[Any, bytes], Any]) -> None:
        """`protocol` answers a body and a query."""
        self._protocol = protocol

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            body = parse_json(await read_body(scope, receive))
            response = reply(self._protocol(body, scope["query_string"]))
        except Refusal as refusal:
            response = refuse(refusal)
        await response(scope, receive, send)


def make_app(service: Service, key: str | None = None) -> ASGIApp:
    """Every route is a coroutine, so the driver is only ever on the event loop's thread."""
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    description, api = service.description(), openapi(service, needs_key=bool(key))
    data = {"api": api, "facts": _facts(service)}
    page = render_page(api["info"]["title"], "service-page.js", data, served=True)

    predict_route = _JsonRoute(lambda body, _: predict.predict(service, body))
    execute_route = _JsonRoute(lambda body, query: azure.execute(service, body, QueryParams(query)))
    app.router.routes += [
        Route("/predict", predict_route, methods=["POST"]),
        Route(azure.PATH, execute_route, methods=["POST"]),
    ]

    @app.get("/driver")
    async def driver() -> Response:
        return reply(description)

    @app.api_route("/health", methods=["GET", "HEAD"])
    async def health() -> Response:
        return reply({"status": "ok"})

    @app.get("/openapi.json")
    async def document() -> Response:
        return reply(api)

    @app.get("/")
    @app.get("/docs")
    async def docs() -> Response:
        return HTMLResponse(page, headers={"x-frame-options": "DENY"})

    @app.exception_handler(404)
    async def not_found(request: Request, _: HTTPException) -> Response:
        problem = f"There is no route {shown(request.scope['path'])}. /docs lists them."
        return refuse(Refusal("NoSuchRoute", problem, 404))

    @app.exception_handler(405)
    async def wrong_method(_: Request, error: HTTPException) -> Response:
        allowed = (error.headers or {})["Allow"]
        response = refuse(Refusal("WrongMethod", f"This route takes {allowed} only.", 405))
        response.headers["allow"] = allowed
        return response

    def route(scope: Scope, receive: Receive, send: Send) -> Awaitable[None]:
        """FastAPI's layers take longer than a decision, so the busiest route goes round them."""
        busiest = scope.get("path") == "/predict" and scope.get("method") == "POST"
        return (predict_route if busiest else app)(scope, receive, send)

    return ServiceGuard(route, key)


def _facts(service: Service) -> list[tuple[str, str]]:
    driver = service.driver
    facts = {
        "car": driver.car.name if driver.has_car else "unknown",
        "decides every": f"{service.period_s:g} s" if service.period_s else None,
        "holds": f"{driver.held_speed_mps:g} m/s" if driver.held_speed_mps else None,
        "remembers": "each car, by its car_id" if service.remembers else "nothing",
        "largest batch": f"{limits.BATCH_ROWS:,} rows",
    }
    return [(label, value) for label, value in facts.items() if value]

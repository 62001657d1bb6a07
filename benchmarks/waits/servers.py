"""The routes of `serve`, and the studio's actions and routes. Both run in this process."""

import asyncio
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import httpx
import numpy as np
from fastapi import FastAPI, Request, Response

from benchmarks.serve import drivers
from benchmarks.waits.inputs import Inputs
from benchmarks.waits.timing import Timer, peer
from lapcraft.apps.serve.app import make_app
from lapcraft.apps.serve.service import Service
from lapcraft.apps.studio.studio import Studio
from tests.apps.studio.serving import AS_THE_PAGE, serving, until

REQUESTS = 20


def routes(time: Timer, inputs: Inputs) -> None:
    """Twenty requests to 100 trees. A small batch has 10 rows, and a large one 1,000."""
    driver, bare = drivers()["trees"], FastAPI(openapi_url=None)
    served = make_app(Service(driver), None)

    @bare.api_route("/{path:path}", methods=["GET", "POST"])
    async def parse(request: Request) -> Response:
        json.loads(await request.body() or "0")
        return Response(b"{}", media_type="application/json")

    async def ask(app: Any, path: str, body: str | None) -> None:
        options = {"base_url": "http://127.0.0.1", "headers": {"content-type": "application/json"}}
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app), **options) as client:
            for _ in range(REQUESTS):
                answer = await client.request("POST" if body else "GET", path, content=body)
                answer.raise_for_status()

    names = [column.name for column in driver.columns.inputs]
    shape = 10 * inputs.size.times**2, len(names)
    rows = np.random.default_rng(inputs.seed).uniform(0, 20, shape).round(6)
    batch = [{"readings": dict(zip(names, row, strict=True))} for row in rows.tolist()]
    azure = {"Inputs": {"input1": {"ColumnNames": names, "Values": rows.astype(str).tolist()}}}
    asked = {path: (path, None) for path in ("/driver", "/health", "/docs", "/openapi.json")}
    asked["/predict"] = "/predict", json.dumps({"batch": batch})
    asked["…/execute"] = "/workspaces/a/services/b/execute?api-version=2.0", json.dumps(azure)
    for name, request in asked.items():
        floor = peer("FastAPI parsing it", lambda: asyncio.run(ask(bare, *request)))  # noqa: B023
        time(f"`{name}`", lambda: asyncio.run(ask(served, *request)), floor)  # noqa: B023


def studio(time: Timer, inputs: Inputs) -> None:
    """From a command's arrival until its work is done. `benchmarks studio` times the page."""
    track, run = inputs.track, inputs.run
    with Studio(Path.cwd()) as whole, serving(whole) as url:
        for room in (_tracks, _meddle, _drive, _traffic, _keep, _train):
            name = room.__name__[1:]

            def act(command: str, name: str = name, /, **arguments: Any) -> Any:
                job = partial(whole.rooms[name].ask, command, **arguments)
                return time(f"{name.title()} `{command}`", job)

            time(f"Opening {name.title()}", partial(_open, whole, name))
            room(act, inputs)
        options = {
            "trust_env": False,
            "timeout": 120,
            "headers": AS_THE_PAGE,
            "follow_redirects": True,
        }
        with httpx.Client(base_url=url, **options) as web:
            for name, path in {
                "its page": "/",
                "a run": f"/files/{run}",
                "a report": f"/report?name={run}",
                "a track": f"/export/track.json?name={track}",
                "an export": f"/driver-as/gdscript?name={run}",
            }.items():
                time(
                    f"The studio sending {name}", lambda path=path: web.get(path).raise_for_status()
                )
            upload = partial(web.post, "/files?name=sent.csv", content=Path(track).read_bytes())
            time("The studio taking a track", lambda: upload().raise_for_status())


def _open(whole: Studio, name: str) -> None:
    room = whole.rooms[name]
    room.run(lambda: None).result()
    until(lambda: not room.latest("busy"))


Act = Callable[..., Any]


def _keep(act: Act, inputs: Inputs) -> None:
    act("card", kind="runs", name=inputs.run)
    act("delete", name=act("rename", name=inputs.run, to="renamed"))
    act("undelete")
    act("rename", name="runs/renamed", to=Path(inputs.run).name)
    act("send", to="meddle", driver=inputs.run)


def _tracks(act: Act, inputs: Inputs) -> None:
    act("new", kind="arena")
    act("edit", track=inputs.track)
    act("correct", option="width_m", value="11")
    act("convert", kind="circuit")
    act("generate", seed=inputs.seed, length_m=inputs.size.length_m)
    grip = act("add", part="point", at=(0, 0))
    act("move", grip=grip, to=(1, 1))
    act("remove", grip=grip)
    act("widen", width_m=11)
    act("add_patch", at=(0, 0))
    for command in ("reverse", "undo", "redo", "save"):
        act(command)


def _meddle(act: Act, inputs: Inputs) -> None:
    act("use", driver=inputs.run, track=inputs.track)
    act("set_weight", index=0, value=0.5)
    act("aim_ray", sensor=0, angle_deg=-80)
    box = act("add_box", x=0, y=0)
    act("move_box", id=box, x=5, y=5)
    act("delete_box", id=box)
    for command in ("step", "save", "revert", "start_again"):
        act(command)


def _drive(act: Act, inputs: Inputs) -> None:
    act("set_track", track=inputs.track)
    act("set_race", aces=min(inputs.size.cars, 7))
    act("set_difficulty", name="easy")
    act("set_latency", seconds=0.1)
    act("add_rival", driver="generalist")
    act("steer", steering=0, pedal=1)
    for command in ("rescue", "restart"):
        act(command)


def _traffic(act: Act, inputs: Inputs) -> None:
    act("populate", vehicles=inputs.size.cars, seed=inputs.seed)
    act("character", name="cautious")


def _train(act: Act, inputs: Inputs) -> None:
    act("start", recipe="racer", track=inputs.track)
    for command in ("skip", "again", "reset"):
        act(command)
    act("open", run=inputs.run)
    act("keep")

"""`/predict` under load from a second process, beside an empty FastAPI route.

The empty route is in an application of its own, with no guard, on the same server settings. It gets
the same requests, reads nothing and sends a constant. The servers take turns in short rounds. Each
connection sends its next request as soon as it has an answer, and every answer is checked.

The drivers have the imitation article's columns and sizes. Their numbers are random, which does not
change the work: the engine tries every node of a tree.
"""

import json
import multiprocessing
import selectors
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection

import numpy as np
from fastapi import FastAPI, Response

import lapcraft as lc
from lapcraft.apps.serve.address import listen
from lapcraft.apps.serve.app import make_app
from lapcraft.apps.serve.json_bodies import reply
from lapcraft.apps.serve.predict import predict
from lapcraft.apps.serve.server import make_server
from lapcraft.apps.serve.service import Service
from lapcraft.learn.recipes.load import load_job

CONNECTIONS, ROUNDS, ROUND_S = (1, 100), 6, 1.0
KEY, EMPTY = "benchmark", "empty route"
TREES, LEAVES, HIDDEN = 100, 20, 100


def drivers() -> dict[str, lc.Driver]:
    recipe, random = load_job("imitation").recipe, np.random.default_rng(1)
    inputs, nodes = len(recipe.car.sensor_names), LEAVES - 1
    children = [*range(1, nodes), *range(-LEAVES, 0)]
    trees = [
        {
            "sensors": random.integers(inputs, size=nodes).tolist(),
            "thresholds": random.uniform(0, 20, nodes).tolist(),
            "left": children[::2],
            "right": children[1::2],
            "leaves": random.normal(0, 0.02, LEAVES).tolist(),
        }
        for _ in range(TREES)
    ]
    weights = random.normal(0, 0.05, (inputs + 1) * HIDDEN + (HIDDEN + 1) * 2).tolist()
    kinds = {
        "trees": {"trees": trees},
        "network": {"hidden": [HIDDEN], "activation": "relu", "weights": weights},
    }
    return {
        kind: lc.Driver(car=recipe.car, columns=recipe.columns, driver={"kind": kind, **keys})
        for kind, keys in kinds.items()
    }


def serve(driver: lc.Driver | None, pipe: Connection) -> None:
    """Sends its port, and then its CPU time whenever it is asked."""
    if driver:
        app = make_app(Service(driver), KEY)
    else:
        app = FastAPI()

        @app.post("/predict")
        async def empty() -> Response:
            return Response(b"{}", media_type="application/json")

    def tell_time() -> None:
        with suppress(EOFError):
            while pipe.recv():
                pipe.send(time.process_time())
        server.should_exit = True

    with listen("127.0.0.1", 0, KEY) as listener:
        server = make_server(app)
        pipe.send(listener.getsockname()[1])
        threading.Thread(target=tell_time, daemon=True).start()
        server.run([listener])


@dataclass
class Tally:
    latencies_s: list[float] = field(default_factory=list)
    errors: int = 0
    wall_s: float = 0
    server_s: float = 0
    client_s: float = 0


@dataclass
class Target:
    pipe: Connection
    port: int
    exchanges: list[tuple[bytes, bytes]]
    """Whole requests, and the bodies that should come back."""

    def cpu_s(self) -> float:
        self.pipe.send(True)
        return self.pipe.recv()


@contextmanager
def started(driver: lc.Driver | None, questions: list[dict]) -> Iterator[Target]:
    service, exchanges = driver and Service(driver), []
    for question in questions:
        body = json.dumps(question)
        request = (
            f"POST /predict HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {KEY}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}"
        )
        exchanges.append(
            (request.encode(), bytes(reply(predict(service, question) if service else {}).body))
        )
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=serve, args=(driver, theirs))
    process.start()
    theirs.close()
    try:
        yield Target(ours, ours.recv(), exchanges)
    finally:
        process.kill()
        process.join()


def load(target: Target, connections: int, seconds: float, tally: Tally) -> None:
    """Bare sockets and ready-made requests, since an HTTP library is slower than the server."""
    with selectors.DefaultSelector() as selector, ExitStack() as stack:
        waiting, sent = {}, 0

        def ask(link: socket.socket) -> None:
            nonlocal sent
            request, expected = target.exchanges[sent % len(target.exchanges)]
            waiting[link], sent = (time.perf_counter(), expected, bytearray()), sent + 1
            link.sendall(request)

        address = ("127.0.0.1", target.port)
        links = [stack.enter_context(socket.create_connection(address)) for _ in range(connections)]
        server_s, client_s, began = target.cpu_s(), time.process_time(), time.perf_counter()
        for link in links:
            selector.register(link, selectors.EVENT_READ, link)
            ask(link)
        while waiting and (ready := selector.select(10)):
            for link in (key.data for key, _ in ready):
                asked_at, expected, received = waiting[link]
                received += (part := link.recv(65536))
                if part and not received.endswith(b"\r\n\r\n" + expected):
                    continue  # A wrong answer never ends so, and is counted once all is quiet.
                now = time.perf_counter()
                tally.latencies_s.append(now - asked_at)
                tally.errors += not (part and received.startswith(b"HTTP/1.1 200"))
                if part and now < began + seconds:
                    ask(link)
                else:
                    del waiting[link]
                    selector.unregister(link)
        tally.errors += len(waiting)
        tally.wall_s += time.perf_counter() - began
        tally.client_s += time.process_time() - client_s
        tally.server_s += target.cpu_s() - server_s


def main() -> None:
    served, random = drivers(), np.random.default_rng(2)
    names = [column.name for column in served["trees"].columns.inputs]
    rows = random.uniform(0, 20, (256, len(names))).round(6).tolist()
    questions = [{"readings": dict(zip(names, row, strict=True))} for row in rows]
    print(
        f"{'connections':<12}{'route':<13}{'a second':>9}{'of empty':>10}{'p50 ms':>8}{'p99 ms':>8}"
        f"{'errors':>8}{'server µs':>11}{'client µs':>11}{'server busy':>13}"
    )
    with ExitStack() as stack:
        targets = {
            name: stack.enter_context(started(driver, questions))
            for name, driver in {EMPTY: None, **served}.items()
        }
        for target in targets.values():
            load(target, 4, 0.5, Tally())
        for connections in CONNECTIONS:
            tallies = {name: Tally() for name in targets}
            for name in [*targets] * ROUNDS:
                load(targets[name], connections, ROUND_S, tallies[name])
            rates = {name: len(each.latencies_s) / each.wall_s for name, each in tallies.items()}
            for name, tally in tallies.items():
                p50, p99 = 1e3 * np.quantile(tally.latencies_s, [0.5, 0.99])
                each_us = 1e6 / len(tally.latencies_s)
                print(
                    f"{connections:<12}{name:<13}{rates[name]:>9,.0f}"
                    f"{rates[name] / rates[EMPTY]:>10.0%}{p50:>8.2f}{p99:>8.2f}{tally.errors:>8}"
                    f"{tally.server_s * each_us:>11.0f}{tally.client_s * each_us:>11.0f}"
                    f"{tally.server_s / tally.wall_s:>13.0%}",
                    flush=True,
                )
    print("The µs are CPU time a request. A server near 100% busy is the bottleneck.")

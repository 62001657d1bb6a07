"""Services on loopback, real and mock, and a way to race them without a clock."""

import json
import os
import threading
import time
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from lapcraft.apps.serve.address import listen, url_of
from lapcraft.apps.serve.app import make_app
from lapcraft.apps.serve.server import make_server
from lapcraft.apps.serve.service import Service
from lapcraft.sim.real_time import RealTimeClock
from lapcraft.sim.remote.mailbox import Mailbox


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name == "LAPCRAFT_API_KEY":
            monkeypatch.delenv(name)


@pytest.fixture
def serve():
    """Serves a driver, and gives its URL."""
    with ExitStack() as stack:

        def start(driver, key=None, track=None):
            listener = stack.enter_context(listen("127.0.0.1", 0, key))
            server, url = make_server(make_app(Service(driver, track), key)), url_of(listener)
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return url

        yield start


@pytest.fixture
def mock():
    """`answer(number of the POST)` gives a reply, or (status, reply, headers); None hangs up."""
    with ExitStack() as stack:

        def start(answer, description=None):
            seen = SimpleNamespace(posts=[], headers=[])

            class Handler(BaseHTTPRequestHandler):
                protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

                def do_GET(self):
                    seen.headers.append(self.headers)
                    self.reply(description or (404, b"", {}))

                def do_POST(self):
                    seen.headers.append(self.headers)
                    body = self.rfile.read(int(self.headers["content-length"]))
                    seen.posts.append(json.loads(body))
                    self.reply(answer(len(seen.posts)))

                def reply(self, given):
                    if given is None:
                        self.close_connection = True
                        return
                    status, body, headers = given if type(given) is tuple else (200, given, {})
                    body = body if type(body) is bytes else json.dumps(body).encode()
                    with suppress(ConnectionError):
                        self.send_response(status)
                        for name, value in {"content-length": len(body), **headers}.items():
                            self.send_header(name, value)
                        self.end_headers()
                        self.wfile.write(body)

                def log_message(self, *_):
                    pass

            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
            server.handle_error = lambda *_: None
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            stack.callback(server.shutdown)
            seen.url = f"http://127.0.0.1:{server.server_port}"
            return seen

        yield start


@pytest.fixture
def no_clock(monkeypatch):
    monkeypatch.setattr(RealTimeClock, "wait", lambda *_: None)


@pytest.fixture
def lockstep(monkeypatch, no_clock):
    """Every reply takes exactly `lockstep.steps` physics steps, however slow this machine is."""
    pace, collect = SimpleNamespace(steps=1), Mailbox.collect

    def collect_when_due(mailbox):
        mailbox.waited = getattr(mailbox, "waited", 0) + mailbox.busy
        if mailbox.waited < pace.steps:
            return None
        mailbox.waited = 0
        while mailbox._replies.empty():
            time.sleep(0.0002)
        return collect(mailbox)

    monkeypatch.setattr(Mailbox, "collect", collect_when_due)
    return pace

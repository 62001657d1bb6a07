"""Clients that say nothing, or too little, to the server that the service and the studio share."""

import json
import os
import socket
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import httpx
import pytest

from lapcraft.apps.serve import limits
from lapcraft.apps.studio import limits as studio_limits
from lapcraft.apps.studio.studio import Studio
from tests.apps.serve.served import logged, running
from tests.apps.studio.serving import PATIENCE_S, TOKEN, serving, until
from tests.learn.samples import launch

GET = b"GET /view/web/icon.svg HTTP/1.1\r\nHost: localhost\r\n\r\n"
POST = b"POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999\r\n\r\n"


@pytest.fixture(scope="module", params=["serve", "studio"])
def hasty(request, tmp_path_factory):
    """The address of a server with little patience, and a path on it that reads a body."""
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        if request.param == "serve":
            url, path = str(stack.enter_context(running(logged())).base_url), "/predict"
        else:
            patch.setattr(studio_limits, "UPLOAD_S", 0.1)
            studio = stack.enter_context(Studio(tmp_path_factory.mktemp("work")))
            url, path = stack.enter_context(serving(studio)), f"/files?name=a.csv&token={TOKEN}"
            patch.setattr(studio_limits, "UPLOAD_S", 60)
        patch.setattr(limits, "REQUEST_WAIT_S", 0.1)
        yield ("127.0.0.1", urlsplit(url).port), path.encode()


def heard_until_closed(address, said, drip):
    heard = b""
    with socket.create_connection(address, timeout=0.02) as client, suppress(ConnectionError):
        client.sendall(said)
        for _ in range(1500):
            try:
                if not (more := client.recv(65536)):
                    break
                heard += more
            except TimeoutError:
                client.sendall(drip)
        else:
            pytest.fail("the server is still waiting")
    return heard


@pytest.mark.parametrize(
    ("said", "drip", "answers"),
    [
        (b"", b"", 0),
        (b"GET / HTTP/1.1\r\nHost: l", b"", 0),
        (b"GET / HTTP/1.1\r\nHost: l", b"o", 0),
        (GET + b"GET /", b"a", 1),
        (POST % b"/refused", b"1", 1),
    ],
    ids=["nothing", "half a head", "dripped head", "dripped second head", "refused body"],
)
def test_a_request_that_never_ends_is_cut_off(hasty, said, drip, answers):
    assert heard_until_closed(hasty[0], said, drip).count(b"HTTP/1.1 ") == answers


def test_a_late_body_is_told_so(hasty):
    address, path = hasty
    head, _, body = heard_until_closed(address, POST % path + b"1", b"").partition(b"\r\n\r\n")
    assert head.startswith(b"HTTP/1.1 408")
    assert json.loads(body)["error"]["details"][0]["code"] == "BodyTooSlow"
    heard_until_closed(address, POST % path, b"1")


def test_a_connection_in_use_outlasts_the_wait_for_a_request(hasty):
    with socket.create_connection(hasty[0], timeout=PATIENCE_S) as client:
        client.sendall(GET)
        heard_until_closed(hasty[0], b"", b"")
        heard_until_closed(hasty[0], b"", b"")
        client.sendall(GET.replace(b"\r\n\r\n", b"\r\nConnection: close\r\n\r\n"))
        assert client.makefile("rb").read().count(b"HTTP/1.1 ") == 2


def test_a_client_that_reads_nothing_is_cut_off(monkeypatch):
    with running(logged()) as web, socket.socket() as client:
        monkeypatch.setattr(limits, "IDLE_S", 0.1)
        client.connect(("127.0.0.1", web.base_url.port))
        client.sendall(GET.replace(b"/view/web/icon.svg", b"/docs") * 1000)

        def is_closed():
            try:
                client.send(b" ")
            except ConnectionError:
                return True

        until(is_closed)


@pytest.mark.skipif(os.name != "posix", reason="limits open files")
def test_more_idle_sockets_than_files_stop_nobody_and_fill_no_log(tmp_path):
    import resource

    logged().save(tmp_path / "driver.json")
    with ExitStack() as stack:
        usual = resource.getrlimit(resource.RLIMIT_NOFILE)
        stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, usual)
        resource.setrlimit(resource.RLIMIT_NOFILE, (1024, usual[1]))
        process = stack.enter_context(launch("serve", ".", "--port", 0, "--json", cwd=tmp_path))
        stack.callback(process.kill)
        resource.setrlimit(resource.RLIMIT_NOFILE, (2048, usual[1]))
        url = json.loads(process.stdout.readline())["url"]
        regular = stack.enter_context(httpx.Client(base_url=url, trust_env=False))

        def regulars_port():
            answer = regular.get("/health", timeout=PATIENCE_S)
            return answer.extensions["network_stream"].get_extra_info("client_addr")

        before, address = regulars_port(), ("127.0.0.1", urlsplit(url).port)
        idle = [stack.enter_context(socket.create_connection(address)) for _ in range(1030)]
        assert httpx.get(f"{url}/health", trust_env=False, timeout=PATIENCE_S).is_success
        assert regulars_port() == before
        assert idle[0].recv(1) == b""
        process.terminate()
        said = process.communicate(timeout=PATIENCE_S)[1]
    assert (process.returncode, said.splitlines()[-2:]) == (
        0,
        ["Requests need no key. Ctrl-C stops.", "Stopped."],
    )

"""Who may ask, and a real server on loopback."""

import contextlib
import errno
import json
import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from lapcraft.apps.cli.main import run
from lapcraft.apps.serve import limits
from tests.apps.serve.served import AZURE, KEY, READINGS, client_of, logged, refusal, running

ASKED = {"readings": READINGS}


@pytest.fixture(scope="module")
def unkeyed():
    return client_of(logged())


@pytest.fixture(scope="module")
def real():
    with running(logged()) as client:
        yield client


@contextlib.contextmanager
def half_sent(url, length):
    """A request whose body has not come. The server has begun on it, or has refused it."""
    with socket.create_connection((url.host, url.port), timeout=30) as raw:
        head = f"POST /predict HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {KEY}\r\n"
        raw.sendall(f"{head}Expect: 100-continue\r\nContent-Length: {length}\r\n\r\n".encode())
        with raw.makefile("rb") as lines:
            yield (int(line.split()[1]) for line in lines if line.startswith(b"HTTP/"))


def test_the_key_is_needed_for_all_but_health_and_docs():
    client = client_of(logged(), key=KEY)
    for wrong in (b"", b"Bearer", KEY, f"Basic {KEY}", f"Bearer {KEY}x", "Bearer é".encode()):
        for method, url in (("POST", "/predict"), ("POST", AZURE), ("GET", "/driver")):
            response = client.request(method, url, headers={"authorization": wrong})
            assert refusal(response)[0] == "401 Unauthorized InvalidKey"
            assert KEY not in response.text
    for url in ("/health", "/docs", "/openapi.json"):
        assert client.get(url).status_code == 200
        assert KEY not in client.get(url).text
    from_afar = {"authorization": f"bearer {KEY}", "host": "game.example", "origin": "null"}
    assert client.options("/predict", headers={"origin": "null"}).status_code == 204
    response = client.post("/predict", json=ASKED, headers=from_afar)
    assert (response.status_code, response.headers["access-control-allow-origin"]) == (200, "null")


@pytest.mark.parametrize(
    "name",
    [
        "",
        "site.example",
        "localhost.site.example",
        "127.0.0.1.site.example:8000",
        "localhost:80@site.example",
        "192.0.2.1",
        "0.0.0.0:8000",
    ],
)
def test_without_a_key_other_sites_are_refused(unkeyed, name):
    for method in ("POST", "OPTIONS"):
        for header, value in (("Host", name), ("Origin", f"http://{name}"), ("Origin", "null")):
            response = unkeyed.request(method, "/predict", json=ASKED, headers={header: value})
            assert refusal(response)[0] == f"403 Forbidden Foreign{header}"
            assert "access-control-allow-origin" not in response.headers


@pytest.mark.parametrize("name", ["localhost:5173", "127.0.0.1", "[::1]:8060"])
def test_a_local_page_may_ask_and_read_its_errors(unkeyed, name):
    headers = {"host": name, "origin": f"http://{name}"}
    preflight = unkeyed.options("/predict", headers=headers)
    assert "content-type" in preflight.headers["access-control-allow-headers"]
    answers = [unkeyed.post("/predict", json=body, headers=headers) for body in (ASKED, {})]
    assert [each.status_code for each in answers] == [200, 400]
    for response in (preflight, *answers):
        assert response.headers["access-control-allow-origin"] == f"http://{name}"


def test_clients_at_once_each_get_their_own_answer(real):
    def steering(distance):
        body = {"readings": READINGS | {"distfr": distance}}
        return real.post("/predict", json=body).json()["steering"]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(steering, [100, 300] * 30)) == [1, -0.5] * 30


def test_a_body_has_a_limit_even_in_chunks(real):
    body = json.dumps(ASKED).encode().ljust(limits.BODY_BYTES)
    assert real.post("/predict", content=iter([body[:9], body[9:]])).json()["pedal"] == 0.25
    for content in (body + b" ", iter([body, b" "])):
        assert refusal(real.post(AZURE, content=content))[0] == "413 RequestTooLarge BodyTooLarge"
    with half_sent(real.base_url, 10**12) as statuses:
        assert next(statuses) == 413


def test_bodies_that_never_come_are_not_waited_for_without_end(real, monkeypatch):
    monkeypatch.setattr(limits, "UNFINISHED_REQUESTS", 1)
    with half_sent(real.base_url, 50) as one, half_sent(real.base_url, 50) as other:
        assert (next(one), next(other)) == (100, 100)
        assert real.post("/predict", json=ASKED).json()["pedal"] == 0.25
        monkeypatch.setattr(limits, "REQUEST_WAIT_S", 0.5)
        assert sorted([next(one), next(other)]) == [408, 503]


@pytest.mark.parametrize("key", ["", "  "])
@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "0", "192.0.2.1", "site.example"])
def test_another_interface_needs_a_key(host, key, monkeypatch, capsys):
    monkeypatch.setenv("LAPCRAFT_API_KEY", key)
    monkeypatch.setattr(socket.socket, "bind", lambda *_: pytest.fail("it tried to listen"))
    assert run(["serve", "generalist", "--host", host]) == 2
    assert "Set LAPCRAFT_API_KEY" in capsys.readouterr().err


def test_with_a_key_another_interface_is_tried(monkeypatch, capsys):
    def absent(_, address):
        raise OSError(errno.EADDRNOTAVAIL, f"nothing at {address[0]}")

    monkeypatch.setenv("LAPCRAFT_API_KEY", KEY)
    monkeypatch.setattr(socket.socket, "bind", absent)
    assert run(["serve", "generalist", "--host", "192.0.2.1"]) == 2
    assert "port 8000: nothing at 192.0.2.1. Check --host" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("key", "arguments", "words"),
    [
        ("", "generalist --port TAKEN", "is taken"),
        ("", "generalist --port 70000", "0 to 65,535"),
        ("", "steady --port 0", "Name a --track"),
        ("", "generalist --port 0 --reverse", "--reverse changes a track"),
        ("sécret", "generalist --port 0", "ASCII"),
    ],
)
def test_a_service_that_cannot_start_says_why(real, key, arguments, words, monkeypatch, capsys):
    monkeypatch.setenv("LAPCRAFT_API_KEY", key)
    assert run(["serve", *arguments.replace("TAKEN", str(real.base_url.port)).split()]) == 2
    message = capsys.readouterr().err
    assert words in message and "sécret" not in message


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGHUP"])
def test_the_command_serves_on_a_free_port_until_it_is_stopped(tmp_path, stop):
    logged().save(tmp_path / "driver.json")
    process = subprocess.Popen(
        [sys.executable, "-m", "lapcraft", "serve", tmp_path, "--port", "0", "--json"],
        env=os.environ | {"LAPCRAFT_API_KEY": KEY},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        url = httpx.URL(json.loads(process.stdout.readline())["url"])
        assert url.host == "127.0.0.1" and url.port
        with httpx.Client(base_url=url, trust_env=False, timeout=30) as client:
            assert client.post(f"/predict?key={KEY}", json=ASKED).status_code == 401
            keyed = {"authorization": f"Bearer {KEY}"}
            assert client.post("/predict", json=ASKED, headers=keyed).json()["steering"] == -0.5
            with half_sent(url, 50) as statuses:
                assert next(statuses) == 100
                process.send_signal(getattr(signal, stop))
                printed = process.communicate(timeout=30)
    finally:
        process.kill()
    assert process.returncode == 0
    assert printed == ("", "Requests need the key. Ctrl-C stops.\nStopped.\n")

"""The real server: who may use it, what it takes in, and the command that runs it."""

import json
import os
import signal
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from urllib.request import url2pathname

import httpx
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from lapcraft.apps.cli.main import run
from lapcraft.apps.studio import limits
from lapcraft.learn.runs.folder import RunFolder
from tests.apps.studio.serving import PATIENCE_S, TOKEN, until
from tests.apps.studio.test_rooms import Counter
from tests.learn.samples import SMALL, launch


def page_on(url, token=TOKEN, **options):
    address = f"{url.replace('http', 'ws')}/ws?token={token}"
    return connect(address, proxy=None, open_timeout=PATIENCE_S, max_size=None, **options)


def hear(page, **wanted):
    """The next message that has these values."""
    while True:
        heard = page.recv(PATIENCE_S)
        if isinstance(heard, bytes):
            page.send('{"type": "ack"}')
        elif wanted.items() <= (message := json.loads(heard)).items():
            return message


def ask(page, room, command, **args):
    page.send(json.dumps({"type": "ask", "id": 1, "room": room, "command": command, "args": args}))
    return hear(page, type="reply")


def test_a_new_connection_gets_what_the_last_one_left(studio, url):
    studio.rooms.add("counter", Counter).show(b"frame")
    with page_on(url, origin=url) as page:
        assert ask(page, "counter", "add", amount=7)["value"] == 7
    with page_on(url) as page:
        assert hear(page, topic="count")["value"] == 7
        page.send('{"type": "look", "room": "counter"}')
        hear(page, type="looking")
        assert page.recv(PATIENCE_S) == b"frame"


def test_nonsense_gets_a_plain_message_and_the_connection_lives(studio, url):
    studio.rooms.add("counter", Counter)
    with page_on(url) as page:
        for nonsense in ("{", "[]", b"\0", '{"type": "look", "room": "attic"}', "[" * 9999):
            page.send(nonsense)
            assert hear(page, type="notice")["level"] == "error"
        assert '"keep"' in ask(page, "kep", "card")["error"]
        assert "amount" in ask(page, "counter", "add", amount=float("inf"))["error"]
        assert ask(page, "counter", "add")["value"] == 1


def test_pages_and_messages_are_limited(url, monkeypatch):
    monkeypatch.setattr(limits, "PAGES", 1)
    with page_on(url) as first:
        hear(first, type="topic")
        with page_on(url) as second, pytest.raises(ConnectionClosed, match="Close one"):
            hear(second, type="topic")
        with pytest.raises(ConnectionClosed):
            first.send(" " * (limits.MESSAGE_BYTES + 1))
            hear(first, type="notice")


def test_only_its_own_page_may_use_it(studio, url, web):
    port = httpx.URL(url).port
    assert "script-src 'self';" in web.get("/").headers["content-security-policy"]
    assert web.get("/", headers={"host": f"localhost:{port}"}).status_code == 200
    assert web.get("/", headers={"host": f"other.example:{port}"}).status_code == 403
    embedded = {"sec-fetch-site": "cross-site", "sec-fetch-mode": "no-cors"}
    assert web.get("/view/web/icon.svg", headers=embedded).status_code == 403
    for origin in ("http://other.example", "null", f"http://127.0.0.1:{port + 1}"):
        sent = web.post("/files?name=a.csv", content="1,2", headers={"origin": origin})
        assert sent.status_code == 403
        with pytest.raises(InvalidStatus, match="403"):
            page_on(url, origin=origin)
    upgrade = {"connection": "upgrade", "upgrade": "websocket", "sec-websocket-version": "13"}
    upgrade["sec-websocket-key"] = "A" * 22 + "=="
    for host, status in (("other.example", 403), ("localhost", 101)):
        headers = upgrade | {"host": f"{host}:{port}", "origin": f"http://{host}:{port}"}
        with web.stream("GET", "/ws", headers=headers) as answer:
            assert answer.status_code == status
    assert list(studio.folder.iterdir()) == []


@pytest.mark.parametrize("token", ["", "wrong", TOKEN[:-1], "%ff%C3%A9"])
def test_nothing_of_the_users_is_given_or_taken_without_the_token(studio, url, web, token):
    (studio.folder / "a.csv").write_text("mine alone")
    routes = (
        "/",
        "/files/a.csv",
        "/export/track.csv",
        "/driver-as/js",
        "/report",
        "/view/web/../files",
    )
    with httpx.Client(base_url=url, trust_env=False, headers={"referer": f"/?token={token}"}) as it:
        query = f"?name=a.csv&token={token}&signature={token}"
        answers = [it.get(route + query) for route in routes]
        answers.append(it.post(f"/files{query}", content="1,2"))
        assert {(each.status_code, "token" in each.text) for each in answers} == {(403, True)}
        assert it.get(f"/files/a.csv?token={TOKEN}").text == "mine alone"
        signed = str(web.get("/report?name=one").url)
        assert [it.get(signed.replace("=one", to)).status_code for to in ("=one", "=2")] == [
            404,
            403,
        ]
    with pytest.raises(InvalidStatus, match="403"):
        page_on(url, token)
    assert [each.name for each in studio.folder.iterdir()] == ["a.csv"]


@pytest.mark.skipif(os.name != "posix", reason="needs signals and modes")
def test_the_browsers_command_line_has_only_a_private_file(tmp_path, monkeypatch, tab):
    browser, told = tmp_path / "browser.py", tmp_path / "told"
    browser.write_text(f"import sys; open({str(told)!r}, 'w').write(sys.argv[1])")
    monkeypatch.setenv("BROWSER", f"{sys.executable} {browser} %s")
    with ExitStack() as stack:
        process = stack.enter_context(launch("studio", "--port", 0, "--json", cwd=tmp_path))
        stack.callback(process.kill)
        url = json.loads(process.stdout.readline())["url"]
        given = until(lambda: told.exists() and told.read_text())
        assert url.partition("token=")[2] not in given
        private = Path(url2pathname(given.removeprefix("file://"))).parent
        assert private.stat().st_mode & 0o077 == 0
        tab.goto(given, wait_until="commit")
        tab.get_by_role("tab", name="Keep").wait_for(timeout=PATIENCE_S * 1000)
        assert tab.url == url
        tab.goto("about:blank")
        process.terminate()
        process.communicate(timeout=PATIENCE_S)
    assert not private.exists()


def test_it_serves_nothing_outside_the_folder_and_nothing_hidden(studio, web, tmp_path):
    for path in (tmp_path / "private.csv", studio.folder / ".private"):
        path.write_text("mine alone")
    (studio.folder / "link.csv").symlink_to(tmp_path / "private.csv")
    for path in (
        "/files/..%2Fprivate.csv",
        f"/files/{tmp_path}/private.csv",
        "/files/link.csv",
        "/files/.private",
        "/files/",
        "/export/track.csv?name=../private.csv",
        "/report?name=..",
        "/apps/studio/app.py",
        "/view/web/..%2Fstudio/app.py",
    ):
        answer = web.get(path)
        assert answer.status_code in (403, 404), path
        assert "mine alone" not in answer.text


def test_an_upload_gets_a_safe_name_and_comes_back_as_a_download(web):
    drawing = b"<svg><script>1</script></svg>"
    sent = [web.post("/files", params={"name": "..\\../<a>.SVG"}, content=drawing) for _ in "12"]
    assert [each.json()["name"] for each in sent] == ["uploads/a.svg", "uploads/a-2.svg"]
    back = web.get("/files/uploads/a.svg")
    assert (back.content, back.headers["content-type"]) == (drawing, "application/octet-stream")


def test_a_refused_upload_leaves_nothing(studio, web, monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 100)
    for name, body, message in (
        ("a.csv", b"1" * 101, "over the limit"),
        ("a.csv", iter([b"1" * 60] * 2), "over the limit"),
        ("a.csv", b"", "empty"),
        ("a.py", b"1", "not a track"),
        ("a.toml", b"[project]", "not a track"),
    ):
        answer = web.post("/files", params={"name": name}, content=body)
        assert message in answer.json()["error"]["message"]
    assert "name" in web.post("/files", content=b"1").json()["error"]["message"]
    assert list(studio.folder.iterdir()) == []


def test_a_taken_port_is_a_plain_message(url, capsys):
    assert run(["studio", "--no-browser", "--port", str(httpx.URL(url).port)]) == 2
    assert "is taken. Choose another --port" in capsys.readouterr().err


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGHUP SIGHUP SIGHUP"])
def test_stopping_the_command_saves_the_run(tmp_path, stop):
    (tmp_path / "small.toml").write_text(SMALL.read_text())
    with ExitStack() as stack:
        arguments = "studio", "small.toml", "--port", 0, "--no-browser", "--json"
        process = stack.enter_context(launch(*arguments, cwd=tmp_path))
        stack.callback(process.kill)
        page = stack.enter_context(
            page_on(*json.loads(process.stdout.readline())["url"].split("/?token="))
        )
        page.send('{"type": "look", "room": "train"}')
        hear(page, topic="run")
        ask(page, "train", "speed", rate=None)
        while (seen := hear(page, topic="progress")["value"]["generation"]) < 20:
            pass
        for name in stop.split():  # Closing a terminal sends more than one.
            process.send_signal(getattr(signal, name))
            time.sleep(0.02)
        said = process.communicate(timeout=PATIENCE_S)[1]
    assert (process.returncode, "Traceback" in said) == (0, False), said
    (folder,) = (tmp_path / "runs").iterdir()
    assert RunFolder(folder).read_checkpoint()
    assert len((folder / "history.csv").read_text().splitlines()) >= seen

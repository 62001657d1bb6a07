"""A studio in an empty folder, its real server, and a real browser on it."""

import threading

import httpx
import pytest

from lapcraft.apps.studio.room import THREAD_PREFIX
from lapcraft.apps.studio.studio import Studio
from tests.apps.studio.serving import AS_THE_PAGE, PATIENCE_S, TOKEN, serving
from tests.view.conftest import tab  # noqa: F401 (one browser for each module)


@pytest.fixture(scope="session", autouse=True)
def jobs_end_first():
    """Python aborts if it exits while a closed studio's rehearsal is still in native code."""
    yield
    for thread in threading.enumerate():
        if thread.name == f"{THREAD_PREFIX}job":
            thread.join(10)


@pytest.fixture
def studio(tmp_path):
    """With no server: `studio.rooms[name].ask(command, ...)`, and `.latest(topic)`."""
    folder = tmp_path / "work"
    folder.mkdir()
    with Studio(folder) as made:
        yield made


@pytest.fixture
def url(studio):
    """Where `studio` is served. It refuses a request without the token, so ask through `web`."""
    with serving(studio) as address:
        yield address


@pytest.fixture
def web(url):
    """A client that has the token: `web.get("/files/a.csv")`."""
    options = {"trust_env": False, "timeout": PATIENCE_S, "follow_redirects": True}
    with httpx.Client(base_url=url, headers=AS_THE_PAGE, **options) as client:
        yield client


@pytest.fixture
def visit(tab, url):  # noqa: F811
    """`visit("train")` gives the page, on that view. An error or a foreign request fails a test."""
    tab.set_viewport_size({"width": 1200, "height": 800})
    tab.emulate_media(reduced_motion="reduce", color_scheme="light")
    tab.set_default_timeout(PATIENCE_S * 1000)
    faults = []

    def logged(message):
        expected = (
            "Failed to load resource",
            "WebSocket connection to",
        )  # Refusals; a dead server.
        if message.type == "error" and not message.text.startswith(expected):
            faults.append(message.text)

    own = (url, "data:", "blob:")
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": logged,
        "request": lambda sent: sent.url.startswith(own) or faults.append(sent.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def open_view(room):
        tab.goto(f"{url}/?token={TOKEN}#{room}")
        tab.wait_for_selector(f"#room-{room} > *", state="attached")
        return tab

    yield open_view
    tab.goto("about:blank")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []

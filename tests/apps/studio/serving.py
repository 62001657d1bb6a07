"""Running a studio's server in this process, and waiting for what its threads do."""

import threading
import time
from contextlib import contextmanager

from lapcraft.apps.serve.address import listen, url_of
from lapcraft.apps.studio.app import make_studio_server
from lapcraft.apps.studio.outbox import Outbox

PATIENCE_S = 120
"""Enough for a compile on a loaded machine."""
TOKEN = "0123456789abcdef"
AS_THE_PAGE = {"referer": f"http://127.0.0.1/?token={TOKEN}"}
"""The headers with which a request gets in."""


@contextmanager
def serving(studio, port=0, token=TOKEN):
    with listen("127.0.0.1", port, None) as listener:
        server = make_studio_server(studio, token)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        url = url_of(listener)
        thread.start()
        until(lambda: server.started)
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


def until(condition):
    """The first true value that `condition` gives."""
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return value


@contextmanager
def looking(room):
    """The room ticks meanwhile, as if a page showed it. Gives that page's outbox."""
    broadcaster, page = room.context.broadcaster, Outbox(lambda: None)
    broadcaster.join(page)
    broadcaster.look(page, room.name)
    room.wake()
    try:
        yield page
    finally:
        broadcaster.leave(page)
        room.wake()

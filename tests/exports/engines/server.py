"""Stands in for `lapcraft tune --port`."""

import json
import threading
from contextlib import contextmanager

from websockets.sync.server import serve

KEY = "open-sesame"


@contextmanager
def serving(answer):
    """Gives its address and the game's messages. `answer(messages)` gives None to close."""
    heard = []

    def converse(socket):
        for text in socket:
            heard.append(json.loads(text))
            if (order := answer(heard)) is None:
                return
            socket.send(json.dumps(order))

    def check_key(socket, request):
        return None if request.path == f"/?key={KEY}" else socket.respond(403, "Wrong key.")

    with serve(converse, "127.0.0.1", 0, process_request=check_key) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}/?key={KEY}", heard


def in_turn(orders):
    return lambda heard: orders[len(heard) - 1] if len(heard) <= len(orders) else None


def held(steps, steering=0, pedal=1):
    return [{"steering": steering, "pedal": pedal}] * steps

"""The rooms. A new one is a package, a line in `ROOMS`, and a view in `page/`."""

import importlib
import threading

from lapcraft.apps.studio.context import RoomContext
from lapcraft.apps.studio.room import Room
from lapcraft.io.errors import InputError, suggest

ROOMS = {
    "train": "TrainRoom",
    "meddle": "MeddleRoom",
    "drive": "DriveRoom",
    "tracks": "TracksRoom",
    "traffic": "TrafficRoom",
    "keep": "KeepRoom",
}


def room_class(name: str) -> type[Room]:
    if name not in ROOMS:
        raise InputError(f'No room is called "{name[:100]}". {suggest(name[:100], ROOMS)}')
    found: type[Room] = getattr(
        importlib.import_module(f"lapcraft.apps.studio.{name}.room"), ROOMS[name]
    )
    return found


class Rooms:
    """Each is imported and opened when it is first named, so that the server starts at once."""

    def __init__(self, context: RoomContext) -> None:
        self._context, self._lock = context, threading.RLock()
        self.open: dict[str, Room] = {}

    def __getitem__(self, name: str) -> Room:
        if name not in self.open:
            with self._lock:
                if name not in self.open:
                    self.add(name, room_class(name))
        return self.open[name]

    def add(self, name: str, kind: type[Room]) -> Room:
        room = kind(self._context, name)
        room.begin()
        self.open = {**self.open, name: room}
        return room

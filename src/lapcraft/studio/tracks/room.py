"""The Tracks room's commands and topics."""

from lapcraft.studio.room import Room


class TracksRoom(Room):
    pass

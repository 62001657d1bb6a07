"""The Keep room's commands and topics."""

from lapcraft.studio.room import Room


class KeepRoom(Room):
    pass

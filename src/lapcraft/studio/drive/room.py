"""The Drive room's commands and topics."""

from lapcraft.studio.room import Room


class DriveRoom(Room):
    pass

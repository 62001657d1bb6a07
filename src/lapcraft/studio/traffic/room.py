"""The Traffic room's commands and topics."""

from lapcraft.studio.room import Room


class TrafficRoom(Room):
    pass

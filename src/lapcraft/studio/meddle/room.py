"""The Meddle room's commands and topics."""

from lapcraft.studio.room import Room


class MeddleRoom(Room):
    pass

"""The Train room's commands and topics."""

from lapcraft.studio.room import Room


class TrainRoom(Room):
    pass

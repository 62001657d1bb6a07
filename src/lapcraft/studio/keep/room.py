"""The Keep room: a card for everything in the library."""

from typing import Annotated

from pydantic import Field

from lapcraft.errors import InputError
from lapcraft.studio.catalogue import Kind
from lapcraft.studio.keep.card import Card
from lapcraft.studio.keep.describe import describe, own_file
from lapcraft.studio.room import Room, command

_RESCAN_S = 2.0


class KeepRoom(Room):
    _unscanned_s = _RESCAN_S

    def tick(self, elapsed_s: float) -> None:
        """What the command line writes appears by itself."""
        self._unscanned_s += elapsed_s
        if self._unscanned_s >= _RESCAN_S:
            self._unscanned_s = 0.0
            self.studio.library.refresh()

    def left(self) -> None:
        self._unscanned_s = _RESCAN_S

    @command
    def card(self, kind: Kind, name: Annotated[str, Field(max_length=1000)]) -> Card:
        """A file that cannot be read has a card too, which says why."""
        library = self.studio.library
        try:
            return describe(library, kind, name)
        except (InputError, OSError) as error:
            return Card(problem=self.studio.explain(error), downloads=own_file(library, name))

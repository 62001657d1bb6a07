"""The Keep room: a card for everything in the library, and what can be done with it."""

from collections.abc import Mapping
from concurrent.futures import Future
from typing import Annotated, Any, ClassVar

from pydantic import Field

from lapcraft.apps.studio.context import Destination
from lapcraft.apps.studio.file_kinds import Kind
from lapcraft.apps.studio.file_routes import Uploaded
from lapcraft.apps.studio.keep import moving
from lapcraft.apps.studio.keep.card import Card
from lapcraft.apps.studio.keep.describe import describe, own_file
from lapcraft.apps.studio.places import home_of
from lapcraft.apps.studio.room import Room, command
from lapcraft.io.errors import InputError
from lapcraft.model.tracks.folders import pictures_of

_RESCAN_S = 2.0

Name = Annotated[str, Field(min_length=1, max_length=1000)]


class KeepRoom(Room):
    topics: ClassVar[Mapping[str, Any]] = {"deleted": str | None}
    """`deleted` names what `undelete` would bring back."""

    _unscanned_s = _RESCAN_S

    def opened(self) -> None:
        self._undoing: list[list[moving.Move]] = []

    def tick(self, elapsed_s: float) -> None:
        """The folder is scanned again, so that what the command line writes appears by itself."""
        self._unscanned_s += elapsed_s
        if self._unscanned_s >= _RESCAN_S:
            self._unscanned_s = 0.0
            self.library.refresh()

    def left(self) -> None:
        self._unscanned_s = _RESCAN_S

    @command
    def card(self, kind: Kind, name: Name) -> Card:
        """A file that cannot be read has a card too, which says why."""
        library = self.library
        try:
            return describe(library, kind, name)
        except (InputError, OSError) as error:
            return Card(problem=self.context.explain(error), downloads=own_file(library, name))

    @command
    def admit(self, uploads: Annotated[list[Uploaded], Field(max_length=1000)]) -> list[Uploaded]:
        """Add those that can be read to the library, and say why each other is refused."""
        library, admitted = self.library, []
        pictures = {each for upload in uploads for each in pictures_of(library.path(upload.name))}
        for upload in uploads:
            if (path := library.path(upload.name)) in pictures:
                continue
            if problem := self.card(upload.kind, upload.name).problem:
                self.notify(problem, "error")
            else:
                library.unread.accept(path)
                admitted.append(upload)
        library.refresh()
        return admitted

    @command
    def send(self, to: Destination, driver: Name) -> Future[None]:
        """Take a driver or a run to another view."""
        library = self.library
        place = library.reading(driver, lambda: home_of(library, driver))
        return self.context.hand_over(to, driver, place)

    @command
    def rename(self, name: Name, to: Name) -> str:
        """Returns its new name in the library."""
        return moving.rename(self.library, name, to)

    @command
    def delete(self, name: Name) -> None:
        """It goes to the working folder's trash."""
        self._undoing.append(moving.delete(self.library, name))
        self._publish_deleted()

    @command
    def undelete(self) -> None:
        if self._undoing:
            try:
                moving.move_all(self.library, self._undoing.pop())
            finally:
                self._publish_deleted()

    def _publish_deleted(self) -> None:
        last = self._undoing[-1][0].new if self._undoing else None
        self.publish("deleted", last and self.library.name_of(last))

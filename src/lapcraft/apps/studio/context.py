"""What all the rooms of one studio share."""

import logging
import os
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from lapcraft.apps.studio.broadcaster import Broadcaster
from lapcraft.apps.studio.library import Library
from lapcraft.apps.studio.opening import Opening
from lapcraft.apps.studio.wording import in_page_words
from lapcraft.io.errors import InputError

if TYPE_CHECKING:  # It imports Numba, which the first page does not wait for.
    from lapcraft.apps.studio.places import Place

Destination = Literal["drive", "meddle"]
"""The rooms that can receive a driver."""

_log = logging.getLogger("lapcraft")


@dataclass(frozen=True)
class RoomContext:
    """A room is given this, and so knows neither the `Studio` nor the other rooms."""

    library: Library
    broadcaster: Broadcaster
    opening: Opening
    hand_over: Callable[[Destination, str, "Place | None"], Future[None]]
    """Sends a driver, by its name in the library, to another room's `receive`."""

    def explain(self, error: BaseException) -> str:
        """An error in plain words, with no flags, and with paths as the library names them."""
        if isinstance(error, InputError):
            text = in_page_words(str(error))
        elif isinstance(error, OSError):
            text = f"{f'{error.filename}: ' if error.filename else ''}{error.strerror or error}."
        else:
            text = f"The studio hit a fault ({type(error).__name__}: {error})."
            if os.environ.get("LAPCRAFT_DEBUG"):
                _log.error("%s", "".join(traceback.format_exception(error)))
            else:
                _log.error("%s Set LAPCRAFT_DEBUG=1 to see where.", text)
        return text.replace(f"{self.library.folder}{os.sep}", "")

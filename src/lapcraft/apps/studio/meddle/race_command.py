"""The command that races a driver with the changes that have been made to it."""

import json

from lapcraft.apps.studio.library import as_argument
from lapcraft.apps.studio.meddle.tuning import Tuning
from lapcraft.io.settings import Document, flattened
from lapcraft.io.shell import command_line
from lapcraft.model.drivers.driver import Driver

_LONGEST = 400


def race_command(driver: str, where: list[str] | None, tuning: Tuning) -> str | None:
    """Run from the working folder. `where` are the flags for its track, if any could name that.

    None if they could not, or the changes are too many to type: save the driver.
    """
    if where is None:
        return None
    before, after = _settings(tuning.original), _settings(tuning.driver)
    words = ["lapcraft", "race", as_argument(driver), *where[:1], *map(as_argument, where[1:])]
    for key, value in after.items():
        if value != before.get(key):
            words += ["--set", f"{key}={json.dumps(value, separators=(',', ':'))}"]
    text = command_line(*words)
    return text if len(text) <= _LONGEST and "=null" not in text else None


def _settings(driver: Driver) -> Document:
    document = driver.model_dump(mode="json")
    document["car"]["rays"] = {str(n): fan for n, fan in enumerate(document["car"]["rays"])}
    return flattened(document)

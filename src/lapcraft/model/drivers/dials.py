"""The dials that a game turns: their names, and the settings of them that have names."""

from collections.abc import Mapping
from typing import Any

from lapcraft.io.errors import InputError, suggest
from lapcraft.io.schema import plain_key

DIALS = ("pace", "aggression", "mistakes", "catch_up", "catch_up_to")
"""Keys of a driver, in the order of their rows. Every kind has the first."""
PACE, AGGRESSION, MISTAKES, CATCH_UP, CATCH_UP_TO = range(len(DIALS))

DIFFICULTIES: dict[str, dict[str, float]] = {
    "easy": {"pace": 0.72, "aggression": 0.1, "mistakes": 0.3, "catch_up": 0.6},
    "medium": {"pace": 0.86, "aggression": 0.5, "mistakes": 0.12, "catch_up": 0.3},
    "hard": {"pace": 1.0, "aggression": 0.9, "mistakes": 0.0, "catch_up": 0.0},
}


def with_difficulty(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The same settings, with the dials of any `difficulty` in its place. Later ones win."""
    expanded: dict[str, Any] = {}
    for key, value in settings.items():
        if plain_key(key.strip()) != "difficulty":
            expanded[key] = value
        elif (name := str(value).strip().lower()) in DIFFICULTIES:
            expanded |= DIFFICULTIES[name]
        else:
            raise InputError(f'There is no difficulty "{value}". {suggest(name, DIFFICULTIES)}')
    return expanded

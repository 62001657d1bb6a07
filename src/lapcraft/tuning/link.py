"""The link to a game: one JSON object each way at every physics step, in lockstep."""

import json
import math
import reprlib
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from lapcraft.io.errors import InputError

MAX_MESSAGE_BYTES = 16 * 2**20
PATIENCE_S, FIRST_PATIENCE_S = 30.0, 120.0
"""How long a game may take over a step, and over starting."""
_KEYS = ("time", "x", "y", "heading")
_LARGEST = 1e12
_EXAMPLE = '{"time": 0.02, "x": 110.1, "y": 124, "heading": 90, "hit": false}'


class GameError(InputError):
    """The game died, hung or sent nonsense."""

    def __init__(self, message: str) -> None:
        super().__init__(message, code="game_failed")


class GameState(NamedTuple):
    """In the game's own units."""

    time: float
    x: float
    y: float
    z: float | None
    heading: float
    hit: bool


class GameLink(ABC):
    """`first` is the whole of the game's first message, which may describe its level too."""

    first: dict[str, Any]
    state: GameState

    def __init__(self) -> None:
        self._messages = 0

    @abstractmethod
    def _send(self, text: str) -> None: ...

    @abstractmethod
    def _receive(self, patience_s: float) -> str | bytes:
        """The next line or frame. Raises GameError if none will come."""

    @abstractmethod
    def close(self) -> None:
        """Tell the game to quit."""

    def begin(self) -> None:
        self.first = self._read(FIRST_PATIENCE_S)

    def step(self, steering: float, pedal: float) -> GameState:
        self._send(f'{{"steering": {steering:.6g}, "pedal": {pedal:.6g}}}')
        self._read(PATIENCE_S)
        return self.state

    def reset(self, level: int | None = None) -> GameState:
        self._send(json.dumps({"reset": True} | ({} if level is None else {"level": level})))
        self._read(FIRST_PATIENCE_S)
        return self.state

    def _read(self, patience_s: float) -> dict[str, Any]:
        while (message := _link_message(self._receive(patience_s))) is None:
            pass
        self._messages += 1
        self.state = _state_of(message, self._messages)
        return message


def _link_message(line: str | bytes) -> dict[str, Any] | None:
    """None for whatever else a game prints."""
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        text = line if isinstance(line, str) else line.decode(errors="replace")
        if text.lstrip().startswith("{") and all(key in text for key in ("time", "heading")):
            raise GameError(
                f"The game sent {reprlib.repr(text.strip())}, which is not JSON. Write it with a "
                f"JSON library, such as {_EXAMPLE}."
            ) from None
        return None
    is_ours = isinstance(message, dict) and sum(key in message for key in _KEYS) >= len(_KEYS) - 1
    return message if is_ours else None


def _state_of(message: dict[str, Any], number: int) -> GameState:
    for key in (*_KEYS, *("z",) * ("z" in message)):
        value = message.get(key)
        if (
            type(value) not in (int, float)
            or not abs(value or 0) < _LARGEST
            or math.isnan(value or 0)
        ):
            got = f"is {reprlib.repr(value)}" if key in message else "is missing"
            raise GameError(
                f'In the game\'s message {number}, "{key}" {got}; expected a number, as in '
                f"{_EXAMPLE}."
            )
    if (hit := message.get("hit", False)) not in (True, False):
        raise GameError(
            f'In the game\'s message {number}, "hit" is {reprlib.repr(hit)}, not true or false.'
        )
    time, x, y, heading = (float(message[key]) for key in _KEYS)
    return GameState(time, x, y, message.get("z"), heading, bool(hit))

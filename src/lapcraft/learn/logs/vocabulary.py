"""What a column's name says that it holds."""

import re
from enum import IntEnum
from typing import NamedTuple

from lapcraft.io.tables import Heading


class NameHint(IntEnum):
    """How strongly a name suggests that its column is what the driver asked for."""

    ECHO = 0
    """It only mentions the control: `previous_steering`, `brake_temperature`."""
    DOUBTFUL = 1
    """`acceleration` may be a pedal or a measurement."""
    PLAIN = 2
    COMMAND = 3
    """`steering_input`, beside which a plain `steering` is the wheels' state."""


class Control(NamedTuple):
    means: str
    hint: NameHint


def _any(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_COMMAND = _any(
    "input cmd command control ctrl action target label user player human expert key axis "
    "request demand desired"
)
_FILLER = _any(
    "level lvl value val amount angle wheel pedal position pos percent pct raw norm normali[sz]ed "
    "car vehicle ego driver"
)
_AROUND = f"(?:{_COMMAND}|{_FILLER})*"
_CONTROLS = [
    (means, hint, re.compile(f"{_AROUND}{_any(words)}{_AROUND}"))
    for means, hint, words in (
        ("steering", NameHint.PLAIN, "stee?r(?:ing)? userangle lenkung lenkwinkel"),
        ("steering", NameHint.DOUBTFUL, "turn(?:ing)? horizontal"),
        ("pedal", NameHint.PLAIN, "(?:throttle|gas|accel)brake"),
        ("throttle", NameHint.PLAIN, "thrott?le gas accelerat(?:or|e)"),
        ("throttle", NameHint.DOUBTFUL, "acc accel acceleration thrust vertical"),
        ("brake", NameHint.PLAIN, "brakes? breaks? braking bremse"),
        ("pedal", NameHint.PLAIN, "pedals?"),
    )
]
_ECHOES = {"steering": "stee?ring|steer", "throttle": "throttle", "brake": "(?<!hand)brake"}

_AXIS = "(?:[xyzw]|[012])"
_NO_SENSORS = {
    "another control": rf".*\b{_any('handbrake hand clutch gear reverse boost nitro')}\b.*"
    rf"|(?:.* )?{_any('keys? buttons? actions?')}(?: .*)?",
    "a time": rf"(?!.*\b(?:to|gap)\b).*\b{_any('time timestamp stamp date datetime laptime')}\b.*"
    rf"|{_any('t ts dt ms secs? seconds millis milliseconds elapsed epoch clock zeit')}",
    "a count of rows or laps": r"(?:(?:current|cur|num|n|total) )?"
    + _any("frames? steps? ticks? rows? index idx id no nr n samples? laps? episodes? run session")
    + rf"(?: {_any('id no nr num number count counter index idx completed')})?|unnamed(?: \d+)?",
    "a place on one track": rf"(?:{_any('car player vehicle ego world global gps')} )?(?:"
    + rf"[xyz]|{_any('pos position loc location coord rot rotation quat orientation')} ?{_AXIS}"
    + rf"|[xyz] ?{_any('pos position coord')}|p[xyz]|q[xyzw]|"
    + _any("lat latitude lon lng longitude alt altitude heading yaw rotation odometer progress")
    + r"|dist(?:ance)? ?(?:raced|from ?start|travell?ed)|lap dist(?:ance)?"
    + r"|(?:next )?checkpoints?(?: index| id)?)",
    "a result of the run": _any("reward score fitness done damage fuel crashed collisions?")
    + r"|race pos(?:ition)?",
}


def words_of(name: str) -> tuple[str, ...]:
    """In lower case, without a unit. `rays[3]` keeps its number."""
    return Heading.parse(re.sub(r"[(\[](-?\d+)[)\]]", r"_\1", name)).words


def control_named(name: str) -> Control | None:
    joined = "".join(words_of(name))
    for means, hint, pattern in _CONTROLS:
        if pattern.fullmatch(joined):
            if re.search(_COMMAND, joined):
                return Control(means, NameHint.COMMAND)
            if re.search("level|lvl|pedal", joined):
                return Control(means, NameHint.PLAIN)
            return Control(means, hint)
    if "handbrake" in joined:
        return None
    echoes = (means for means, pattern in _ECHOES.items() if re.search(pattern, joined))
    return next((Control(means, NameHint.ECHO) for means in echoes), None)


def no_sensor(name: str) -> str | None:
    """What a column holds, if its name says that a driver should not steer by it."""
    spaced = " ".join(words_of(name))
    return next((what for what, names in _NO_SENSORS.items() if re.fullmatch(names, spaced)), None)

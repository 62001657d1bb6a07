"""The readers' messages, for someone who has controls and no command line."""

import re
from typing import Any

from lapcraft.io.errors import InputError
from lapcraft.io.schema import parse
from lapcraft.model.tracks.options import TrackOptions

_FLAG = re.compile(r"(?<![\w-])--([a-z][a-z-]*)")
_SENTENCE_END = re.compile(r"(?<=\.)\s+(?=[A-Z])")
_VALUE = re.compile(r"(--width-m(?= \d)|--axes(?= x,)|--crossing(?= flat)) ")
_CONVERSION = re.compile(r'first make a centre line with "lapcraft [^"]*"')
_CONTROLS = {
    "width-m": "Width",
    "closed": "Shape: circuit",
    "open": "Shape: open road",
    "crossing": "Crossings",
    "side-roads": "Keep side roads",
    "reverse": "Reverse",
    "scale": "Scale",
    "length-m": "Length",
    "start": "Start",
    "road": "Road",
    "pick": "Line",
    "axes": "Axes",
    "difficulty": "Difficulty",
}


def options_named(message: str) -> list[str]:
    """The fields of `TrackOptions` whose flags a message names."""
    names = (flag.replace("-", "_").replace("open", "closed") for flag in _FLAG.findall(message))
    return [name for name in dict.fromkeys(names) if name in TrackOptions.model_fields]


def without_flags(message: str) -> str:
    """Without the sentences after the first that name a flag."""
    first, *rest = _SENTENCE_END.split(message)
    return with_controls(" ".join([first, *(each for each in rest if not _FLAG.search(each))]))


def with_controls(message: str) -> str:
    """With each flag as the label of its control, and a command as its button."""
    message = re.sub(r"\b([Pp])ass(?= [^.]*--)", lambda m: "Set" if m[1] == "P" else "set", message)
    message = _CONVERSION.sub("choose “Edit points”", message.replace(" X,Y", ""))
    return _FLAG.sub(
        lambda flag: f"“{_CONTROLS[flag[1]]}”" if flag[1] in _CONTROLS else flag[0],
        _VALUE.sub(r"\1 to ", message),
    )


def typed_option(option: str, text: str) -> Any:
    """The value of one of `TrackOptions`. A refusal names its control."""
    try:
        return getattr(parse(TrackOptions, {option: text}, "Correction"), option)
    except InputError as error:
        reason = str(error).rpartition(f"{option}: ")[2]
        raise InputError(with_controls(f"--{option.replace('_', '-')}: {reason}")) from None

"""The track options with which the user corrects how a file was read."""

from typing import Any

from lapcraft.apps.studio.wording import flags_in, with_controls
from lapcraft.io.errors import InputError
from lapcraft.io.schema import parse
from lapcraft.model.tracks.options import TrackOptions


def options_named(message: str) -> list[str]:
    """The fields of `TrackOptions` whose flags a message names."""
    names = ("closed" if flag == "open" else flag.replace("-", "_") for flag in flags_in(message))
    return [name for name in dict.fromkeys(names) if name in TrackOptions.model_fields]


def typed_option(option: str, text: str) -> Any:
    """The value of one of `TrackOptions`. A refusal names its control."""
    try:
        return getattr(parse(TrackOptions, {option: text}, "Correction"), option)
    except InputError as error:
        reason = str(error).rpartition(f"{option}: ")[2]
        raise InputError(with_controls(f"--{option.replace('_', '-')}: {reason}")) from None

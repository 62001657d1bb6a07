"""The flags that every command naming a track accepts, declared once."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

TRACK_HELP = "A built-in track's name, a file, or random:SEED."


def _flag(kind: Any, names: str, help: str, metavar: str | None = None) -> Any:
    option = typer.Option(names, help=help, metavar=metavar, show_default=False)
    return Annotated[kind | None, option]


# One for each field of lapcraft.model.tracks.options.TrackOptions, which checks the values.
FLAGS = {
    "width_m": _flag(
        float, "--width-m", "One width for the whole road. A picture is scaled to it.", "METRES"
    ),
    "closed": _flag(bool, "--closed/--open", "Whether it is a circuit, or a road with two ends."),
    "crossing": _flag(
        str,
        "--crossing",
        "What is built where the road crosses itself. The default is a bridge.",
        "bridge|flat",
    ),
    "side_roads": _flag(bool, "--side-roads", "Leave a picture's dead ends and short cuts open."),
    "reverse": _flag(bool, "--reverse", "Drive the track the other way."),
    "scale": _flag(float, "--scale", "Metres to one of the file's units or pixels.", "METRES"),
    "length_m": _flag(float, "--length-m", "Scale the track to this length.", "METRES"),
    "start": _flag(str, "--start", "Start near this point, in the file's own coordinates.", "X,Y"),
    "road": _flag(str, "--road", "A point on the road, in a picture, a mesh or walls.", "X,Y"),
    "pick": _flag(
        str,
        "--pick",
        "Which of a file's lines to use, if not the longest; or a mesh's road, by name.",
        "NAME|NUMBER",
    ),
    "axes": _flag(
        str, "--axes", "A game's axes that point right and up: x,y, x,-y, x,z or x,-z.", "RIGHT,UP"
    ),
    "edges": _flag(
        str, "--edges", "Whether the road's edges are walls, or open onto grass.", "walls|open"
    ),
    "off_road": _flag(
        str, "--off-road", "Open the edges onto this: grass, mud, ice or grip=0.5.", "SURFACE"
    ),
    "surfaces": _flag(
        str,
        "--surfaces",
        'The colours in a picture that are surfaces, such as "aaddff:ice ffa000:boost".',
        "HEX:SURFACE",
    ),
}


def with_track_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the track flags, in place of its `track_options: dict[str, Any]` parameter.

    The command receives only the flags that were given, ready for `load_track(**track_options)`.
    """

    @functools.wraps(command)
    def with_flags(*args: Any, **kwargs: Any) -> None:
        values = {name: kwargs.pop(name, None) for name in FLAGS}
        given = {name: value for name, value in values.items() if value is not None}
        command(*args, **kwargs, track_options=given)

    signature = inspect.signature(command, eval_str=True)
    own = [item for item in signature.parameters.values() if item.name != "track_options"]
    flags = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=flag)
        for name, flag in FLAGS.items()
    ]
    with_flags.__signature__ = signature.replace(parameters=[*own, *flags])  # type: ignore[attr-defined]
    with_flags.__annotations__ = {item.name: item.annotation for item in [*own, *flags]}
    return with_flags

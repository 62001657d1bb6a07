"""`lapcraft export`."""

from typing import Annotated, Any

from typer import Argument, Option

from lapcraft.apps.cli.flags import SetFlag
from lapcraft.apps.cli.output import JsonFlag, emit
from lapcraft.apps.cli.track_options import with_track_options


@with_track_options
def export(
    track_options: dict[str, Any],
    driver: Annotated[str, Argument(metavar="DRIVER", help="A file, a run or a built-in driver.")],
    to: Annotated[str, Option(metavar="TARGET", help="gdscript, csharp, js, onnx or html.")],
    out: Annotated[
        str | None, Option(metavar="FILE", help="By default, such as driver.gd.")
    ] = None,
    steering: Annotated[
        str | None, Option(metavar="left|right", help="What positive steering does in the game.")
    ] = None,
    pedal: Annotated[
        str | None, Option(metavar="forward|back", help="What a positive pedal does in the game.")
    ] = None,
    car: Annotated[
        str | None,
        Option("--car", metavar="CAR", help="For a built-in driver: a preset or a file."),
    ] = None,
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="Of the class, or on the page [Driver].")
    ] = None,
    track: Annotated[
        str | None, Option("--track", metavar="TRACK", help="For the page [the run's own].")
    ] = None,
    settings: SetFlag = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the file there.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write a driver as one file for your game, or as a page to share.

    --scale and --axes are the game's; by default, those that the car was fitted with, or else
    those of the game's track that it was trained on. For a page they are its track's.
    """
    from lapcraft.exports import targets
    from lapcraft.io.settings import parse_settings

    game = (
        {}
        if track or to == "html"
        else {key: track_options.pop(key, None) for key in ("scale", "axes")}
    )
    paths = targets.export(
        driver,
        to,
        out,
        **game,
        steering=steering,
        pedal=pedal,
        name=name,
        car=car,
        track=track,
        track_options=track_options,
        settings=parse_settings(settings or []),
        overwrite=overwrite,
    )
    written = [str(path) for path in paths]
    emit({"to": to, "files": written}, "\n".join(f"Wrote {path}" for path in written), as_json)

"""`lapcraft export`."""

from typing import Annotated, Any

from typer import Argument, Option

from lapcraft.apps.cli.flags import BuiltInCarFlag, SetFlag
from lapcraft.apps.cli.output import JsonFlag, emit
from lapcraft.apps.cli.track_options import with_track_options
from lapcraft.exports.targets import target_names


@with_track_options
def export(
    track_options: dict[str, Any],
    to: Annotated[str, Option(metavar="TARGET", help=f"{target_names()}.")],
    driver: Annotated[
        str | None,
        Argument(
            metavar="DRIVER",
            help="A driver file, a run folder or a built-in driver. Godot and Unity need none.",
        ),
    ] = None,
    out: Annotated[
        str | None,
        Option(metavar="FILE", help="The file to write. The default is driver.gd, or the like."),
    ] = None,
    steering: Annotated[
        str | None,
        Option(metavar="left|right", help="The way that positive steering turns the game's car."),
    ] = None,
    pedal: Annotated[
        str | None, Option(metavar="forward|back", help="The way that a positive pedal drives it.")
    ] = None,
    car: BuiltInCarFlag = None,
    name: Annotated[
        str | None,
        Option(
            "--name", metavar="NAME", help="The name of the class, or of the driver on its page."
        ),
    ] = None,
    track: Annotated[
        str | None,
        Option(
            "--track",
            metavar="TRACK",
            help="The track of an html page, or of an ace. The default is a run's own.",
        ),
    ] = None,
    settings: SetFlag = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the file.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write a driver for your game, or as a page to share.

    --scale and --axes are the game's. By default they are those that the car was fitted with, or
    else those of the game's track that it was trained on. For a page they are its track's. An
    ace reads the file of its --track with them, and drives in that file's coordinates.
    """
    from lapcraft.exports.export import export as export_driver
    from lapcraft.io.settings import parse_settings

    game = {key: track_options.pop(key, None) for key in ("scale", "axes") if to != "html"}
    paths = export_driver(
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

"""`lapcraft tune`."""

from typing import Annotated, Any

from typer import Option

from lapcraft.apps.cli.output import Interrupted, JsonFlag, emit, table
from lapcraft.apps.cli.progress import progress_bar
from lapcraft.apps.cli.track_options import with_track_options
from lapcraft.io.shell import command_line


@with_track_options
def tune(
    track_options: dict[str, Any],
    game: Annotated[
        str | None,
        Option(
            metavar="COMMAND", help="Start the game, and link on its standard input and output."
        ),
    ] = None,
    port: Annotated[
        int | None,
        Option(metavar="P", help="Or wait for it on a WebSocket at this port of 127.0.0.1."),
    ] = None,
    key: Annotated[
        str | None,
        Option(
            "--key",
            metavar="KEY",
            help="The socket's key. The default is LAPCRAFT_KEY, or a random one.",
        ),
    ] = None,
    track: Annotated[
        list[str] | None,
        Option(
            "--track",
            metavar="TRACK",
            help="The level, in the game's coordinates. Repeat it for several.",
        ),
    ] = None,
    car_length_m: Annotated[
        float | None, Option(metavar="METRES", help="The body's length.")
    ] = None,
    car_width_m: Annotated[float | None, Option(metavar="METRES", help="The body's width.")] = None,
    out: Annotated[str, Option(metavar="FOLDER", help="Where the driver is kept.")] = "runs/tuned",
    game_minutes: Annotated[
        float,
        Option(metavar="MINUTES", help="The most of the game's time to use, over all levels."),
    ] = 20.0,
    seed: Annotated[int, Option(metavar="N", help="The seed of its first, exploring drive.")] = 1,
    resume: Annotated[bool, Option("--resume", help="Go on with the driver in --out.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the driver in --out.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Finish an ace in your own game, until it laps cleanly there."""
    from lapcraft.tuning import tune as tuning

    try:
        with progress_bar(5.0) as progress:
            result = tuning.tune(
                game=game,
                port=port,
                key=key,
                track=track,
                track_options=track_options,
                car_length_m=car_length_m,
                car_width_m=car_width_m,
                out=out,
                game_minutes=game_minutes,
                seed=seed,
                resume=resume,
                overwrite=overwrite,
                progress=progress,
            )
    except KeyboardInterrupt as error:
        raise Interrupted(" ".join(["Interrupted.", *getattr(error, "__notes__", ())])) from None
    payload = {key: value for key, value in vars(result).items() if key != "driver"}
    laps = table(
        ("level", "best lap in the game (s)"), ((k, f"{s:.2f}") for k, s in result.laps_s.items())
    )
    text = (
        f"{laps}\nUsed {result.game_s / 60:.1f} minutes of the game. Driver: {result.driver_path}"
    )
    export = command_line("export", out, "--to", "TARGET")
    emit(payload, f"{text}\nNext: {export}, such as godot, unity, python or js", as_json)

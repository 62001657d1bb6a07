"""`lapcraft record`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from lapcraft.apps.cli.flags import SetFlag
from lapcraft.apps.cli.output import JsonFlag, emit
from lapcraft.apps.cli.track_options import with_track_options


@with_track_options
def record(
    track_options: dict[str, Any],
    driver: Annotated[
        str,
        Argument(
            metavar="DRIVER", help="A driver file, a run folder, a built-in driver, or teacher."
        ),
    ],
    minutes: Annotated[float, Option(metavar="M", help="The minutes of driving to log.")],
    out: Annotated[Path, Option(metavar="LOG.csv", help="The log. Its notes go beside it.")],
    recipe: Annotated[
        str | None,
        Option(
            "--recipe",
            metavar="RECIPE",
            help="Log this recipe's car and sensors. The default is the driver's own, or imitation"
            " for teacher.",
        ),
    ] = None,
    track: Annotated[
        str | None,
        Option(
            "--track",
            metavar="TRACK",
            help="The track. The default is the recipe's first, or else as for race.",
        ),
    ] = None,
    car: Annotated[
        str | None,
        Option(
            "--car", metavar="CAR", help="A preset or a car file, for teacher or a built-in driver."
        ),
    ] = None,
    pupil: Annotated[
        str | None,
        Option(
            metavar="DRIVER",
            help="Let this driver drive, and log what the first would have done in its place.",
        ),
    ] = None,
    nudges: Annotated[
        float, Option(metavar="N", help="Push the car off its line about N times a minute.")
    ] = 0,
    seed: Annotated[int, Option(metavar="N", help="The seed of the starts, nudges and noise.")] = 1,
    settings: SetFlag = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace the log and its notes.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Log what a driver senses and does. imitate can learn from the log."""
    from lapcraft.io.settings import parse_settings
    from lapcraft.learn.recording import record as records

    made = records.record(
        driver,
        out,
        minutes=minutes,
        recipe=recipe,
        track=track,
        car=car,
        pupil=pupil,
        nudges=nudges,
        seed=seed,
        settings=parse_settings(settings or []),
        overwrite=overwrite,
        track_options=track_options,
    )
    text = (
        f"Rows: {made.rows:,}\nStretches: {made.stretches:,}\n"
        f"Mean speed: {made.mean_speed_mps:.3g} m/s\nLog: {made.log_path}\nNotes: {made.notes_path}"
    )
    emit(asdict(made), text, as_json)

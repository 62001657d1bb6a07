"""`lapcraft train`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from lapcraft.cli.output import JsonFlag, emit, note
from lapcraft.cli.progress import training_progress
from lapcraft.cli.track_options import TRACK_HELP, with_track_options

SetFlag = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change one setting, such as car.mass_kg=900."),
]


@with_track_options
def train(
    track_options: dict[str, Any],
    recipe: Annotated[
        str | None, Argument(help="A built-in recipe, a TOML file or a run folder [racer].")
    ] = None,
    track: Annotated[
        list[str] | None, Option("--track", metavar="TRACK", help=f"{TRACK_HELP} Repeat for more.")
    ] = None,
    car: Annotated[
        str | None, Option("--car", metavar="CAR", help="A preset or a TOML file [one that fits].")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="The same seed, the same driver.")] = None,
    generations: Annotated[
        int | None, Option(metavar="N", help="Stop at this many generations in all.")
    ] = None,
    seconds: Annotated[float | None, Option(metavar="S", help="Learn for this long.")] = None,
    threads: Annotated[int | None, Option(metavar="N", help="Cores to use [all].")] = None,
    settings: SetFlag = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run's folder [a new one under runs].")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Continue the run in that folder.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the run there.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Evolve a driver for a track."""
    from lapcraft.runs.folder import DRIVER_FILE, REPORT_FILE
    from lapcraft.runs.train import TrainingInterrupted, finish, prepare
    from lapcraft.settings import parse_settings

    flags = {"seed": seed, "generations": generations, "seconds": seconds}
    changes = parse_settings(settings or []) | {k: v for k, v in flags.items() if v is not None}
    training = prepare(
        recipe,
        track or None,
        car,
        changes,
        track_options,
        threads,
        out,
        resume=resume,
        overwrite=overwrite,
        always_keep=True,
    )
    assert training.folder
    folder = training.folder.path
    try:
        with training_progress() as progress:
            run = finish(training, progress)
    except TrainingInterrupted:
        note(f"The best driver so far is {folder / DRIVER_FILE}.")
        note(f"To go on: lapcraft train --resume --out {folder}")
        raise

    if run.best_lap_s is None:
        verdict = (
            f"No driver has finished on {run.track.name} yet, so the one that got furthest is kept.\n"
            f"The report shows where it ends. To go on: lapcraft train --resume --seconds 20 --out {folder}"
        )
    else:
        what = "lap of" if run.track.closed else "time along"
        verdict = f"Best {what} {run.track.name}: {run.best_lap_s:.2f} s"
    emit(
        {
            "driver_path": str(folder / DRIVER_FILE),
            "report_path": str(folder / REPORT_FILE),
            "generations": run.generations,
            "car_steps": run.car_steps,
            "seconds": run.seconds,
            "best_lap_s": run.best_lap_s,
            "car": run.driver.car.name,
        },
        f"{verdict}\n"
        f"{run.generations:,} generations and {run.car_steps / 1e6:,.1f} M car-steps "
        f"in {run.seconds:.1f} s\n"
        f"Driver: {folder / DRIVER_FILE}\n"
        f"Report: {folder / REPORT_FILE}",
        as_json,
    )

"""`lapcraft train`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from lapcraft.cli.output import Interrupted, JsonFlag, emit
from lapcraft.cli.progress import training_progress
from lapcraft.cli.track_options import TRACK_HELP, with_track_options

if TYPE_CHECKING:
    from lapcraft.runs.training import Run

RUNS = Path("runs")

SetFlag = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change one setting, such as car.mass_kg=900."),
]


@with_track_options
def train(
    track_options: dict[str, Any],
    recipe: Annotated[
        str | None,
        Argument(metavar="RECIPE", help="A built-in name, a file or a run folder [racer]."),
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
        str | None, Option(metavar="DIR", help="The run's folder [a new one under runs].")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Continue the run in that folder.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the run there.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Evolve a driver for a track."""
    from lapcraft.runs.folder import DRIVER_FILE, REPORT_FILE
    from lapcraft.runs.train import Destination, Request, finish, prepare
    from lapcraft.settings import parse_settings, with_given

    changes = parse_settings(settings or [])
    changes = with_given(changes, seed=seed, generations=generations, seconds=seconds)
    request = Request(recipe, track or None, car, changes, track_options)
    training = prepare(request, Destination(out, resume, overwrite, RUNS), threads)
    assert training.folder
    folder = training.folder.path
    driver_path, report_path = folder / DRIVER_FILE, folder / REPORT_FILE
    go_on = f"To go on: lapcraft train --resume --out {shlex.quote(str(folder))}"
    try:
        with training_progress() as progress:
            run = finish(training, progress)
    except KeyboardInterrupt:
        kept = f" The best driver so far is {driver_path}." if driver_path.exists() else ""
        raise Interrupted(f"Interrupted.{kept}\n{go_on}") from None

    lines = [*_summary(run), f"Driver: {driver_path}", f"Report: {report_path}"]
    if run.best_lap_s is None:
        lines.append(f"{go_on} --seconds 20")
    payload = {
        "driver_path": str(driver_path),
        "report_path": str(report_path),
        "generations": run.generations,
        "car_steps": run.car_steps,
        "seconds": run.seconds,
        "best_lap_s": run.best_lap_s,
        "car": run.driver.car.name,
    }
    emit(payload, "\n".join(lines), as_json)


def _summary(run: "Run") -> tuple[str, str]:
    if run.best_lap_s is None:
        verdict = f"No driver has finished on {run.track.name}; the one that got furthest is kept."
    else:
        what = "lap of" if run.track.closed else "time along"
        verdict = f"Best {what} {run.track.name}: {run.best_lap_s:.2f} s"
    generations = f"{run.generations:,} generation{'s' * (run.generations != 1)}"
    return (
        verdict,
        f"{generations} and {run.car_steps / 1e6:,.1f} M car-steps in {run.seconds:.1f} s",
    )

"""`lapcraft train`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from lapcraft.apps.cli.flags import RUNS, ClusterFlag, SetFlag
from lapcraft.apps.cli.output import Interrupted, JsonFlag, emit, table
from lapcraft.apps.cli.progress import training_progress
from lapcraft.apps.cli.track_options import with_track_options
from lapcraft.io.files import FileHeldError
from lapcraft.io.shell import command_line

if TYPE_CHECKING:
    from lapcraft.learn.evolution.trials import Trials
    from lapcraft.learn.runs.folder import RunFolder
    from lapcraft.learn.training.run import Run

_LEAST_CLEAN_SHARE = 0.99
"""A driver that is clean in a smaller share of its probes needs more training."""


@with_track_options
def train(
    track_options: dict[str, Any],
    recipe: Annotated[
        str | None,
        Argument(
            metavar="RECIPE",
            help="A built-in recipe, a TOML file or a run folder. The default is racer.",
        ),
    ] = None,
    track: Annotated[
        list[str] | None,
        Option(
            "--track",
            metavar="TRACK",
            help="Train on this track, or folder of tracks, in place of the recipe's. Repeat it "
            "for more.",
        ),
    ] = None,
    held_out: Annotated[
        list[str] | None,
        Option(
            "--held-out",
            metavar="TRACK",
            help="Never train on this track or folder, but race it at the end.",
        ),
    ] = None,
    start_from: Annotated[
        str | None,
        Option("--from", metavar="DRIVER", help="Improve this driver or run, in its own car."),
    ] = None,
    car: Annotated[
        str | None,
        Option(
            "--car", metavar="CAR", help="A preset or a car file, in place of the recipe's car."
        ),
    ] = None,
    seed: Annotated[
        int | None, Option(metavar="N", help="The seed of every random choice.")
    ] = None,
    generations: Annotated[
        int | None, Option(metavar="N", help="Stop at this many generations in all.")
    ] = None,
    seconds: Annotated[
        float | None,
        Option(metavar="S", help="Stop after this much more learning. Start-up is not counted."),
    ] = None,
    threads: Annotated[
        int | None, Option(metavar="N", help="The cores to use. The default is all.")
    ] = None,
    settings: SetFlag = None,
    out: Annotated[
        str | None,
        Option(metavar="DIR", help="The run folder. The default is a new one under runs/."),
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Continue the run in that folder.")] = False,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace the run in that folder.")
    ] = False,
    cluster: ClusterFlag = None,
    device: Annotated[
        str, Option("--device", metavar="NAME", help="cpu, or cuda for an NVIDIA GPU.")
    ] = "cpu",
    as_json: JsonFlag = False,
) -> None:
    """Evolve a driver for a track."""
    from lapcraft.io.settings import parse_settings, with_given
    from lapcraft.learn.backends.cluster.backend import backend_at
    from lapcraft.learn.backends.cluster.cluster import ClusterLost
    from lapcraft.learn.backends.gpu.choice import backend_on
    from lapcraft.learn.runs.folder import DRIVER_FILE, REPORT_FILE
    from lapcraft.learn.training.train import Destination, Request, finish, prepare

    changes = parse_settings(settings or [])
    changes = with_given(changes, seed=seed, generations=generations, seconds=seconds)
    request = Request(
        recipe, track or None, car, changes, track_options, held_out or None, start_from
    )
    with backend_at(cluster, threads, backend_on(device, cluster)) as backend:
        training = prepare(request, Destination(out, resume, overwrite, RUNS), threads, backend)
        assert training.folder
        folder = training.folder.path
        driver_path, report_path = folder / DRIVER_FILE, folder / REPORT_FILE
        command = command_line("lapcraft", "train", "--resume", "--out", folder)
        how_to_resume = f"To go on: {command}"
        try:
            with training_progress() as progress:
                run = finish(training, progress)
        except KeyboardInterrupt:
            raise Interrupted(
                f"Interrupted. {_what_is_kept(training.folder, how_to_resume)}"
            ) from None
        except ClusterLost as error:
            raise ClusterLost(f"{error}.\n`{command}` goes on, with or without --cluster") from None
        except FileHeldError as error:
            raise FileHeldError(
                f"{error}\n{_what_is_kept(training.folder, how_to_resume)}"
            ) from None
        except OSError as error:
            error.add_note(_what_is_kept(training.folder, how_to_resume))
            raise

    lines = [
        *_summary(run, training.evolution.trials),
        f"Driver: {driver_path}",
        f"Report: {report_path}",
    ]
    if run.best_lap_s is None or (
        run.audit and run.audit.clean < _LEAST_CLEAN_SHARE * run.audit.runs
    ):
        lines.append(f"{how_to_resume} --seconds 20")
    payload = {
        "driver_path": str(driver_path),
        "report_path": str(report_path),
        "generations": run.generations,
        "car_steps": run.car_steps,
        "seconds": run.seconds,
        "best_lap_s": run.best_lap_s,
        "score": run.score,
        "ideal_lap_s": run.results[0].ideal_lap_s,
        "results": [asdict(result) for result in run.results],
        "audit": run.audit and asdict(run.audit),
        "car": run.driver.car.name,
    }
    emit(payload, "\n".join(lines), as_json)


def _what_is_kept(folder: "RunFolder", how_to_resume: str) -> str:
    from lapcraft.learn.runs.folder import DRIVER_FILE

    if folder.keeps_earlier_run:
        return f"What was in {folder.path} is unchanged."
    driver_path = folder.path / DRIVER_FILE
    return f"The best driver so far is {driver_path}.\n" * driver_path.exists() + how_to_resume


def _summary(run: "Run", trials: "Trials") -> list[str]:
    from lapcraft.learn.racing.standings import beside_ideal, describe, tallies

    if run.best_lap_s is None and run.score is not None:
        verdict = f"The driver that scored most is kept. It did not finish on {run.track.name}."
    elif run.best_lap_s is None:
        verdict = f"No driver has finished on {run.track.name}; the one that got furthest is kept."
    else:
        what = "lap of" if run.track.closed else "time along"
        lap = beside_ideal(run.best_lap_s, run.results[0].ideal_lap_s)
        verdict = f"Best {what} {run.track.name}: {lap}"
    generations = f"{run.generations:,} generation{'s' * (run.generations != 1)}"
    rows = [(r.track, "held out" if r.held_out else "trained", describe(r)) for r in run.results]
    return [
        *(
            [table(("track", "use", "best lap"), rows), "", *tallies(run.results)]
            if len(rows) > 1
            else []
        ),
        verdict,
        *_checks(run, trials),
        *([] if run.score is None else [f"Score in fresh trials: {run.score:,.5g}"]),
        f"{generations} and {run.car_steps / 1e6:,.1f} M car-steps in {run.seconds:.1f} s",
    ]


def _checks(run: "Run", trials: "Trials") -> list[str]:
    if run.best_lap_s is None:
        return []
    laps = trials.settings.check_laps
    race = f"{laps} lap{'s' * (laps != 1)} from the line" if run.track.closed else "the whole road"
    if trials.in_traffic:
        race += f" alone, and {trials.settings.check_starts:,} starts in traffic"
    if not (audit := run.audit):
        return [f"Checked: only {race}, at its own pace"]
    return [f"Checked: {race}; and {audit.conditions}: {audit.tally} were clean"]

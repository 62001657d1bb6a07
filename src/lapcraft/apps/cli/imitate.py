"""`lapcraft imitate`."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from lapcraft.apps.cli.flags import RUNS, SetFlag
from lapcraft.apps.cli.output import JsonFlag, emit, table
from lapcraft.apps.cli.track_options import with_track_options


@with_track_options
def imitate(
    track_options: dict[str, Any],
    logs: Annotated[
        list[str], Argument(metavar="LOG", help="Driving logs, from record or from your own game.")
    ],
    model: Annotated[
        list[str] | None,
        Option(
            "--model",
            metavar="MODEL",
            help="trees, network or linear. Repeat it for more. The default is all three.",
        ),
    ] = None,
    inputs: Annotated[
        str | None,
        Option(
            metavar="COLUMNS",
            help="The sensors' columns, such as speed,4-22. By default they are found by name.",
        ),
    ] = None,
    targets: Annotated[
        str | None,
        Option(metavar="COLUMNS", help="The controls' columns. By default they are found by name."),
    ] = None,
    pedals: Annotated[
        bool | None,
        Option(
            "--pedals/--no-pedals",
            help="Whether to learn throttle and brake too. The default is yes for a log of ace, or "
            "with no notes.",
        ),
    ] = None,
    held_speed_mps: Annotated[
        float | None,
        Option(
            metavar="MPS",
            help="Learn only to steer, and hold this speed. The default is in the log's notes.",
        ),
    ] = None,
    mirror: Annotated[
        bool, Option("--mirror", help="Also learn each row with left and right swapped.")
    ] = False,
    mirror_columns: Annotated[
        str | None,
        Option(
            metavar="SWAPS",
            help="Mirror like this: left=right swaps two columns, 11-46 reverses a fan, and -slip "
            "changes a sign.",
        ),
    ] = None,
    lead_rows: Annotated[
        int,
        Option(
            metavar="ROWS",
            help="Learn the controls of this many rows later, for steering that lags under a key.",
        ),
    ] = 0,
    teacher: Annotated[
        str | None,
        Option(
            metavar="DRIVER",
            help="Run corrective rounds, in which the models drive and this driver says what it "
            "would have done. With --rounds, the default is the log's own, if that is built in.",
        ),
    ] = None,
    settings: SetFlag = None,
    rounds: Annotated[
        int | None,
        Option(metavar="N", help="The corrective rounds. The default is 4 with --teacher."),
    ] = None,
    round_minutes: Annotated[
        float | None,
        Option(metavar="M", help="The minutes of driving in each round. The default is 1."),
    ] = None,
    track: Annotated[
        str | None,
        Option(
            "--track",
            metavar="TRACK",
            help="Where the models race. The default is the recorded track.",
        ),
    ] = None,
    laps: Annotated[int, Option(metavar="N", help="The laps of that race.")] = 10,
    seed: Annotated[
        int,
        Option(metavar="N", help="The seed of the held-out rows and the network's first weights."),
    ] = 1,
    threads: Annotated[
        int,
        Option(
            metavar="N",
            help="The cores that fit the trees. On a busy machine, one is faster than two.",
        ),
    ] = 1,
    out: Annotated[
        str | None,
        Option(
            metavar="DIR", help="The folder for the drivers. The default is a new one under runs/."
        ),
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace the drivers in that folder.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Fit drivers to a driving log, and rank them by how they drive."""
    from lapcraft.io.settings import parse_settings
    from lapcraft.learn.imitation import imitate as imitating
    from lapcraft.learn.runs.folder import DRIVER_FILE, REPORT_FILE

    with _folder(out, logs[0]) as folder:
        made = imitating.imitate(
            logs,
            model=model,
            inputs=inputs,
            targets=targets,
            pedals=pedals,
            held_speed_mps=held_speed_mps,
            mirror=mirror,
            mirror_columns=mirror_columns,
            lead_rows=lead_rows,
            teacher=teacher,
            settings=parse_settings(settings or []),
            rounds=rounds,
            round_minutes=round_minutes,
            track=track,
            track_options=track_options,
            laps=laps,
            seed=seed,
            threads=threads,
            out=folder,
            overwrite=overwrite,
        )
    assert made.folder
    assert made.driver.columns
    driver_path, report_path = made.folder / DRIVER_FILE, made.folder / REPORT_FILE
    payload = {
        "driver_path": str(driver_path),
        "report_path": str(report_path),
        "models": [each.to_document() for each in made.models],
        "ranked_by": "driving" if made.track else "error",
        "track": made.track,
        "held_speed_mps": made.driver.held_speed_mps or None,
        "inputs": [column.name for column in made.driver.columns.inputs],
        "targets": [column.name for column in made.driver.columns.outputs],
        "rows": made.rows,
        "held_out_rows": made.held_out_rows,
        "rounds": [asdict(each) for each in made.rounds],
        "warnings": made.warnings,
    }
    lines = [table(*made.table()), "", made.verdict, f"Driver: {driver_path}"]
    emit(payload, "\n".join([*lines, f"Report: {report_path}"]), as_json)


@contextmanager
def _folder(out: str | None, log: str) -> Iterator[str | Path]:
    """`out`, or else a new folder under `runs`, which goes again if nothing is put in it."""
    from lapcraft.learn.runs.folder import RunFolder

    if out is not None:
        yield out
        return
    made = [] if RUNS.exists() else [RUNS]
    made.append(RunFolder.claim(RUNS, f"{Path(log).stem[:40]}-imitation").path)
    try:
        yield made[-1]
    finally:
        with suppress(OSError):
            for folder in reversed(made):
                folder.rmdir()

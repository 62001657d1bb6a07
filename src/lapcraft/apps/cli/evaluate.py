"""`lapcraft evaluate`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from lapcraft.apps.cli.flags import ClusterFlag, SetFlag
from lapcraft.apps.cli.output import JsonFlag, emit, note, table
from lapcraft.apps.cli.policy_options import ActionsFlag, CarFlag, ObservationsFlag, with_policies
from lapcraft.apps.cli.progress import progress_bar
from lapcraft.apps.cli.track_options import with_track_options
from lapcraft.io.files import keeping_inputs

if TYPE_CHECKING:
    from lapcraft.learn.evaluation.rows import Evaluation

_HEADER = ("driver", "track", "finished", "lap (s)", "spread (s)", "over ideal", "contacts")
_OVERALL = ("driver", "finished", "median over ideal", "contacts")


@with_track_options
@keeping_inputs()
def evaluate(
    track_options: dict[str, Any],
    drivers: Annotated[
        list[str],
        Argument(
            metavar="DRIVER",
            help="Driver files, run folders, built-in drivers or ONNX models. Name them before "
            "--track.",
        ),
    ],
    tracks: Annotated[
        list[str] | None,
        Option(
            "--track",
            metavar="TRACK...",
            help="Tracks or folders of tracks. The default is as for race.",
        ),
    ] = None,
    seeds: Annotated[
        int, Option(metavar="N", help="The runs on each track, each with its own start and noise.")
    ] = 10,
    first_seed: Annotated[int, Option(metavar="N", help="The seeds count up from this.")] = 1,
    laps: Annotated[int, Option(metavar="N", help="The number of laps in each run.")] = 3,
    csv: Annotated[
        Path | None, Option(metavar="F.csv", help="Write the rows to this file.")
    ] = None,
    settings: SetFlag = None,
    car: CarFlag = None,
    observations: ObservationsFlag = None,
    actions: ActionsFlag = None,
    threads: Annotated[
        int | None,
        Option(metavar="N", help="The worker processes. The default is one for each core."),
    ] = None,
    cluster: ClusterFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Compare drivers over many tracks and starts."""
    from lapcraft.io.settings import parse_settings
    from lapcraft.learn.evaluation import evaluate as evaluation

    with progress_bar(line_every_s=5) as show:
        rows = evaluation.evaluate(
            with_policies(drivers, observations=observations, actions=actions),
            track=tracks or None,
            seeds=seeds,
            first_seed=first_seed,
            laps=laps,
            car=car,
            settings=parse_settings(settings or []),
            csv=csv,
            threads=threads,
            cluster=cluster,
            track_options=track_options,
            progress=lambda share: show(share, "evaluating"),
        )
    text = table(_HEADER, map(_line, rows))
    by_driver: dict[str, list[Evaluation]] = {}
    for row in rows:
        by_driver.setdefault(row.driver, []).append(row)
    if len(rows) > len(by_driver):
        text += "\n\n" + table(_OVERALL, map(_overall, by_driver.values()))
    emit({"rows": [asdict(row) for row in rows]}, text, as_json)
    if csv:
        note(f"CSV: {csv}")


def _shown(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


def _line(row: "Evaluation") -> list[str]:
    from lapcraft.learn.evaluation.rows import FAILURES

    failed = ", ".join(f"{count} {name}" for name in FAILURES if (count := getattr(row, name)))
    return [
        row.driver,
        row.track,
        f"{round(row.completion * row.runs)}/{row.runs}" + f" ({failed})" * bool(failed),
        _shown(row.lap_s, ".2f"),
        _shown(row.spread_s, ".3f"),
        _shown(row.over_ideal, "+.1%"),
        f"{row.contacts:.1f}",
    ]


def _overall(rows: "list[Evaluation]") -> list[str]:
    from statistics import fmean, median

    overs = [row.over_ideal for row in rows if row.over_ideal is not None]
    among = f" (on {len(overs)} of {len(rows)} tracks)" * (0 < len(overs) < len(rows))
    return [
        rows[0].driver,
        f"{sum(round(row.completion * row.runs) for row in rows)}/{rows[0].runs * len(rows)}",
        _shown(median(overs) if overs else None, "+.1%") + among,
        f"{fmean(row.contacts for row in rows):.1f}",
    ]

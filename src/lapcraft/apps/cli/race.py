"""`lapcraft race`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from lapcraft.apps.cli.flags import SetFlag
from lapcraft.apps.cli.output import JsonFlag, emit, note, table
from lapcraft.apps.cli.policy_options import ActionsFlag, CarFlag, ObservationsFlag, with_policies
from lapcraft.apps.cli.track_options import with_track_options
from lapcraft.io.files import keeping_inputs

_BETWEEN_CARS = ("place", "time (s)", "gap (s)")
_OF_A_SERVICE = ("service", "answers", "stale", "failures", "p50 (ms)", "p99 (ms)")


def _ms(seconds: float | None) -> str:
    return "-" if seconds is None else f"{1000 * seconds:.1f}"


@with_track_options
@keeping_inputs()
def race(
    track_options: dict[str, Any],
    drivers: Annotated[
        list[str],
        Argument(
            metavar="DRIVER",
            help="Driver files, run folders, built-in drivers, ONNX models or web services' URLs.",
        ),
    ],
    track: Annotated[
        str | None,
        Option(
            "--track",
            metavar="TRACK",
            help="The track. The default is the first run's, or parkland for built-in drivers.",
        ),
    ] = None,
    laps: Annotated[
        int,
        Option(
            metavar="N", help="The number of laps, of which the first is from a standing start."
        ),
    ] = 3,
    ghosts: Annotated[
        bool,
        Option("--ghosts", help="Hold a time trial, in which each car drives as it would alone."),
    ] = False,
    seed: Annotated[int, Option(metavar="N", help="The seed of the sensors' noise.")] = 1,
    settings: SetFlag = None,
    trace: Annotated[
        Path | None, Option(metavar="F.csv", help="Write every car's state at every step.")
    ] = None,
    replay: Annotated[
        Path | None, Option(metavar="F.html", help="Write an offline page that plays the race.")
    ] = None,
    car: CarFlag = None,
    observations: ObservationsFlag = None,
    actions: ActionsFlag = None,
    recipe: Annotated[
        str | None,
        Option(
            "--recipe",
            metavar="RECIPE",
            help="The car and columns of a web service that describes none. The default is "
            "imitation.",
        ),
    ] = None,
    patience_s: Annotated[
        float, Option(metavar="S", help="Drop a web service's answer that is this late, and brake.")
    ] = 1.0,
    as_json: JsonFlag = False,
) -> None:
    """Race drivers, and print their places and times. --set 2.pace=0.8 slows only the second."""
    from lapcraft.io.settings import parse_settings
    from lapcraft.learn.racing import race as races
    from lapcraft.learn.racing.home_track import home_track
    from lapcraft.learn.racing.standings import beside_ideal
    from lapcraft.model.tracks.load import load_track

    course = (
        home_track(drivers, recipe, **track_options)
        if track is None
        else load_track(track, **track_options)
    )
    results = races.race(
        with_policies(drivers, observations=observations, actions=actions),
        track=course,
        car=car,
        laps=laps,
        ghosts=ghosts,
        seed=seed,
        settings=parse_settings(settings or []),
        trace=trace,
        replay=replay,
        recipe=recipe,
        patience_s=patience_s,
    )
    alone = ghosts or len(results) == 1

    def best(result: races.RaceResult) -> str:
        # A circuit's ideal lap is a flying one, and a grid shortens an open road.
        whole_road = not course.closed and alone
        comparable = len(result.laps_s) > 1 or whole_road
        return beside_ideal(min(result.laps_s), result.ideal_lap_s if comparable else None)

    def counts(result: races.RaceResult) -> dict[str, int]:
        if alone:
            return {"contacts": result.contacts}
        return {
            "wall contacts": result.wall_contacts,
            "car contacts": result.car_contacts,
            "passes": result.passes,
        }

    def off_road(result: races.RaceResult) -> dict[str, object]:
        return {"excursions": result.excursions, "off road (s)": f"{result.off_road_s:.2f}"}

    rows = [
        {
            "place": result.place,
            "driver": result.driver,
            "ended": result.ended + f" at {result.distance_m:.0f} m" * (result.time_s is None),
            "time (s)": "-" if result.time_s is None else f"{result.time_s:.2f}",
            "gap (s)": "-" if result.gap_s is None or result.place == 1 else f"+{result.gap_s:.2f}",
            "best": best(result) if result.laps_s else "-",
            **counts(result),
            **(off_road(result) if course.off_road else {}),
            "laps (s)": " ".join(f"{lap:.2f}" for lap in result.laps_s) or "-",
        }
        for result in sorted(results, key=lambda result: result.place)
    ]
    shown = [name for name in rows[0] if len(rows) > 1 or name not in _BETWEEN_CARS]
    text = table(shown, ([row[name] for name in shown] for row in rows))
    if latencies := [(result.driver, result.latency) for result in results if result.latency]:
        lines = (
            [name, each.answers, each.stale, each.failures, _ms(each.p50_s), _ms(each.p99_s)]
            for name, each in latencies
        )
        text += "\n\n" + table(_OF_A_SERVICE, lines)
    emit({"results": [asdict(result) for result in results]}, text, as_json)
    for name, path in (("Trace", trace), ("Replay", replay)):
        if path:
            note(f"{name}: {path}")

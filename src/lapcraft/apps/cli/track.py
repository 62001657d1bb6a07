"""`lapcraft track`: look at a track, convert or generate one, or list the built-in ones."""

from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from lapcraft.apps.cli.output import JsonFlag, emit, table
from lapcraft.apps.cli.track_options import TRACK_HELP, with_track_options
from lapcraft.io.errors import InputError, whole_number
from lapcraft.io.files import check_new, check_writable, keeping_inputs, marked_texts
from lapcraft.model.tracks.listing import dimensions, stored_listing

if TYPE_CHECKING:
    from lapcraft.model.cars.body import Body
    from lapcraft.model.ideal import IdealLap
    from lapcraft.model.tracks.track import Track

app = typer.Typer(help="Look at, convert, generate and list tracks.", no_args_is_help=True)

TrackArgument = Annotated[str, typer.Argument(metavar="TRACK", help=TRACK_HELP)]

OverwriteFlag = Annotated[bool, Option("--overwrite", help="Replace existing track files.")]

_MAX_SEED, _MAX_COUNT, _MAX_DRAWN = 10**17, 10_000, 200
_GENERATED = r'"format": "lapcraft-track",\s+"version": \d+,\s+"name": "random:{seed}"'
"""This tells a track that `generate` wrote from a user's file of the same name."""


class Coordinates(StrEnum):
    METRES = "metres"
    FILE = "file"


@app.command()
@with_track_options
@keeping_inputs()
def show(
    source: TrackArgument,
    png: Annotated[
        Path | None,
        Option(
            metavar="F",
            help="Draw the walls, the route, the start and the ideal line to this file.",
        ),
    ] = None,
    car: Annotated[
        str | None,
        Option(
            "--car",
            metavar="CAR",
            help="The car of the ideal lap. The default is the preset that suits the road.",
        ),
    ] = None,
    raceline: Annotated[
        Path | None, Option(metavar="F.csv", help="Write the ideal lap in F1TENTH's format.")
    ] = None,
    frame: Annotated[
        Coordinates | None,
        Option(
            metavar="metres|file",
            help="The raceline's coordinates. The default is file for a game's walls, and "
            "otherwise metres.",
        ),
    ] = None,
    as_json: JsonFlag = False,
    *,
    track_options: dict[str, Any],
) -> None:
    """Describe or draw a track. It gives the size, the ideal lap, and any guesses and warnings."""
    from lapcraft.model.cars.load import AUTOMATIC, build_car, car_table
    from lapcraft.model.cars.presets import preset_for
    from lapcraft.model.ideal import ideal_lap
    from lapcraft.model.ideal.raceline import write_raceline
    from lapcraft.model.tracks.load import load_track
    from lapcraft.model.tracks.source_check import SEE_PICTURE, MisreadError

    if frame and not raceline:
        raise InputError("--frame chooses a raceline's coordinates. Add --raceline F.csv.")
    _check_output(png, ".png")
    _check_output(raceline, ".csv")
    try:
        track = load_track(source, **track_options)
    except MisreadError as error:
        if not (png and error.track):
            raise
        usual = build_car({"preset": preset_for(error.track.width_min_m)}, None, source)
        _draw(error.track, usual, None, png)
        message = str(error).replace(SEE_PICTURE, f"Drew what was found in {png}.")
        raise InputError(message) from None
    body = build_car(car_table(car or AUTOMATIC), track.width_min_m, "--car")
    try:
        lap = ideal_lap(track, body)
    except InputError as error:
        if raceline:
            raise
        lap, track = None, replace(track, warnings=(*track.warnings, str(error)))
    ideal = {"car": body.name, "ideal_lap_s": lap.time_s if lap else None}
    own = 0 if track.waypoints is None else len(track.waypoints)
    places = {"starts": len(track.starts), "waypoints": own}
    places |= {"obstacles": len(track.obstacles), "paths": len(track.paths)}
    places |= {"patches": len(track.patches), "open_edges": bool(track.off_road)}
    payload = dimensions(track) | places | ideal | _warnings_and_guesses(track)
    lines = [track.summary, *track.notes]
    if own or len(track.starts) > 1:
        lines.append(f"Starts: {len(track.starts)}; waypoints: {own or 'along the route'}")
    moving = sum(obstacle.moves for obstacle in track.obstacles)
    if track.obstacles:
        lines.append(f"Obstacles: {len(track.obstacles) - moving} fixed, {moving} moving")
    if ground := track.off_road:
        lines.append(
            f"Open edges, onto ground of grip {ground.grip:g} and drag {ground.drag_per_s:g}/s"
        )
    if kinds := [patch.kind for patch in track.patches]:
        counts = (f"{kinds.count(kind)} {kind}" for kind in dict.fromkeys(kinds))
        lines.append(f"Patches: {', '.join(counts)}")
    if track.paths:
        lines.append(f"Further paths: {', '.join(f'{p.length_m:,.0f} m' for p in track.paths)}")
    if lap:
        what = "lap" if track.closed else "time from a standing start"
        lines.append(f"Ideal {what} in the {body.name}: {lap.time_s:.2f} s")
        lines[-1] += ", as if the moving obstacles were not there" if moving else ""
    if lap and raceline:
        as_in_file = frame is Coordinates.FILE if frame else track.frame.game
        write_raceline(lap, raceline, track.frame if as_in_file else None)
        payload["raceline_path"] = str(raceline)
        units = "the track file's coordinates" if as_in_file else "metres"
        lines.append(f"Wrote {raceline}, in {units} (--frame chooses)")
    if png:
        _draw(track, body, lap, png)
        payload["png_path"] = str(png)
        lines.append(f"Drew {png}")
    emit(payload, "\n".join(lines), as_json)


@app.command()
def generate(
    seed: Annotated[
        int, Option(metavar="N", help="The first track's seed. The rest count up.")
    ] = 1,
    count: Annotated[int, Option(metavar="N", help="The number of tracks.")] = 1,
    length_m: Annotated[
        float | None,
        Option(
            metavar="METRES", help="The length of a lap. By default the seed chooses 2 to 7 km."
        ),
    ] = None,
    difficulty: Annotated[
        float | None,
        Option(
            metavar="0..1",
            help="From wide and flowing to narrow and tight. By default the seed chooses.",
        ),
    ] = None,
    width_m: Annotated[
        float | None,
        Option(
            metavar="METRES",
            help="One width for the whole road. Under 6 m, the circuit is a scale model.",
        ),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="PATH", help="A folder, or for one track a .json or .csv file.")
    ] = None,
    png: Annotated[
        Path | None, Option(metavar="F", help="Draw up to 200 tracks on one sheet.")
    ] = None,
    overwrite: OverwriteFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Make circuits from seeds. With no other flag, seed N is the track random:N."""
    from lapcraft.model.tracks.generator import generate_track
    from lapcraft.model.tracks.writers import write_track

    whole_number("--seed", seed, 0, _MAX_SEED)
    whole_number(
        "--count with --png" if png else "--count", count, 1, _MAX_DRAWN if png else _MAX_COUNT
    )
    _check_output(png, ".png")
    seeds = range(seed, seed + count)
    paths = _generated_paths(out, seeds)
    for each, new in zip(seeds, paths, strict=True):
        if new:
            ours = new == out or bool(marked_texts(new, _GENERATED.format(seed=each)))
            check_new(new, overwrite=overwrite, ours=ours)
    drawn, entries, rows = [], [], []
    for each, path in zip(seeds, paths, strict=True):
        track = generate_track(each, length_m=length_m, difficulty=difficulty, width_m=width_m)
        if path:
            write_track(track, path)
        drawn += [track] if png else []
        entries.append({**dimensions(track), "seed": each, "track_path": path and str(path)})
        rows.append([each, f"{track.length_m:,.0f} m", track.width_text, path or "-"])
    payload: dict[str, Any] = {"tracks": entries}
    lines = [table(["Seed", "Length", "Width", "File"], rows)]
    if png:
        from lapcraft.view.pictures.figure import save_picture
        from lapcraft.view.pictures.track_sheet import draw_sheet

        save_picture(draw_sheet(drawn), png)
        payload["png_path"] = str(png)
        lines.append(f"Drew {png}")
    elif not out:
        lines.append("Nothing was saved. Pass --out for files, or --png for a picture.")
    emit(payload, "\n".join(lines), as_json)


@app.command()
@with_track_options
@keeping_inputs()
def convert(
    source: TrackArgument,
    out: Annotated[
        Path,
        typer.Argument(
            metavar="OUT", help="The file to write: a .json track or a .csv centre line."
        ),
    ],
    overwrite: OverwriteFlag = False,
    as_json: JsonFlag = False,
    *,
    track_options: dict[str, Any],
) -> None:
    """Write a track as Lapcraft's JSON, or as a centre line."""
    from lapcraft.model.tracks.load import load_track
    from lapcraft.model.tracks.writers import write_track

    track = load_track(source, **track_options)
    check_new(out, overwrite=overwrite)
    track = write_track(track, out)
    payload = {"track_path": str(out), **dimensions(track), **_warnings_and_guesses(track)}
    emit(payload, "\n".join([track.summary, *track.notes, f"Wrote {out}"]), as_json)


@app.command("list")
def list_tracks(as_json: JsonFlag = False) -> None:
    """List the built-in tracks."""
    tracks = stored_listing()
    rows = [
        [each["name"], f"{each['length_m']:,.0f} m", each.pop("width"), each["description"]]
        for each in tracks
    ]
    emit({"tracks": tracks}, table(["Name", "Length", "Width", "Character"], rows), as_json)


def _draw(track: "Track", car: "Body", lap: "IdealLap | None", png: Path) -> None:
    from lapcraft.view.pictures.annotated_track import draw
    from lapcraft.view.pictures.figure import save_picture

    save_picture(draw(track, car, lap), png)


def _warnings_and_guesses(track: "Track") -> dict[str, Any]:
    return {"warnings": list(track.warnings), "guesses": list(track.guesses)}


def _generated_paths(out: Path | None, seeds: range) -> list[Path | None]:
    if out is None:
        return [None] * len(seeds)
    if out.is_dir() or not out.suffix:
        return [out / f"random-{seed}.json" for seed in seeds]
    if len(seeds) > 1:
        raise InputError(f"{out} names one file, for {len(seeds)} tracks. Give --out a folder.")
    return [out]


def _check_output(path: Path | None, suffix: str) -> None:
    """Refuse, before any work, a file that should not or could not be written."""
    if path is None:
        return
    if path.suffix.lower() != suffix:
        raise InputError(
            f"{path}: this will be a {suffix[1:].upper()} file. End its name in {suffix}."
        )
    check_writable(path)

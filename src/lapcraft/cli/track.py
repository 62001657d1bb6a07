"""`lapcraft track`: look at a track, convert one, or list the built-in ones."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lapcraft.cli.output import JsonFlag, emit, table
from lapcraft.cli.track_options import TRACK_HELP, with_track_options
from lapcraft.errors import InputError

if TYPE_CHECKING:
    from lapcraft.tracks.track import Track

app = typer.Typer(help="Look at, convert and list tracks.", no_args_is_help=True)

TrackArgument = Annotated[str, typer.Argument(metavar="TRACK", help=TRACK_HELP)]


@app.command()
@with_track_options
def show(
    source: TrackArgument,
    png: Annotated[Path | None, typer.Option(metavar="F", help="Draw it to this file.")] = None,
    as_json: JsonFlag = False,
    *,
    track_options: dict[str, Any],
) -> None:
    """Describe a track, with whatever was guessed and whatever looks wrong."""
    from lapcraft.tracks.load import load_track

    track = load_track(source, **track_options)
    payload = _figures(track) | {"ideal_lap_s": None, **_remarks(track)}
    lines = [track.summary, *track.notes]
    if png is not None:
        _refuse_overwriting(source, png)
        from lapcraft.report.track_picture import save_picture

        save_picture(track, png)
        payload["png_path"] = str(png)
        lines.append(f"Drew {png}")
    emit(payload, "\n".join(lines), as_json)


@app.command()
@with_track_options
def convert(
    source: TrackArgument,
    out: Annotated[
        Path, typer.Argument(metavar="OUT", help="A .json track or a .csv centre line.")
    ],
    as_json: JsonFlag = False,
    *,
    track_options: dict[str, Any],
) -> None:
    """Write a track as Lapcraft's own JSON, or as a centre line with widths."""
    from lapcraft.tracks.load import load_track
    from lapcraft.tracks.writers import write_track

    track = load_track(source, **track_options)
    _refuse_overwriting(source, out)
    track = write_track(track, out)
    payload = {"path": str(out), **_figures(track), **_remarks(track)}
    emit(payload, "\n".join([track.summary, *track.notes, f"Wrote {out}"]), as_json)


@app.command("list")
def list_tracks(as_json: JsonFlag = False) -> None:
    """List the built-in tracks."""
    from lapcraft.tracks.builtin import DESIGNS
    from lapcraft.tracks.load import load_track

    tracks = [(load_track(name), design.summary) for name, design in DESIGNS.items()]
    rows = [
        [track.name, f"{track.length_m:,.0f} m", track.width_text, summary]
        for track, summary in tracks
    ]
    payload = {"tracks": [_figures(track) | {"summary": summary} for track, summary in tracks]}
    emit(payload, table(["Name", "Length", "Width", "Character"], rows), as_json)


def _figures(track: "Track") -> dict[str, Any]:
    return {
        "name": track.name,
        "length_m": track.length_m,
        "closed": track.closed,
        "width_min_m": track.width_min_m,
        "width_max_m": track.width_max_m,
    }


def _remarks(track: "Track") -> dict[str, Any]:
    return {"warnings": list(track.warnings), "guesses": list(track.guesses)}


def _refuse_overwriting(source: str, out: Path) -> None:
    try:
        same = out.samefile(Path(source).expanduser())
    except (OSError, RuntimeError):
        return
    if same:
        raise InputError(f"{out} is the track that is being read. Choose another name to write.")

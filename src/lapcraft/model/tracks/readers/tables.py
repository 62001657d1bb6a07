"""Delimited text, whose columns say which kind of track it holds."""

from pathlib import Path

from lapcraft.io.tables import Heading, read_table
from lapcraft.model.tracks.limits import MAX_ROUTE_POINTS
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.readers import borders_csv, centre_line_csv, cones, game_csv, gps_csv
from lapcraft.model.tracks.readers.border_names import paired_or_alone
from lapcraft.model.tracks.track import Track

KINDS = (cones, borders_csv, gps_csv, game_csv)
"""Each has the `NAMES` of its columns, `fits(table)` and `read(table, options)`."""


def read(path: Path, options: TrackOptions) -> Track:
    table = read_table(path, _is_known, MAX_ROUTE_POINTS)
    kind = next((kind for kind in KINDS if kind.fits(table)), centre_line_csv)

    def read_both(files: list[Path]) -> Track | None:
        tables = [table if f == path else read_table(f, _is_known, MAX_ROUTE_POINTS) for f in files]
        return borders_csv.read_pair(path.stem, tables, options)

    if kind in (centre_line_csv, gps_csv) and options.pick is None:
        return paired_or_alone(path, read_both, lambda: kind.read(table, options))
    track: Track = kind.read(table, options)
    return track


def _is_known(text: str) -> bool:
    heading = Heading.parse(text)
    return any(heading.means(name) for kind in (centre_line_csv, *KINDS) for name in kind.NAMES)

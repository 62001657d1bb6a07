"""A logger's latitudes and longitudes in delimited text."""

import numpy as np

from lapcraft.io.tables import Name, Table
from lapcraft.model.tracks.gps import track_from_degrees
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.readers.centre_line_csv import AXES
from lapcraft.model.tracks.track import Track

NAMES = (
    Name("lon lng long longitude", "gps pos position"),
    Name("lat latitude", "gps pos position"),
)


def fits(table: Table) -> bool:
    def has(name: Name) -> bool:
        return any(heading.means(name) for heading in table.headings or ())

    return all(map(has, NAMES)) and not (has(AXES["x"]) and has(AXES["y"]))


def read(table: Table, options: TrackOptions) -> Track:
    columns = [
        table.numbers(table.find(name) or 0, what, "degrees, such as 50.3356")
        for name, what in zip(NAMES, ("the longitude", "the latitude"), strict=True)
    ]
    return track_from_degrees(table.path.stem, np.column_stack(columns), options, table.path)

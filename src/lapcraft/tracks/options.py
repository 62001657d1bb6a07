"""What a user can say about a track that its file does not."""

from typing import Literal

from pydantic import Field

from lapcraft.errors import InputError
from lapcraft.schema import Schema
from lapcraft.tracks.limits import MAX_WIDTH_M, MIN_WIDTH_M
from lapcraft.tracks.track import Track


class TrackOptions(Schema):
    """Each overrides the file, or a reader's guess. None leaves the choice to them."""

    width_m: float | None = Field(default=None, ge=MIN_WIDTH_M, le=MAX_WIDTH_M)
    """One width for the whole road, half on each side of the line."""
    closed: bool | None = None
    """A circuit, or a road that is driven from end to end."""
    crossing: Literal["bridge", "flat"] | None = None
    """What is built where the road crosses itself."""
    reverse: bool = False
    """Drive the other way."""


def check_fixed_walls(options: TrackOptions, track: Track, source: object) -> None:
    """Refuse options that would have to move the walls of a track that brings its own."""
    bridged = any(wall.level is not None for wall in track.walls)
    changes = {
        "--width-m": options.width_m is not None
        and not options.width_m == track.width_min_m == track.width_max_m,
        "--closed" if options.closed else "--open": options.closed not in (None, track.closed),
        "--crossing": options.crossing == "flat" and bridged,
    }
    for flag, would_change in changes.items():
        if would_change:
            raise InputError(
                f"{source}: this track has its own walls, which {flag} cannot change. Leave it "
                'out, or first make a centre line with "lapcraft track convert TRACK line.csv".'
            )

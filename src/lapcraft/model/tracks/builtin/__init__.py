"""Lapcraft's own tracks. A new one is a file here and a line in `DESIGNS`; then see `listing`."""

from typing import Protocol

from lapcraft.model.tracks.builtin import arenas, boxes, circuits, oval, sketch, town
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.track import Track


class Design(Protocol):
    """A `RoundedRoad`, or anything else that can build a track."""

    @property
    def summary(self) -> str:
        """Its line in `lapcraft track list`."""

    def build(self, name: str, options: TrackOptions) -> Track:
        """A design with walls of its own applies the options with `transform.with_fixed_walls`."""


DESIGNS: dict[str, Design] = {
    "parkland": circuits.PARKLAND,
    "airfield": circuits.AIRFIELD,
    "flyover": circuits.FLYOVER,
    "hangar": circuits.HANGAR,
    "hillclimb": circuits.HILLCLIMB,
    "boxes": boxes.BOXES,
    "arena-1": arenas.ONE,
    "arena-2": arenas.TWO,
    "arena-3": arenas.THREE,
    "arena-4": arenas.FOUR,
    "arena-5": arenas.FIVE,
    "arena-6": arenas.SIX,
    "arena-7": arenas.SEVEN,
    "arena-8": arenas.EIGHT,
    "oval": oval.OVAL,
    "town": town.TOWN,
    "sketch": sketch.SKETCH,
}

NAMES = tuple(DESIGNS)
DEFAULT = "parkland"

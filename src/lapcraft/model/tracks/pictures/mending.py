"""The whole of a painted road, where lines across it or a change of colour cut it in pieces."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from lapcraft.model.tracks.pictures import start_line
from lapcraft.model.tracks.pictures.regions import Layer
from lapcraft.model.tracks.pictures.search import FoundRoad, NoRoadError, find_road
from lapcraft.model.tracks.track import Floats

_MOST_CUTS = 6
_LEAST_GAIN_WIDTHS = 4.0
"""An open road that would grow by less than this ends at a painted line."""
_SAME_WIDTH = 1.3
"""Colours that make a road wider by more than this factor are its kerbs or verges."""
_CASED_WIDTH = 2.5
"""Sectors may lie in a border that makes them this much wider."""

Mended = tuple[FoundRoad, list[Floats]]
"""A road, and the place of each line across it that was taken for paint."""


def whole_road(layers: Sequence[Layer], closed: bool | None, at: Floats | None) -> Mended:
    """The road of one colour; or of all but the ground's, if that goes on where the other ends."""
    try:
        found, cuts = mended_road(layers, closed, at)
    except NoRoadError:
        if (mixed := _in_all_colours(layers, closed, at)) is None:
            raise
        return mixed
    middle, layer = found.middle, found.region.layer
    is_ground = layer.solid is None
    if middle.closed and (found.unmistakable or (is_ground and not cuts)):
        return found, cuts
    if is_ground and at is not None:
        return found, cuts
    if mixed := _in_all_colours(layers, closed, at):
        other = mixed[0].middle
        if (
            layer.solid is None
        ):  # The inside of a line that is the road, or a road inside its outline.
            better = other.closed and (mixed[0].score > found.score or not found.even)
        else:
            columns, rows = other.points.astype(np.intp).T
            recoloured = ~(layer.mask[rows, columns] | layer.solid[rows, columns])
            gain = other.steps @ recoloured / other.width()
            wider = other.width() / middle.width()
            growth = (other.length - middle.length) / other.width()
            closes = other.closed > middle.closed and growth > 0 and wider < _SAME_WIDTH
            alike = 1 / _SAME_WIDTH < wider < _CASED_WIDTH
            fits = alike or (other.closed and not found.unmistakable)
            better = gain > 1 and (closes or (growth > _LEAST_GAIN_WIDTHS and fits))
        if better:
            return mixed
    if is_ground and closed is None and not middle.closed and not found.even:
        raise NoRoadError(
            "an uneven area inside a line that is too thin or too broken to be a road"
        )
    return found, cuts


def _in_all_colours(
    layers: Sequence[Layer], closed: bool | None, at: Floats | None
) -> Mended | None:
    """A clear road in all that is not ground, or failing that, not the next largest colour."""
    ground, *others = sorted(layers, key=lambda it: (it.solid is not None, -it.mask.sum()))
    for unpainted in [ground.mask, ground.mask | others[0].mask][: 1 + (len(others) > 2)]:
        with suppress(NoRoadError):
            # Nothing is solid, since sectors are often drawn with gaps between them.
            paint = Layer("painted", ~unpainted, np.zeros_like(unpainted), painted=True)
            mixed = mended_road([paint], closed, at)
            if mixed[0].unmistakable:
                return mixed
    return None


def mended_road(layers: Sequence[Layer], closed: bool | None, at: Floats | None) -> Mended:
    """The best road in any one layer, carried on under any lines that cut it."""
    try:
        found = find_road(layers, None if closed else closed, at)
    except NoRoadError:
        if not closed:
            raise
        return find_road(layers, closed, at), []
    longer, insisted = found, bool(closed)
    best: Mended = found, []
    cuts: list[Floats] = []
    for _ in range(_MOST_CUTS):
        inside = longer.middle.points[len(longer.middle.points) // 2]
        if cut := start_line.cut_in(longer, insisted):
            return find_road([cut[0]], closed, inside), [*cuts, cut[1]]
        if closed is False or not (cut := start_line.cut_ahead(longer, insisted)):
            break
        try:
            longer, cuts = find_road([cut[0]], None, inside), [*cuts, cut[1]]
        except NoRoadError:
            break
        if _is_ground(longer):
            break
        if longer.middle.closed:
            return longer, cuts
        gain = longer.middle.length - best[0].middle.length
        if longer.unmistakable and gain > _LEAST_GAIN_WIDTHS * found.middle.width():
            best = longer, cuts
    return (find_road(layers, closed, at), []) if closed and not found.middle.closed else best


def _is_ground(found: FoundRoad) -> bool:
    """Whether it has run out into the ground round the track, which reaches every corner."""
    rows, columns = found.region.layer.mask.shape
    corners = np.array([[2, 2], [columns - 2, 2], [2, rows - 2], [columns - 2, rows - 2]], float)
    return bool(found.region.holds(corners).sum() > 2)

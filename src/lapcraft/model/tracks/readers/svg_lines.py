"""The lines that an SVG file draws, as polylines in the units of its viewBox."""

import io
import re
from collections import Counter
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
import svgelements as svg
from lxml.etree import tostring

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.geometry import length_of, norm, path_of
from lapcraft.model.tracks.readers.safe_xml import Element, read_xml
from lapcraft.model.tracks.readers.svg_styles import apply_styles, linked, paints
from lapcraft.model.tracks.smoothing import distinct
from lapcraft.model.tracks.track import Floats

MAX_BYTES = 8 * 2**20
MAX_ELEMENTS = 20_000
MAX_SEGMENTS = 50_000

_NOT_LINES = frozenset({"text", "image", "marker", "mask", "metadata", "foreignObject", "script"})
_NUMBER = re.compile(r"[-+]?(?:\d*\.)?\d+(?:[eE][-+]?\d+)?")
_JOIN_SHARE = 0.01
"""Ends nearer than this share of the drawing's size were meant to meet."""
_MOST_JOINED = 300


class Line(NamedTuple):
    points: Floats
    """(n, 2), with y down. A closed line does not repeat its first point."""
    closed: bool
    stroked: bool
    names: tuple[str, ...]
    pen: tuple[float, str]
    """The stroke's width and colour."""
    shape: int
    """Equal for the subpaths of one element."""

    @property
    def length(self) -> float:
        return length_of(self.points, self.closed)


class SvgContents(NamedTuple):
    lines: list[Line]
    """At least one. Pieces are joined; repeats, backgrounds and specks are left out."""
    shapes: list[list[Line]]
    """The subpaths of each element that can enclose an area, as they were drawn."""


def read_drawing(path: Path) -> SvgContents:
    root = read_xml(path, "svg", MAX_BYTES)
    tags = Counter(element.tag for element in root.iter())
    try:
        _check_size(root, path)
        lines = _drawn(root, path)
    except InputError:
        raise
    except Exception as error:  # svgelements can raise anything on a damaged drawing.
        reason = f" ({error!s:.80})" if str(error) else ""
        raise InputError(
            f"{path}: a path or shape in it cannot be read{reason}. Save it again as plain SVG."
        ) from None
    if not lines:
        found = ", ".join(f"{count} <{tag!s}>" for tag, count in tags.most_common(4))
        raise InputError(
            f"{path}: draws no line to drive along; it holds {found}. Draw the centre line as a "
            "path with a stroke that shows, or save a picture as PNG."
        )
    size = float(np.ptp(max(lines, key=lambda line: line.length).points, axis=0).max())
    outlines = (line for line in lines if line.closed or not line.stroked)
    shapes = [list(each) for _, each in groupby(outlines, lambda line: line.shape)]
    lines = _joined(_without_repeats(lines), _JOIN_SHARE * size, lambda line: line.pen)
    # Sectors differ only in colour.
    lines = _joined(lines, _JOIN_SHARE * size, lambda line: (line.stroked, line.pen[0]))
    longest = max(line.length for line in lines)
    lines = [line for line in lines if line.length > longest / 50]
    return SvgContents([line for line in lines if not _is_background(line, lines)] or lines, shapes)


def _check_size(root: Element, path: Path) -> None:
    """Count the elements as they will be drawn, with each <use> standing for what it names."""
    by_id = {element.get("id"): element for element in root.iter()}
    waiting, count, numbers = [root], 0, 0
    while waiting:
        element = waiting.pop()
        count += 1
        numbers += len(_NUMBER.findall(element.get("d") or element.get("points") or ""))
        if count > MAX_ELEMENTS or numbers > 6 * MAX_SEGMENTS:
            raise InputError(
                f"{path}: draws more than the limit of {MAX_ELEMENTS:,} elements or "
                f"{MAX_SEGMENTS:,} curves. Save a copy with only the track in it."
            )
        waiting += element
        if element.tag == "use" and (target := linked(element, by_id)) is not None:
            waiting.append(target)


def _drawn(root: Element, path: Path) -> list[Line]:
    for parent in list(root.iter()):
        parent[:] = [child for child in parent if child.tag not in _NOT_LINES]
    # With no viewport to fit, the coordinates stay as the file has them.
    box = [float(number) for number in _NUMBER.findall(root.attrib.pop("viewBox", ""))]
    if len(box) == 4:
        root.attrib.update({"width": str(box[2]), "height": str(box[3])})
    apply_styles(root, path)
    document = svg.SVG.parse(io.BytesIO(tostring(root)), reify=False, on_error="raise")
    lines = []
    for number, shape in enumerate(document.elements()):
        if not isinstance(shape, svg.Shape):
            continue
        stroked = paints(shape.values, "stroke")
        if not (stroked or paints(shape.values, "fill")):
            continue
        label = next((v for k, v in shape.values["attributes"].items() if "}label" in k), None)
        names = tuple(name for name in (label, shape.id) if name)
        matrix = shape.transform
        turn = np.array([[matrix.a, matrix.b], [matrix.c, matrix.d]], dtype=np.float64)
        for points, closed in _subpaths(shape.segments(transformed=False)):
            points = points @ turn + [float(matrix.e), float(matrix.f)]
            if not np.abs(points).max() < 1e12:
                raise InputError(f"{path}: a coordinate is too large. Save it again as plain SVG.")
            points = distinct(points, closed)
            if len(points) > 1:
                pen = shape.stroke_width, str(shape.stroke)
                lines.append(Line(points, closed, stroked, names, pen, number))
    return _on_page(lines, box) if len(box) == 4 else lines


def _on_page(lines: list[Line], view_box: list[float]) -> list[Line]:
    """Without drafts that lie beside the page, if the page frames the rest."""
    low, high = np.cumsum(np.reshape(view_box, (2, 2)), axis=0)
    shown = [
        line
        for line in lines
        if (line.points.max(axis=0) >= low).all() and (line.points.min(axis=0) <= high).all()
    ]
    framed = [
        bool(((low <= line.points) & (line.points <= high)).all())
        for line in shown
        if not _is_box(line)
    ]
    return shown if framed and all(framed) else lines


def _subpaths(segments: Any) -> list[tuple[Floats, bool]]:
    found: list[tuple[Floats, bool]] = []
    pieces: list[Floats] = []
    along = np.linspace(0, 1, 33 if len(segments) < 2000 else 5)
    for segment in [*segments, svg.Move()]:
        ends = isinstance(segment, svg.Move | svg.Close)
        if ends and pieces:
            found.append((np.vstack(pieces), isinstance(segment, svg.Close)))
            pieces = []
        elif isinstance(segment, svg.Line):
            pieces.append(np.array([tuple(segment.start), tuple(segment.end)], dtype=np.float64))
        elif not ends:
            pieces.append(np.array(segment.npoint(along), dtype=np.float64))
    return found


def _without_repeats(lines: list[Line]) -> list[Line]:
    """One of each line that is drawn several times, as a road under its markings is."""
    seen: dict[bytes, Line] = {}
    for line in lines:
        key = line.points.round(3).tobytes()
        if key not in seen or line.stroked > seen[key].stroked:
            seen[key] = line
    return list(seen.values())


def _joined(lines: list[Line], reach: float, kind: Callable[[Line], object]) -> list[Line]:
    """Chain open lines of a kind whose ends meet, longest first; close those that come round."""
    loose = sorted(
        (i for i, ln in enumerate(lines) if not ln.closed), key=lambda i: -lines[i].length
    )
    result = dict(enumerate(lines))
    loose = loose[:_MOST_JOINED]
    while loose:
        index = loose.pop(0)
        line, points = lines[index], lines[index].points
        for _ in range(2):  # On from its end, and then back from its start.
            while alike := [other for other in loose if kind(lines[other]) == kind(line)]:
                gaps = norm(np.array([lines[i].points[[0, -1]] for i in alike]) - points[-1])
                which, end = np.unravel_index(gaps.argmin(), gaps.shape)
                if gaps.min() > min(reach, norm(points[-1] - points[0])):
                    break
                piece = result.pop(alike[which]).points[:: -1 if end else 1]
                loose.remove(alike[which])
                points = np.vstack([_cut_back(points, piece[0]), piece])
            points = points[::-1]
        closed = norm(points[-1] - points[0]) <= min(reach, length_of(points, False) / 50)
        points = distinct(_cut_back(points, points[0]) if closed else points, bool(closed))
        result[index] = line._replace(points=points, closed=bool(closed))
    return list(result.values())


def _cut_back(points: Floats, joint: Floats) -> Floats:
    """Without an end that may overlap the piece which starts at `joint`."""
    clear = np.flatnonzero(norm(points - joint) > 2 * norm(points[-1] - joint))
    return points[: clear[-1] + 1] if len(clear) else points


def _is_background(line: Line, lines: list[Line]) -> bool:
    """Whether it is an upright rectangle that is only filled, or frames another kind of line."""
    if not _is_box(line):
        return False
    box = shapely.envelope(shapely.LineString(line.points))
    framed = (
        other.length > line.length / 4
        and not _is_box(other)
        and box.covers(shapely.LineString(other.points))
        for other in lines
    )
    return not line.stroked or any(framed)


def _is_box(line: Line) -> bool:
    if not line.closed or len(line.points) != 4:
        return False
    steps = np.abs(np.diff(path_of(line.points, closed=True), axis=0))
    return bool((steps.min(axis=1) <= 1e-6 * steps.max(axis=1)).all())

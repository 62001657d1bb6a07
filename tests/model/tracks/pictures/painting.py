"""Pictures of roads whose true middle is known. Coordinates are pixels, y down."""

import numpy as np
import shapely
from PIL import Image, ImageDraw, ImageFilter
from scipy.interpolate import CubicSpline

from lapcraft.model.tracks.measure import first_blockage

WHITE, BLACK, GREEN = (255, 255, 255), (0, 0, 0), (34, 177, 76)
SIZE = (960, 540)


def curve(knots, closed=True):
    knots = np.array([*knots, knots[0]] if closed else knots, float)
    along = np.r_[0, np.cumsum(np.hypot(*np.diff(knots, axis=0).T))]
    spline = CubicSpline(along, knots, bc_type="periodic" if closed else "natural")
    return shapely.LineString(spline(np.linspace(0, along[-1], 500)))


CIRCUIT = curve(
    [(300, 470), (480, 470), (660, 470), (860, 420), (850, 120), (680, 90), (560, 270),
     (400, 250), (290, 80), (100, 130), (110, 420)]
)  # fmt: skip
SNAKE = curve([(70, 450), (250, 110), (470, 420), (680, 120), (890, 400)], closed=False)
_TURN = np.linspace(0, 2 * np.pi, 500)
EIGHT = shapely.LineString(np.c_[480 + 400 * np.cos(_TURN), 270 + 190 * np.sin(2 * _TURN)])


def paint(shapes, ground=WHITE, size=SIZE, zoom=1, blur=0.0):
    """Each (shapely polygon, colour) in turn, with smooth edges."""
    size = (size[0] * zoom, size[1] * zoom)
    image = Image.new("RGBA" if len(ground) == 4 else "RGB", size, ground)
    for shape, colour in shapes:
        stencil = Image.new("L", (2 * size[0], 2 * size[1]))
        pen = ImageDraw.Draw(stencil)
        for part in shapely.get_parts(shape):
            for index, ring in enumerate(shapely.get_rings(part)):
                corners = shapely.get_coordinates(ring) * 2 * zoom
                pen.polygon(corners.ravel().tolist(), fill=0 if index else 255)
        image.paste(colour, mask=stencil.reduce(2))
    return image.filter(ImageFilter.GaussianBlur(blur)) if blur else image


def chequers(x, top, bottom, colours, cell=8, columns=3):
    """A chequered band down from (x, top), as shapes for `paint`."""
    cells = [[], []]
    for row, y in enumerate(range(top, bottom, cell)):
        for column in range(columns):
            left = x + column * cell
            cells[(row + column) % 2].append(shapely.box(left, y, left + cell, y + cell))
    return [(shapely.MultiPolygon(boxes), c) for boxes, c in zip(cells, colours, strict=True)]


def dashes(line, length, period, half_width):
    starts = np.arange(0, line.length - length, period)
    pieces = [
        shapely.LineString(line.interpolate(np.linspace(at, at + length, 4))) for at in starts
    ]
    return shapely.MultiPolygon(list(shapely.buffer(pieces, half_width, cap_style="flat")))


def kerbed(line, half_width=28):
    """A grey road with red and white kerbs and a dashed middle, on a transparent ground."""
    road = line.buffer(half_width)
    red = [
        dashes(edge, 14, 28, 4) for edge in shapely.get_parts(line.buffer(half_width + 4).boundary)
    ]
    return paint(
        [
            (line.buffer(half_width + 8), WHITE),
            *((each, (220, 30, 30)) for each in red),
            (road, (110, 110, 112)),
            (dashes(line, 16, 40, 1.5), WHITE),
        ],
        ground=(0, 0, 0, 0),
    )


def off_line(track, line, zoom=1):
    """How far, in pixels, the route strays from a line."""
    points = shapely.points(track.frame.to_file(track.route.points) / zoom)
    return shapely.distance(line, points).max()


def assert_drivable(track):
    """The route meets no wall, and the start has most of the road's width round it."""
    assert first_blockage(track.route, track.walls) is None
    walls = shapely.MultiLineString([wall.points for wall in track.walls])
    assert walls.distance(shapely.Point(track.starts[0][:2])) > 0.35 * track.width_min_m

"""Drawings, painted pictures and maps."""

import numpy as np
import shapely
from PIL import Image, ImageDraw

from tests.model.tracks.drawings.harness import Drawing, Writer

_COLOURS = ("#e10600", "#00a0de", "#ffd300", "#101060", "#9030c0")
_HIDDEN = (
    '<symbol id="spare"><path stroke="red" d="{}"/></symbol>',
    '<g opacity="0"><path stroke="red" d="{}"/></g>',
    '<style>g>.off{{visibility:hidden}}</style><g><path class="off" stroke="red" d="{}"/></g>',
    '<path fill="none" d="{}"/>',
)


def _data(points, closed):
    return "M" + " ".join(f"{x:.3f},{-y:.3f}" for x, y in points) + "z" * closed


def _svg(road, random, folder, body):
    """With a longer line that is not drawn."""
    draft = random.choice(_HIDDEN).format(_data(1.3 * road.line(10), True))
    text = f'<svg xmlns="http://www.w3.org/2000/svg">{draft}{body}</svg>'
    (folder / "t.svg").write_text(text)
    return Drawing(folder / "t.svg", {"scale": 1})


def _sectors(road, random, gap_m):
    """Two to five stretches, as distances along the road."""
    shares = np.r_[0, random.uniform(1, 3, random.integers(2, 6)).cumsum()]
    ends = road.length_m * shares / shares[-1]
    return [
        np.linspace(start + gap_m * (start > 0 or road.closed), stop, count * road.detail)
        for start, stop, count in zip(ends, ends[1:], np.diff(ends).astype(int) // 4, strict=False)
    ]


def svg_line(road, random, folder):
    paths = [
        f'<path fill="none" stroke="{colour}" d="{_data(road.at(at_m), False)}"/>'
        for at_m, colour in zip(_sectors(road, random, 0.5), _COLOURS, strict=False)
    ]
    return _svg(road, random, folder, "".join(random.permutation(paths)))


def svg_edges(road, random, folder):
    edges = [road.line(4, side) for side in (1, -1)]
    for edge in edges[: random.integers(3)]:  # Two points out of order make a kink.
        at = random.integers(len(edge) - 1)
        edge[[at, at + 1]] = edge[[at + 1, at]] + random.normal(0, 0.2, (2, 2))
    paths = (f'<path fill="none" stroke="black" d="{_data(edge, True)}"/>' for edge in edges)
    return _svg(road, random, folder, "".join(paths))


def svg_sectors(road, random, folder):
    half_m, gap_m = road.width_m / 2, road.width_m * random.choice([-0.2, 0, 0.1, 0.6])
    outlines = (
        np.vstack([road.at(at_m, half_m), road.at(at_m, -half_m)[::-1]])
        for at_m in _sectors(road, random, gap_m)
    )
    paths = [
        f'<path fill="{colour}" d="{_data(outline, random.random() < 0.8)}"/>'
        for outline, colour in zip(outlines, _COLOURS, strict=False)
    ]
    return _svg(road, random, folder, "".join(random.permutation(paths)))


def _painted(road, width_px, ground, shapes):
    """Each (shape in metres, colour) in turn, and the metres to a pixel.

    Ten times the detail is ten times the pixels.
    """
    pixel_m = road.width_m / width_px / np.sqrt(road.detail)
    low, high = road.path.min(axis=0) - 3 * road.width_m, road.path.max(axis=0) + 3 * road.width_m
    image = Image.new("RGB", tuple(2 * ((high - low) / pixel_m).astype(int)), ground)
    for shape, colour in shapes:
        stencil = Image.new("1", image.size)
        for index, ring in enumerate(shapely.get_rings(shapely.get_parts(shape))):
            corners = 2 * (shapely.get_coordinates(ring) - [low[0], high[1]]) * [1, -1] / pixel_m
            ImageDraw.Draw(stencil).polygon(corners.ravel().tolist(), fill=index == 0)
        image.paste(colour, mask=stencil)
    return image.reduce(2), pixel_m, low


def _picture(folder, image, pixel_m, _):
    image.save(folder / "t.png", compress_level=1)
    return Drawing(folder / "t.png", {"scale": pixel_m})


def coloured_line(road, random, folder):
    sectors = _sectors(road, random, road.width_m * random.choice([0, 0, 1.5]))
    shapes = [shapely.LineString(road.at(at_m)).buffer(road.width_m / 2) for at_m in sectors]
    sectors = zip(shapes, random.permutation(_COLOURS).tolist(), strict=False)
    return _picture(folder, *_painted(road, random.uniform(4.5, 9), "white", sectors))


def painted_surfaces(road, random, folder):
    shapes = [(shapely.LineString(road.path).buffer(road.width_m / 2), "#5a5a5a")]
    for share, colour, wide, longest in ((0.3, "#aadcff", 1.1, 6), (0.7, "#ffa000", 0.5, 1.5)):
        at_m = share * road.length_m + np.linspace(0, random.uniform(0.7, longest) * road.width_m)
        patch = shapely.LineString(road.at(at_m)).buffer(wide * road.width_m / 2, cap_style="flat")
        shapes.append((patch, colour))
    return _picture(folder, *_painted(road, random.uniform(17, 22), "#288c32", shapes))


def ros_map(road, random, folder):
    line = shapely.LineString(road.path)
    shapes = [(line.buffer(road.width_m * half), c) for half, c in ((0.6, "black"), (0.5, "white"))]
    ground = str(random.choice(["white", "#cdcdcd"]))
    image, pixel_m, (x, y) = _painted(road, random.uniform(14, 20), ground, shapes)
    image.convert("L").save(folder / "t_map.pgm")
    mode = random.choice(["trinary", "Trinary", "SCALE"])
    text = f"image: t_map.pgm\nresolution: {pixel_m}\norigin: [{x}, {y}, 0]\nmode: {mode}\n"
    (folder / "t_map.yaml").write_text(text)
    np.savetxt(folder / "t_centerline.csv", road.line(0.4), "%.3f", ",", header="x_m,y_m")
    return Drawing(folder / "t_map.yaml")


# A picture's open road gives up over a width to its run-offs, so those roads are long.
WRITERS = {
    "svg line": Writer(svg_line),
    "svg edges": Writer(svg_edges, open_share=0),
    "svg sectors": Writer(svg_sectors, (1200, 2000)),
    "picture line": Writer(coloured_line, (1400, 2500), (10, 13)),
    "picture surfaces": Writer(painted_surfaces, (1400, 1800), (11, 13)),
    "ros map": Writer(ros_map, (220, 300), (1.6, 2)),
}

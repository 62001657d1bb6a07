"""A game's walls, as JSON and as tables."""

import json
from dataclasses import replace

import numpy as np

from tests.model.tracks.drawings.harness import Drawing, Writer


def edges(road, random, narrows=True):
    """Each with its own spacing, start and direction, and perhaps with one narrow place."""
    at_m, depth = random.uniform(0.2, 0.8) * road.length_m, random.choice((0, 0.4, 0.65)) * narrows
    lines = []
    for side in (1, -1):
        count = round(road.length_m / road.width_m / random.uniform(0.3, 0.7)) * road.detail
        along = np.linspace(0, road.length_m, count, endpoint=not road.closed)
        share = 1 - depth * np.exp(-(((along - at_m) / (4 * road.width_m)) ** 2))
        line = road.at(along, side * share * road.width_m / 2)
        if road.closed:
            line = np.roll(line, random.integers(count), axis=0)
            line = np.vstack([line, line[: random.integers(2)]])
        lines.append(line[:: random.choice((1, -1))])
    return lines


def dumped(folder, document, **options):
    (path := folder / "level.json").write_text(json.dumps(document, default=np.ndarray.tolist))
    return Drawing(path, options)


def two_walls(road, random, folder):
    inner, outer = edges(road, random)
    if random.random() < 0.5:
        return dumped(folder, {"units": "m", "inner": inner, "outer": outer})
    walls = [10 * inner, 10 * outer]
    if random.random() < 0.5:
        (left, low), (right, high) = walls[0].min(axis=0) - 900, walls[0].max(axis=0) + 900
        walls.append([[left, low], [right, low], [right, high], [left, high], [left, low]])
    return dumped(folder, {"walls": walls}, scale=0.1)


def barriers(road, random, folder):
    """Short pieces in any order, with or without a gap after each."""
    size, gap = random.integers(6, 12) * road.detail, random.integers(2)
    pieces = [
        line[first : first + size + 1 - gap]
        for line in edges(road, random, narrows=not gap)
        for first in range(0, len(line) - 1, size)
    ]
    walls = [{"points": pieces[i], "closed": False} for i in random.permutation(len(pieces))]
    return dumped(folder, {"units": "m", "walls": walls})


def crossing_walls(road, random, folder):
    """A figure of eight as long and wide as the road, whose walls cross at any angle."""
    turn = np.linspace(0, 2 * np.pi, 1000)
    eight = np.sin(turn) + random.uniform(0.2, 0.6) * 1j * np.sin(2 * turn)
    eight *= (1 + random.uniform(0, 0.4) * np.sin(turn)) * np.exp(1j * random.uniform(0, 6))
    eight *= road.length_m / np.abs(np.diff(eight)).sum()
    path = np.column_stack([eight.real, eight.imag])
    road = replace(road, path=path if road.closed else np.roll(path[:-1], -330, axis=0)[:850])
    inner, outer = edges(road, random, narrows=False)
    drawing = dumped(folder, {"units": "m", "inner": inner, "outer": outer})
    return drawing._replace(length_m=road.length_m)


def unnamed_loops(road, random, folder):
    """Two walls and perhaps a route, in any order, in one table of x and y."""
    sides = random.permutation([1, -1, 0][: random.integers(2, 4)])
    step_m = random.uniform(0.4, 0.9) * road.width_m
    rows = np.vstack([road.line(step_m, side) for side in sides])
    np.savetxt(path := folder / "level.csv", 10 * rows, "%.2f", ",", header="x,y", comments="")
    return Drawing(path, {"scale": 0.1})


WRITERS = {
    "two walls": Writer(two_walls, length_m=(900, 2500)),
    "long walls": Writer(two_walls, length_m=(8000, 20000), open_share=0.6),
    "barriers": Writer(barriers, length_m=(900, 2500)),
    "crossing walls": Writer(crossing_walls, length_m=(900, 4000)),
    "unnamed loops": Writer(unnamed_loops, open_share=0),
}

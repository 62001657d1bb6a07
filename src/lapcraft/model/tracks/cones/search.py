"""Two smooth edges among cones whose colours are missing or wrong, and of which some are false.

A road is a strip of the cones' Delaunay triangles. Each triangle brings one more cone, which
continues the left edge, continues the right, or is false. A beam search gains 1 for each cone in
an edge, and pays for bends, long steps, changes of width and wrong colours.
"""

import cmath
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lapcraft.model.tracks.edges import Gates
from lapcraft.model.tracks.geometry import norm
from lapcraft.model.tracks.track import Floats

_BEAM = 24
_BEAM_GAIN = 5.0
"""How far behind the best a strip may fall and still be followed."""
_FALSE_COST, _WRONG_COLOUR_COST, _PASSED_AGAIN_COST = 1.0, 1.5, 1.2
_WIDTH_COST = 3.0
_FREE_STEP_WIDTHS, _LONGEST_STEP_WIDTHS = 1.7, 4.0
_SETBACKS = (3.0, 7.0)
"""How much a strip may lose before it is given up. A small loss cannot break into another leg."""
_SEEDS = 8
_SHORTEST = (0.6, 0.8)
"""The share of the triangles' sides that seeds are taken from, in turn. About a third lie along
an edge and a third across the road, but dense cones have more of the first kind."""
_ENOUGH = 0.9

_Pair = tuple[int, int]


class FoundEdges(NamedTuple):
    gates: Gates
    """Both columns index the one list of cones."""
    closed: bool
    gain: float


class _Strip(NamedTuple):
    gain: float
    peak: float
    side: _Pair
    """The side of a triangle that it crosses next, from the left. Either cone may be false."""
    gate: _Pair
    """The last cone of each edge."""
    behind: _Pair
    """The cone before that in each edge, or -1."""
    passed: int
    """A bit for each cone."""
    parent: "_Strip | None"


def find_edges(cones: Floats, colours: NDArray[np.intp]) -> FoundEdges | None:
    """The best road. A cone's colour is 0 for the left, 1 for the right, or -1 if unknown."""
    search = _Search(cones, colours)
    best, share, tried = None, 0.0, np.zeros(len(cones), np.bool_)
    for count in range(_SEEDS):
        seed = search.seed(tried, _SHORTEST[count % 2])
        if seed is None or (count > 1 and share >= _ENOUGH):
            break
        tried[list(seed)] = True
        for edges in search.roads_through(seed):
            tried[edges.gates] = True
            if best is None or edges.gain > best.gain:
                best, share = edges, len(np.unique(edges.gates)) / len(cones)
            if best.closed and share >= _ENOUGH:
                return best
    return best


class _Search:
    def __init__(self, cones: Floats, colours: NDArray[np.intp]) -> None:
        from scipy.spatial import Delaunay, QhullError

        self.cones, self.colours = cones, colours.tolist()
        self.places = [complex(x, y) for x, y in cones.tolist()]
        try:
            triangles = Delaunay(cones - cones.mean(axis=0)).simplices.tolist()
        except QhullError:
            triangles = []
        # Corners run anticlockwise, so the third lies ahead of a side that runs left to right.
        self.ahead = {(t[i - 2], t[i - 1]): t[i] for t in triangles for i in range(3)}
        self.by_length = sorted(self.ahead, key=self._span)
        self.random = np.random.default_rng(0)

    def seed(self, tried: NDArray[np.bool_], shortest: float) -> _Pair | None:
        """Of some sides that begin at an untried cone, the one from which a road starts best."""
        short = self.by_length[: int(shortest * len(self.by_length))]
        sides = [(a, b) for a, b in short if not tried[a] and self.colours[a] != 1]
        some = [sides[index] for index in self.random.permutation(len(sides))[:20]]
        return max(
            some,
            key=lambda side: self._follow(side, self._span(side), _SETBACKS[0], 12)[0].gain,
            default=None,
        )

    def roads_through(self, seed: _Pair) -> Iterator[FoundEdges]:
        first = _history(self._follow(seed, self._span(seed), _SETBACKS[0], 60)[0])
        gates = np.array([strip.gate for strip in first])
        width = float(np.percentile(norm(self.cones[gates[:, 0]] - self.cones[gates[:, 1]]), 25))
        starts = [strip.side for strip in first if strip.side == strip.gate]
        start = starts[len(starts) // 2]
        for setback in _SETBACKS:
            last, closed = self._follow(start, width, setback)
            if not closed:  # That was one end. Go back to the other, and start again from there.
                last, _ = self._follow(last.side[::-1], width, setback, mirrored=True)
                last, closed = self._follow(last.side[::-1], width, setback)
            gates = np.array(list(_without_repeats(_history(last))))
            if len(gates) > 2:
                yield FoundEdges(gates[: -1 if closed else None], closed, last.gain)

    def _span(self, side: _Pair) -> float:
        return abs(self.places[side[0]] - self.places[side[1]])

    def _follow(
        self, start: _Pair, width: float, setback: float, most: int = 0, mirrored: bool = False
    ) -> tuple[_Strip, bool]:
        """The best strip from this side, and whether it comes round to it again.

        A `mirrored` one runs against the way that the colours say.
        """
        best = _Strip(0.0, 0.0, start, start, (-1, -1), 0, None)
        beam, loop = [best], None
        for _ in range(most or 2 * len(self.places)):
            strips = [new for old in beam for new in self._longer(old, width, mirrored)]
            kept: dict[tuple[_Pair, ...], _Strip] = {}
            for strip in sorted(strips, key=lambda strip: -strip.gain):
                if strip.side == start == strip.gate:
                    loop = strip if loop is None or strip.gain > loop.gain else loop
                elif strip.gain > strip.peak - setback and len(kept) < _BEAM:
                    kept.setdefault((strip.side, strip.gate, strip.behind), strip)
            if not (beam := list(kept.values())):
                break
            best = beam[0] if beam[0].gain > best.gain else best
            beam = [strip for strip in beam if strip.gain > beam[0].gain - _BEAM_GAIN]
        return (loop, True) if loop and loop.gain > max(best.gain - setback, 0) else (best, False)

    def _longer(self, strip: _Strip, width: float, mirrored: bool) -> Iterator[_Strip]:
        """The strip with one more triangle, in each way that its cone can be taken."""
        if (cone := self.ahead.get(strip.side)) is None:
            return
        places, again = self.places, strip.passed >> cone & 1
        passed = strip.passed | 1 << cone
        for edge in (0, 1):
            last, before, other = strip.gate[edge], strip.behind[edge], strip.gate[1 - edge]
            step = places[cone] - places[last]
            if not 0 < abs(step) < _LONGEST_STEP_WIDTHS * width:
                continue
            side = _with(strip.side, edge, cone)
            yield _Strip(strip.gain - _FALSE_COST, strip.peak, side, *strip[3:5], passed, strip)
            across = ((places[other] - places[last]) / step).imag * abs(step) * (2 * edge - 1)
            if across <= 0:
                continue
            cost = _WIDTH_COST * math.log(across / width) ** 2 + _PASSED_AGAIN_COST * again
            cost += max(abs(step) / width - _FREE_STEP_WIDTHS, 0) ** 2
            cost += _WRONG_COLOUR_COST * (self.colours[cone] == edge ^ (not mirrored))
            if before >= 0:
                cost += cmath.phase(step / (places[last] - places[before])) ** 2
            gain = strip.gain + 1 - cost
            gate, behind = _with(strip.gate, edge, cone), _with(strip.behind, edge, last)
            yield _Strip(gain, max(gain, strip.peak), side, gate, behind, passed, strip)


def _with(pair: _Pair, index: int, value: int) -> _Pair:
    return (pair[0], value) if index else (value, pair[1])


def _history(last: _Strip) -> list[_Strip]:
    strips = [last]
    while strips[-1].parent is not None:
        strips.append(strips[-1].parent)
    return strips[::-1]


def _without_repeats(strips: list[_Strip]) -> Iterator[_Pair]:
    return (s.gate for s in strips if s.parent is None or s.gate != s.parent.gate)

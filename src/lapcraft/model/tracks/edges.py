"""The road between two edges that are known only as points, such as cones, in any order.

A gate is a point of the left edge and a point of the right, with road between them.
"""

import numpy as np
import shapely
from numpy.typing import NDArray

from lapcraft.model.tracks.geometry import lines, norm
from lapcraft.model.tracks.smoothing import blurred, resampled
from lapcraft.model.tracks.track import Floats

Gates = NDArray[np.intp]
"""(n, 2) indices into the left points and the right points, in driving order."""

_LONGEST_GATE = 3.0
"""A gate over this many times the median length spans the infield, and is dropped."""
_ENOUGH = 0.9
"""The share of the points that a road must pass for the search to stop."""
_MOST_TO_WALK = 1500


def find_gates(left: Floats, right: Floats, *, walk: bool = True) -> tuple[Gates, bool]:
    """The longest run of gates with the left points on the left, and whether it is a loop.

    Only a `walk`, which is slow, follows a road across itself.
    """
    found = [_strip(left, right)]
    settled = found[0][1] and passed_share(found[0][0], left, right) >= _ENOUGH
    if walk and not settled and len(left) + len(right) <= _MOST_TO_WALK:
        found.append(_walk(left, right))
    return max(found, key=lambda each: passed_share(each[0], left, right) + 0.05 * each[1])


def passed_share(gates: Gates, left: Floats, right: Floats) -> float:
    return (len(set(gates[:, 0])) + len(set(gates[:, 1]))) / (len(left) + len(right))


def line_through(left: Floats, right: Floats, closed: bool) -> tuple[Floats, Floats]:
    """A smooth line through gates with these ends, and (n, 2) its room to the left and right."""
    width = float(np.percentile(norm(left - right), 25))
    rows = np.column_stack([(left + right) / 2, np.arange(len(left))])
    if closed:
        rows = np.vstack([rows, [*rows[0, :2], len(left)]])
    even = resampled(rows, False, width / 6)[: -1 if closed else None]
    line = blurred(even[:, :2], closed, 2.5)
    gate = even[:, 2].astype(np.intp)
    room = np.column_stack([room_beside(line, edge, gate, closed) for edge in (left, right)])
    return line, blurred(room, closed, 1.5)


def room_beside(points: Floats, edge: Floats, index: NDArray[np.intp], closed: bool) -> Floats:
    """From each point to the stretch of `edge` about its index, whatever other legs come near."""
    nearby = index[:, None] + np.arange(-4, 6)
    stretches = edge[nearby % len(edge) if closed else nearby.clip(0, len(edge) - 1)]
    return np.asarray(shapely.distance(shapely.points(points), lines(stretches)))


def _strip(left: Floats, right: Floats) -> tuple[Gates, bool]:
    """Follow the Delaunay triangles that touch both edges: each leads from a gate to the next."""
    from scipy.spatial import Delaunay, QhullError

    points = np.vstack([left, right])
    try:
        triangles = Delaunay(points - points.mean(axis=0)).simplices
    except QhullError:
        return np.empty((0, 2), np.intp), False
    following: dict[tuple[int, int], tuple[int, int]] = {}
    for corners in triangles.tolist():
        # Corners run anticlockwise, so the way in is over the side that runs from left to right.
        sides = list(zip(corners, corners[1:] + corners[:1], strict=True))
        entries = [(a, b) for a, b in sides if a < len(left) <= b]
        exits = [(b, a) for a, b in sides if b < len(left) <= a]
        following.update(zip(entries, exits, strict=True))
    if not following:
        return np.empty((0, 2), np.intp), False
    span = {g: float(norm(points[g[0]] - points[g[1]])) for g in {*following, *following.values()}}
    longest = _LONGEST_GATE * float(np.median(list(span.values())))
    following = {a: b for a, b in following.items() if max(span[a], span[b]) <= longest}
    best: list[tuple[int, int]] = []
    for gate in [*sorted(set(following) - set(following.values())), *following]:
        run = [gate]
        while run[-1] in following:
            run.append(following.pop(run[-1]))
        best = max(best, run, key=len)
    closed = len(best) > 1 and best[0] == best[-1]
    if not closed:
        # Past the last true gate, the triangles fan out from one point.
        for end, inner in ((0, 1), (-1, -2)):
            while len(best) > 2 and span[best[end]] > 1.05 * span[best[inner]]:
                best.pop(end)
    gates = np.array(best[: -1 if closed else None], dtype=np.intp).reshape(-1, 2)
    return gates - np.array([0, len(left)], np.intp), closed


def _walk(left: Floats, right: Floats) -> tuple[Gates, bool]:
    """Drive on to the nearest gate not yet passed. Unlike a strip, this can cross itself."""
    from scipy.sparse.csgraph import dijkstra

    apart = norm(left[:, None] - right)
    pairs = {*enumerate(apart.argmin(axis=1)), *((a, b) for b, a in enumerate(apart.argmin(0)))}
    gates = np.array(sorted(pairs), dtype=np.intp)
    gates = gates[apart[tuple(gates.T)] > 0]
    if len(gates) < 3:
        return gates, False
    leftward = left[gates[:, 0]] - right[gates[:, 1]]
    width = float(np.median(norm(leftward)))
    ahead = leftward[:, ::-1] * [1, -1] / norm(leftward)[:, None]
    middles = (left[gates[:, 0]] + right[gates[:, 1]]) / 2
    hops = middles - middles[:, None]
    far = norm(hops)
    straight = np.minimum((hops * ahead[:, None]).sum(axis=2), (hops * ahead).sum(axis=2))
    allowed = (straight > 0.6 * far) & (far < 4 * width)
    cost = np.where(allowed, far**5 / np.maximum(straight, 1e-9) ** 3, 0)
    totals, previous = dijkstra(cost, return_predecessors=True)

    def way(start: int, stop: int) -> list[int]:
        steps = [stop]
        while previous[start, steps[-1]] != start:
            steps.append(int(previous[start, steps[-1]]))
        return steps[::-1]

    # Gates that can all reach one another are a circuit. The others were paired across legs.
    reaches = np.isfinite(totals)
    if (both_ways := reaches & reaches.T).sum(axis=1).max() > len(gates) / 2:
        reaches = both_ways
    order = [int(reaches.sum(axis=1).argmax())]
    alike = (far < width) & (ahead @ ahead.T > 0.5)
    waiting = reaches[order[0]].copy()
    waiting[order] = False
    while True:
        costs = np.where(waiting, totals[order[-1]], np.inf)
        if not np.isfinite(costs).any():
            break
        steps = way(order[-1], int(costs.argmin()))
        if len(steps) > 2 and alike[order].any(axis=0)[reaches[order[0]]].mean() >= _ENOUGH:
            break  # What is left is not worth another lap.
        order += steps
        waiting[steps] = False
    home = order[0]
    if order[-1] != home and np.isfinite(totals[order[-1], home]):
        return gates[order + way(order[-1], home)[:-1]], True
    return gates[order], False

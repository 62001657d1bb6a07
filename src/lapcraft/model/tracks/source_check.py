"""The one check for every reader: does the road that it found explain the file?

A reader sets `Track.source` to what the file held. It may offer several readings, the likeliest
first, and `first_fitting` takes the first against which none of these questions finds anything:

- How much of the source does the road use?
- Does it end where the source goes on?
- Does it run there and back, or round the outside?
- Is its width believable for its length?
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.geometry import apart_m, directions_at, norm, place
from lapcraft.model.tracks.limits import check_whole
from lapcraft.model.tracks.native import from_document, to_document
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.strays import find_stray, stray_error, stray_warnings
from lapcraft.model.tracks.track import Floats, Route, Source, Track

LINE_REMEDY = "Give one lap of the road's middle, or pass --open or --width-m if this is it."
SEE_PICTURE = '"lapcraft track show --png" draws what was found.'

_MOST_SAMPLES = 20_000
_NEARLY_ALL = 0.95
_SLACK_WIDTHS = 0.5
"""What lies within this many widths of the road's edge is used by it."""
_RUN_OFF_WIDTHS = 3.0
"""An open road may stop this far short of the end of its source."""
_GOES_ON_WIDTHS, _GOES_ON_SHARE = 3.0, 0.02
"""The source goes on past an end if it does for this many widths and this share of the length."""
_RETRACED_SHARE = 0.5
_FEWEST_WIDTHS = {True: 5.0, False: 1.5}
"""The shortest believable circuit and open road. A ring with no infield is π widths long."""
_MOST_WIDTHS = 20_000.0
"""Ten times as many as the Nordschleife is long."""
_FLAGS = {"--open": "closed", "--closed": "closed"}
"""The options whose flags are not their names."""


class MisreadError(InputError):
    """No reading explains the file. `track` is the likeliest, for drawing what is wrong with it."""

    def __init__(self, message: str, track: Track | None = None) -> None:
        super().__init__(message)
        self.track = track


def first_fitting(readings: Track | Iterable[Track], options: TrackOptions, path: object) -> Track:
    """The first reading that explains its source. Later ones are made only if they are needed.

    If none does, the first is refused with the cause and its source's remedy; or, if the user has
    given a flag that the remedy names, is accepted with the cause as a warning.
    """
    failed: tuple[Track, Source, str] | None = None
    try:
        for track in [readings] if isinstance(readings, Track) else readings:
            track = _with_stray_named(track, path)
            check_whole(track, path)
            if track.source is None or track.source.unused is not None:
                return track
            fit = _Fit(track, track.source)
            track = replace(track, source=replace(track.source, unused=fit.unused))
            if (cause := next(fit.faults(told_open=options.closed is False), None)) is None:
                return replace(track, warnings=(*track.warnings, *fit.doubts()))
            failed = failed or (track, fit.source, cause)
    except InputError:
        if failed is None:
            raise
    if failed is None:
        raise InputError(f"{path}: found no road. Check that it is the right file.")
    track, source, cause = failed
    track = replace(track, warnings=(*track.warnings, f"The road {cause}."))
    if _is_settled(source.remedy, options):
        return track
    shape = "a circuit" if track.closed else "an open road"
    raise MisreadError(
        f"{path}: found {shape} of {track.length_m:,.0f} m, but it {cause}. {source.remedy} "
        + SEE_PICTURE,
        track,
    )


def with_doubts(track: Track, path: object) -> Track:
    """A stored track, which is never refused, with a warning of what looks wrong."""
    check_whole(track, path)
    stray = find_stray([track.route.points, *(wall.points for wall in track.walls)])
    doubts = stray_warnings(stray) if stray and stray.far else []
    if track.waypoints is not None and track.closed and retraces(track.route):
        track = _rerouted(track, track.waypoints)
    return replace(track, warnings=tuple(dict.fromkeys([*track.warnings, *doubts])))


def _rerouted(track: Track, waypoints: Floats) -> Track:
    """The first release's studio could store a route that shunned a narrow lane of a ring."""
    from lapcraft.model.tracks.arena_routing import FreeSpace

    fault = "The file's route runs there and back over the same ground"
    space = FreeSpace(track.walls, places := np.vstack([track.starts[0][:2], waypoints]))
    regions = {space.region(place) for place in places}
    if len(regions) == 1 and 0 not in regions and not track.route.levels.any():
        route = space.route(places, closed=True)
        if not retraces(route):
            found = replace(track, route=route, warnings=())
            guess = f"{fault}; found one that goes round through its waypoints instead."
            return replace(from_document(to_document(found), track.name), guesses=(guess,))
    return replace(track, warnings=(*track.warnings, f"{fault}. Check the order of its waypoints."))


def retraces(route: Route) -> bool:
    """Whether most of the route has its own middle on the road, going the other way."""
    width_m, at_m = _along(route)
    middle, ahead, levels = route.points_at(at_m), directions_at(route, at_m), route.levels_at(at_m)
    retraced = []
    for probe in range(0, len(at_m), len(at_m) // 64):
        near = np.flatnonzero(norm(middle - middle[probe]) < np.hypot(width_m, at_m[1]) / 2)
        back = (ahead[near] @ ahead[probe] < -0.7) & (levels[near] == levels[probe])
        retraced.append((back & (apart_m(route, at_m[near], at_m[probe]) > width_m)).any())
    return bool(np.mean(retraced) > _RETRACED_SHARE)


def _along(route: Route) -> tuple[float, Floats]:
    """The road's usual width, and distances along it that are about a quarter of that apart."""
    width_m = float(np.median(route.sample(route.widths_m, np.linspace(0, route.length_m, 257))))
    count = int(np.clip(4 * route.length_m / width_m, 64, _MOST_SAMPLES))
    return width_m, np.linspace(0, route.length_m, count, endpoint=not route.closed)


def _with_stray_named(track: Track, path: object) -> Track:
    """Refuse a road that runs far out to a mistyped point, and warn of one that is nearer.

    A point that the reader left out does no harm.
    """
    route, drawn = track.route, track.source.lines if track.source else ()
    for stray in (find_stray(lines) for lines in ([route.points], drawn) if lines):
        if stray is None:
            continue
        gaps_m = norm(route.points - stray.point)
        if gaps_m.min() > (0.1 * gaps_m.max() if stray.far else 2 * route.median_width_m):
            continue
        stray = stray._replace(point=track.frame.to_file(stray.point))
        if stray.far:
            raise stray_error(stray.point, path)
        if track.source and track.source.what == "points" and not track.warnings:
            track = replace(track, warnings=tuple(stray_warnings(stray)))
    return track


def _is_settled(remedy: str, options: TrackOptions) -> bool:
    names = (_FLAGS.get(f, f[2:].replace("-", "_")) for f in re.findall(r"--[a-z-]*[a-z]", remedy))
    return not options.model_dump(exclude_defaults=True).keys().isdisjoint(names)


class _Fit:
    """How a track lies over its source, from evenly spaced samples of both."""

    def __init__(self, track: Track, source: Source) -> None:
        from scipy.spatial import KDTree

        self.track, self.source, self.route = track, source, track.route
        self.width_m, self.at_m = _along(self.route)
        self.middle = self.route.points_at(self.at_m)
        self.tree = KDTree(self.middle)
        self.samples, self.line, self.step_m = _sampled(source, self.width_m / 2)

    @cached_property
    def beside(self) -> NDArray[np.bool_]:
        """For each sample, whether it is on the road or at its edge."""
        route = self.route
        gap_m, nearest = self.tree.query(self.samples)
        side_m = route.sample(np.maximum(route.left_m, route.right_m), self.at_m[nearest])
        slack_m = _SLACK_WIDTHS * np.maximum(2 * side_m, self.width_m)
        return np.asarray(gap_m <= np.hypot(side_m + slack_m, self.at_m[1] / 2))

    @cached_property
    def used(self) -> NDArray[np.bool_]:
        """Those, and the samples that lie just past an open road's ends."""
        past_m = np.minimum(*(norm(self.samples - end) for end in self.middle[[0, -1]]))
        return self.beside | (past_m < _RUN_OFF_WIDTHS * self.width_m * (not self.route.closed))

    @property
    def unused(self) -> Floats:
        return self.samples[~self.used]

    @cached_property
    def _shares(self) -> Floats:
        """How much of each line is used."""
        return np.asarray(np.bincount(self.line, self.used) / np.maximum(np.bincount(self.line), 1))

    @cached_property
    def counted(self) -> NDArray[np.bool_]:
        """The samples that are not scenery, as a line that the road never follows may be."""
        if not self.source.scenery:
            return np.ones(len(self.samples), np.bool_)
        followed = self._shares[self.line] > 0.1
        return np.asarray(followed if followed.any() else ~followed)

    @property
    def share(self) -> float:
        return float(self.used[self.counted].mean()) if len(self.samples) else 1.0

    def faults(self, *, told_open: bool) -> Iterator[str]:
        """What shows that this is the wrong road, in words that follow "it"."""
        what, route = self.source.what, self.route
        if self._runs_round_the_outside():
            yield f"runs round the outside of the {what}"
        if (end := self._early_end()) is not None:
            yield f"ends at {self._place(end)}, where the file has more {what}"
        if not route.closed and not told_open and self._follows_a_ring():
            yield f"ends at {self._place(self.middle[-1])}, though the {what} go on round a loop"
        if self.share < self.source.needed:
            yield self._share_words()
        if retraces(route):
            yield "runs there and back over the same ground"
        widths = route.length_m / self.width_m
        if what != "points" and not _FEWEST_WIDTHS[route.closed] <= widths <= _MOST_WIDTHS:
            yield f"is {self.width_m:.3g} m wide, which is not believable for that length"

    def doubts(self) -> list[str]:
        if self.share >= self.source.expected:
            return []
        return [f'The road {self._share_words()}. "lapcraft track show --png" marks the rest.']

    def _share_words(self) -> str:
        left = self.samples[self.counted & ~self.used]
        farthest = left[self.tree.query(left)[0].argmax()]
        return (
            f"uses only {self.share:.0%} of the {self.source.what}, and nothing near "
            f"{self._place(farthest)}"
        )

    def _place(self, point: Floats) -> str:
        frame = self.track.frame
        return place(frame.to_file(point), 5 if abs(frame.scale[0]) > 100 else 1)

    def _runs_round_the_outside(self) -> bool:
        if not self.route.closed or self.source.what == "points" or not len(self.samples):
            return False
        # A line that is the road itself lies on the route, and so not inside it.
        clear = self.tree.query(self.samples)[0] > self.width_m / 4 + self.at_m[1] / 2
        inside = shapely.contains_xy(shapely.Polygon(self.middle), *self.samples.T)
        return bool((clear & inside).mean() > _NEARLY_ALL)

    def _follows_a_ring(self) -> bool:
        """Whether the road uses nearly all of two walls, of which one is a loop round the other."""
        if self.source.what != "walls":
            return False
        whole = np.flatnonzero(self._shares[: len(self.source.lines)] > _NEARLY_ALL)
        lines = [self.source.lines[index] for index in whole]
        loops = [shapely.Polygon(w) for w in lines if len(w) > 3 and np.array_equal(w[0], w[-1])]
        if len(loops) < 2:
            return False
        inner, outer = sorted(loops, key=lambda loop: loop.length)[-2:]
        long = inner.length > outer.length / 2
        return bool(long and shapely.contains_xy(outer, *inner.exterior.xy).all())

    def _early_end(self) -> Floats | None:
        """An end of an open road from which unused source leads on."""
        from scipy.sparse import coo_array, csgraph
        from scipy.spatial import KDTree

        left = self.samples[self.counted & ~self.beside]
        if self.route.closed or not len(left):
            return None
        cell_m = max(self.width_m, self.step_m)
        cells, cell_of = np.unique(np.rint(left / cell_m) * cell_m, axis=0, return_inverse=True)
        pairs = KDTree(cells).query_pairs(1.5 * cell_m, output_type="ndarray")
        links = coo_array((np.ones(len(pairs)), pairs.T), shape=(len(cells),) * 2)
        group = csgraph.connected_components(links, directed=False)[1]
        enough_m = max(_GOES_ON_WIDTHS * self.width_m, _GOES_ON_SHARE * self.route.length_m)
        for end in self.middle[[-1, 0]]:
            near = norm(cells - end) < _RUN_OFF_WIDTHS * self.width_m + cell_m
            onward = left[np.isin(group, group[near])[cell_of]]
            if len(onward) and norm(np.ptp(onward, axis=0)) > enough_m:
                return np.asarray(end)
        return None


def _sampled(source: Source, step_m: float) -> tuple[Floats, NDArray[np.intp], float]:
    """Places all over the source; the line that each is on; and how far apart they are on a line.

    The separate points count as one more line.
    """
    points = np.empty((0, 2)) if source.points is None else source.points
    points = points[:: 1 + len(points) // _MOST_SAMPLES]
    line = np.full(len(points), len(source.lines))
    if not source.lines:
        return points, line, 0.0
    corners = np.vstack(source.lines)
    owner = np.repeat(np.arange(len(source.lines)), [len(each) for each in source.lines])
    along_m = np.r_[0, np.cumsum(norm(np.diff(corners, axis=0)) * (np.diff(owner) == 0))]
    step_m = max(step_m, along_m[-1] / _MOST_SAMPLES)
    at_m = np.arange(step_m / 2, along_m[-1], step_m)
    on_lines = np.column_stack([np.interp(at_m, along_m, axis) for axis in corners.T])
    return np.vstack([on_lines, points]), np.r_[owner[np.searchsorted(along_m, at_m)], line], step_m

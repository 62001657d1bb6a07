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
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.track import Floats, Source, Track

_MOST_SAMPLES = 20_000
_NEARLY_ALL = 0.95
_SLACK_WIDTHS = 0.5
"""What lies within this many widths of the road's edge is used by it."""
_RUN_OFF_WIDTHS = 2.0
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
            check_whole(track, path)
            if track.source is None or track.source.unused is not None:
                return track
            fit = _Fit(track, track.source)
            track = replace(track, source=replace(track.source, unused=fit.unused))
            if (cause := next(fit.faults(), None)) is None:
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
        '"lapcraft track show --png" draws what was found.',
        track,
    )


def _is_settled(remedy: str, options: TrackOptions) -> bool:
    names = (_FLAGS.get(f, f[2:].replace("-", "_")) for f in re.findall(r"--[a-z-]*[a-z]", remedy))
    return not options.model_dump(exclude_defaults=True).keys().isdisjoint(names)


class _Fit:
    """How a track lies over its source, from evenly spaced samples of both."""

    def __init__(self, track: Track, source: Source) -> None:
        from scipy.spatial import KDTree

        self.track, self.source, self.route = track, source, track.route
        route = track.route
        self.width_m = float(
            np.median(route.sample(route.widths_m, np.linspace(0, route.length_m, 257)))
        )
        count = int(np.clip(4 * route.length_m / self.width_m, 64, _MOST_SAMPLES))
        self.at_m = np.linspace(0, route.length_m, count, endpoint=not route.closed)
        self.middle = route.points_at(self.at_m)
        self.tree = KDTree(self.middle)
        self.samples, self.line, self.step_m = _sampled(source, self.width_m / 2)

    @cached_property
    def used(self) -> NDArray[np.bool_]:
        """For each sample, whether it is on the road or at its edge."""
        route = self.route
        gap_m, nearest = self.tree.query(self.samples)
        side_m = route.sample(np.maximum(route.left_m, route.right_m), self.at_m[nearest])
        slack_m = _SLACK_WIDTHS * np.maximum(2 * side_m, self.width_m)
        reach_m = np.hypot(side_m + slack_m, self.at_m[1] / 2)
        if not route.closed:
            reach_m[nearest % (len(self.at_m) - 1) == 0] += _RUN_OFF_WIDTHS * self.width_m
        return np.asarray(gap_m <= reach_m)

    @property
    def unused(self) -> Floats:
        return self.samples[~self.used]

    @cached_property
    def counted(self) -> NDArray[np.bool_]:
        """The samples that are not scenery, as a line that the road never follows may be."""
        if not self.source.scenery:
            return np.ones(len(self.samples), np.bool_)
        shares = np.bincount(self.line, self.used) / np.maximum(np.bincount(self.line), 1)
        followed = shares[self.line] > 0.1
        return np.asarray(followed if followed.any() else ~followed)

    @property
    def share(self) -> float:
        return float(self.used[self.counted].mean()) if len(self.samples) else 1.0

    def faults(self) -> Iterator[str]:
        """What shows that this is the wrong road, in words that follow "it"."""
        what, route = self.source.what, self.route
        if self._runs_round_the_outside():
            yield f"runs round the outside of the {what}"
        if (end := self._early_end()) is not None:
            yield f"ends at {self._place(end)}, where the file has more {what}"
        if self.share < self.source.needed:
            yield self._share_words()
        if self._retraced_share() > _RETRACED_SHARE:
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

    def _early_end(self) -> Floats | None:
        """An end of an open road from which unused source leads on."""
        from scipy.sparse import coo_array, csgraph
        from scipy.spatial import KDTree

        left = self.samples[self.counted & ~self.used]
        if self.route.closed or not len(left):
            return None
        cell_m = max(self.width_m, self.step_m)
        cells = np.unique(np.rint(left / cell_m), axis=0) * cell_m
        pairs = KDTree(cells).query_pairs(1.5 * cell_m, output_type="ndarray")
        links = coo_array((np.ones(len(pairs)), pairs.T), shape=(len(cells),) * 2)
        group = csgraph.connected_components(links, directed=False)[1]
        enough_m = max(_GOES_ON_WIDTHS * self.width_m, _GOES_ON_SHARE * self.route.length_m)
        for end in self.middle[[-1, 0]]:
            near = norm(cells - end) < (_RUN_OFF_WIDTHS + 1.5) * self.width_m + cell_m
            onward = cells[np.isin(group, group[near])]
            if len(onward) and norm(np.ptp(onward, axis=0)) > enough_m:
                return np.asarray(end)
        return None

    def _retraced_share(self) -> float:
        """How much of the route has its own middle on the road, going the other way."""
        probes = np.arange(0, len(self.at_m), len(self.at_m) // 64)
        ahead = directions_at(self.route, self.at_m)
        reach_m = np.hypot(self.width_m, self.at_m[1]) / 2
        near = self.tree.query_ball_point(self.middle[probes], reach_m)
        levels = self.route.levels_at(self.at_m)
        retraced = [
            (
                (ahead[others] @ ahead[probe] < -0.7)
                & (apart_m(self.route, self.at_m[others], self.at_m[probe]) > self.width_m)
                & (levels[others] == levels[probe])
            ).any()
            for probe, others in zip(probes, near, strict=True)
        ]
        return float(np.mean(retraced))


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

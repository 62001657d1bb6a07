"""Packs each region's list of walls as collisions and rays read them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lapcraft.compiler.lanes import LANES
from lapcraft.compiler.memory import aligned_zeros
from lapcraft.model.tracks.track import Floats

CHUNK = np.dtype([(name, "f4", LANES) for name in ("x0", "y0", "x1", "y1")], align=True)
"""The ends of sixteen walls."""
STRIP = np.dtype([("x", "f4", LANES), ("y", "f4", LANES)], align=True)
"""Sixteen corners, most of which are joined to the one before. The next strip repeats the last."""
_NO_WALL = 1e7
"""Chunks are padded with walls of no length at this coordinate."""

_Ints = NDArray[np.int64]


class WallLists:
    def __init__(self) -> None:
        self._chunks: list[NDArray[np.float32]] = []
        self._strips: list[NDArray[np.float32]] = []
        self._joins: list[NDArray[np.int32]] = []
        self._chunk_count = self.strip_count = 0

    def begin_level(self, lines: list[Floats], whole: NDArray[Any]) -> int:
        """Take a level's walls, give the region `whole` all of them, and return their number."""
        self._corners = np.vstack([*lines, [_NO_WALL] * 2, [_NO_WALL] * 2]).astype(np.float32)
        ends = np.cumsum([len(line) for line in lines], dtype=np.int64) - 1
        self._starts = np.delete(np.arange(len(self._corners) - 1), ends)
        """Each wall's first corner. The last wall is the one that pads."""
        count = len(self._starts) - 1
        for field in ("near_count", "ahead_count", "count"):
            whole[field] = count
        self.add(whole, np.arange(count + 1, dtype=np.int32))
        return count + 1

    def add(self, regions: NDArray[Any], listed: NDArray[np.int32]) -> None:
        """Pack the walls that `build_regions` listed, and make its regions lead to them."""
        firsts = regions["first"].astype(np.int64) * LANES
        self._add_chunks(regions, firsts, listed)
        self._add_strips(regions, firsts, listed)

    def packed(self) -> tuple[NDArray[Any], NDArray[Any], NDArray[np.int32]]:
        """The chunks, strips and joins."""
        chunks, strips = _by_lane(self._chunks, CHUNK), _by_lane(self._strips, STRIP)
        return chunks, strips, np.concatenate(self._joins)

    def _add_chunks(self, regions: NDArray[Any], firsts: _Ints, listed: NDArray[np.int32]) -> None:
        chunks = -(-regions["near_count"] // LANES)
        region, place = _numbered(chunks * LANES)
        near = place < regions["near_count"][region]
        starts = self._starts[np.where(near, listed[firsts[region] + place * near], -1)]
        ends = self._corners.take(np.column_stack([starts, starts + 1]), axis=0)
        self._chunks.append(ends.reshape(-1, LANES, 4))
        regions["first"] = self._chunk_count + _before(chunks)
        self._chunk_count += int(chunks.sum())

    def _add_strips(self, regions: NDArray[Any], firsts: _Ints, listed: NDArray[np.int32]) -> None:
        """Walls are put in order, ahead and then behind, so that neighbours share their corner."""
        region, place = _numbered(regions["count"])
        halves = 2 * region + (place >= regions["ahead_count"][region])
        keys = np.sort((halves << 32) + self._starts[listed[firsts[region] + place]])
        # Each wall gives its last corner, and the first of a run gives its first corner too.
        sizes = 1 + (np.diff(keys, prepend=-2) != 1)
        joined = np.zeros(sizes.sum() + 1, bool)
        joined[np.cumsum(sizes) - 1] = True
        keys = np.repeat(keys, sizes) + joined[:-1]
        corners = np.bincount(keys >> 32, minlength=2 * len(regions)).reshape(-1, 2).cumsum(axis=1)
        counts = (corners + LANES - 3) // (LANES - 1)
        region, strip = _numbered(counts[:, 1])
        places = (strip * (LANES - 1))[:, None] + np.arange(LANES)
        places = np.where(
            places < corners[region, 1:], places + _before(corners[:, 1])[region, None], len(keys)
        )
        self._strips.append(self._corners.take(np.append(keys & 0xFFFFFFFF, -1)[places], axis=0))
        joins = np.packbits(joined[places], axis=1, bitorder="little").view("<u2")[:, 0]
        self._joins.append(joins.astype(np.int32) & ~1)
        regions["first_strip"] = self.strip_count + _before(counts[:, 1])
        regions["ahead_count"], regions["count"] = counts.T
        self.strip_count += len(region)


def _before(counts: _Ints) -> _Ints:
    return np.cumsum(counts) - counts


def _numbered(counts: _Ints) -> tuple[_Ints, _Ints]:
    """For groups of these sizes: each member's group, and its place in that."""
    group = np.repeat(np.arange(len(counts)), counts)
    return group, np.arange(len(group)) - _before(counts)[group]


def _by_lane(parts: list[NDArray[np.float32]], record: np.dtype[Any]) -> NDArray[Any]:
    """Records from (records, 16, fields)."""
    records = aligned_zeros((sum(map(len, parts)), len(record.names or ()), LANES))
    np.concatenate(parts, out=records.transpose(0, 2, 1))
    return records.reshape(-1).view(record)

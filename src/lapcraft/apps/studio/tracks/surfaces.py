"""A drawing's open edges and patches, which are edited alike whatever its kind of draft."""

from typing import Self

import numpy as np
import shapely
from pydantic import Field

from lapcraft.apps.studio.tracks.draft import Grip, Handle, check_limit, pair
from lapcraft.io.errors import InputError
from lapcraft.io.schema import Schema, parse
from lapcraft.model.tracks.surfaces import MAX_PATCH_POINTS, MAX_PATCHES, SURFACES, Patch, Surface
from lapcraft.model.tracks.track import Floats, Frame, Track

PATCH_PARTS = ("patch", "vertex")
_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


class SurfaceDraft(Schema):
    off_road: Surface | None = None
    patches: tuple[Patch, ...] = Field((), max_length=MAX_PATCHES)

    @classmethod
    def of(cls, track: Track | None) -> Self:
        return cls(off_road=track.off_road, patches=track.patches) if track else cls()

    def handles(self) -> list[Handle]:
        """One in the middle of each patch, which moves all of it, and one on each corner."""
        return [
            handle
            for number, patch in enumerate(self.patches)
            for handle in (
                Handle(part="patch", number=number, at=pair(_middle(patch))),
                *(
                    Handle(part="vertex", number=number, within=within, at=pair(corner))
                    for within, corner in enumerate(patch.outline)
                ),
            )
        ]

    def with_patch(self, at: Floats, side_m: float) -> tuple[Self, Grip]:
        """A square, with the figures of the patch before it or else those of ice."""
        check_limit(len(self.patches) + 1, MAX_PATCHES, "patches")
        like = self.patches[-1] if self.patches else SURFACES["ice"]
        count = len(self.patches)
        changes = dict(like) | {"points": (at + side_m * _SQUARE).tolist(), "level": None}
        patches = *self.patches, parse(Patch, changes, "A patch")
        return self.model_copy(update={"patches": patches}), Grip(part="patch", number=count)

    def with_corner(self, grip: Grip) -> tuple[Self, Grip]:
        """In the middle of the side after this corner, or of the patch's longest."""
        corners = self._patch(grip).outline
        check_limit(len(corners) + 1, MAX_PATCH_POINTS, "corners to a patch")
        sides = np.roll(corners, -1, axis=0) - corners
        at = grip.within if grip.part == "vertex" else int(np.hypot(*sides.T).argmax())
        corners = np.insert(corners, at + 1, corners[at] + sides[at] / 2, axis=0)
        added = Grip(part="vertex", number=grip.number, within=at + 1)
        return self._changed(grip, points=corners.tolist()), added

    def moved(self, grip: Grip, to: Floats) -> Self:
        """A corner stays where it is if it would make the outline cross itself."""
        patch = self._patch(grip)
        corners = patch.outline
        if grip.part == "patch":
            corners += to - _middle(patch)
        else:
            corners[grip.within] = to
        if not shapely.Polygon(corners).is_valid:
            return self
        return self._changed(grip, points=corners.tolist())

    def with_figures(self, grip: Grip, surface: Surface) -> Self:
        return self._changed(grip, **dict(surface))

    def without(self, grip: Grip) -> Self:
        """A triangle goes with any of its corners."""
        corners = self._patch(grip).outline
        if grip.part == "vertex" and len(corners) > len(_SQUARE) - 1:
            return self._changed(grip, points=np.delete(corners, grip.within, axis=0).tolist())
        patches = self.patches[: grip.number] + self.patches[grip.number + 1 :]
        return self.model_copy(update={"patches": patches})

    def reframed(self, old: Frame, new: Frame) -> Self:
        """For the same file, read at another scale or with other axes."""
        draft = self
        for number, patch in enumerate(self.patches):
            points = new.from_file(old.to_file(patch.outline)).tolist()
            draft = draft._changed(Grip(part="patch", number=number), points=points)
        return draft

    def _patch(self, grip: Grip) -> Patch:
        """Another page may have just deleted it."""
        if grip.part in PATCH_PARTS and 0 <= grip.number < len(self.patches):
            patch = self.patches[grip.number]
            if 0 <= grip.within < len(patch.points):
                return patch
        raise InputError("That patch is no longer on the drawing.")

    def _changed(self, grip: Grip, /, **changes: object) -> Self:
        patch = parse(Patch, dict(self._patch(grip)) | changes, f"Patch {grip.number + 1}")
        patches = *self.patches[: grip.number], patch, *self.patches[grip.number + 1 :]
        return self.model_copy(update={"patches": patches})


def _middle(patch: Patch) -> Floats:
    return np.asarray(shapely.get_coordinates(patch.polygon.centroid)[0])

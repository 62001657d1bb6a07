"""A level in OBJ, glTF or GLB, as its road's middle line and width in the file's coordinates."""

from pathlib import Path

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.game import Scene, track_from_scene
from lapcraft.model.tracks.geometry import norm, place
from lapcraft.model.tracks.meshes import gltf, obj
from lapcraft.model.tracks.meshes.level_faces import normals_of
from lapcraft.model.tracks.meshes.parts import Part
from lapcraft.model.tracks.meshes.roads import MeshRoad
from lapcraft.model.tracks.meshes.search import find_road, picked
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.track import Track

_NOTABLE_SHARE = 0.02


def read(path: Path, options: TrackOptions) -> Track:
    is_obj = path.suffix.lower() == ".obj"
    parts = [part for part in (obj if is_obj else gltf).read_parts(path) if len(part.triangles)]
    if not parts:
        raise InputError(f"{path}: holds no faces. Export the road as a mesh.")
    if options.pick:
        parts = picked(parts, options.pick, path)
    if broken := next((part for part in parts if not np.abs(part.triangles).max() < 1e12), None):
        raise InputError(
            f'{path}: a coordinate in "{broken.label}" is not a number below 1e12. Fix that part.'
        )
    axes = options.axes or _axes(parts)
    # Swapping two axes mirrors each triangle, so its corners are reversed too.
    order, way = ([0, 2, 1], -1) if "z" in axes else ([0, 1, 2], 1)
    upright = [Part(part.names, part.triangles[:, ::way][..., order]) for part in parts]
    road, guesses = find_road(upright, options, path)
    if options.axes is None and (is_obj or "y" in axes):
        up, other = ("y", "x,y if z is") if "z" in axes else ("z", "x,-z if y is")
        guesses.append(f"Guessed that {up} is up. Pass --axes {other}.")
    if not road.closed and options.closed is None:
        ends = " and ".join(map(place, road.line[[0, -1]]))
        guesses.append(f"The road has two ends, at {ends}. Pass --closed to join them.")
    guesses.append("Guessed the direction. Pass --reverse to drive the other way.")
    guesses += ["Guessed where to start. Pass --start X,Y to choose."] * road.closed
    scene = Scene(route=road.line[:, order], widths=road.widths, closed=road.closed, axes=axes)
    scene.metres, scene.may_be_straight = None if is_obj else 1.0, True
    scene.guesses, scene.warnings = guesses, _warnings(road, options)
    return track_from_scene(path.stem, scene, options, path)


def _axes(parts: list[Part]) -> str:
    """Both formats are right-handed, and y is up unless the level plainly lies along x and y."""
    likely = [part for part in parts if part.likeness > 0] or parts
    triangles = np.concatenate([part.triangles for part in likely])
    _, from_y, from_z = np.abs(normals_of(triangles)).sum(axis=0)
    _, along_y, along_z = np.ptp(triangles, axis=(0, 1))
    return "x,y" if (from_z > from_y and along_y > along_z) or along_y > 5 * along_z > 0 else "x,-z"


def _warnings(road: MeshRoad, options: TrackOptions) -> list[str]:
    warnings = []
    if (missed := max(road.missed, road.missed_in_all)) > _NOTABLE_SHARE:
        warnings.append(
            f"The track leaves out {missed:.0%} of the road's mesh, as at {place(road.missed_at)}. "
            "Pass --road X,Y to follow the road from another point."
        )
    if road.widths.min() < road.width / 2:
        warnings.append(
            f"The road narrows to {road.widths.min() / road.width:.0%} of its usual width at "
            f"{place(road.line[road.widths.argmin()])}. Check the mesh for a hole there."
        )
    gap = norm(road.line[0] - road.line[-1])
    if options.closed and not road.closed and gap > 5 * road.width:
        warnings.append(f"--closed adds {gap:.0f} units of road where the mesh has none.")
    return warnings

"""A Path2D or Path3D in a Godot scene, or a curve saved alone, as a road's middle line."""

import posixpath
import re
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from lapcraft.io.errors import InputError
from lapcraft.io.files import file_beside
from lapcraft.model.tracks.game import Scene, track_from_scene
from lapcraft.model.tracks.geometry import bends, cross, directions, runs
from lapcraft.model.tracks.limits import check_knot_count
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.readers.choice import CandidateLine, choose
from lapcraft.model.tracks.readers.godot_text import GodotSection, read_sections
from lapcraft.model.tracks.splines import Spline
from lapcraft.model.tracks.track import Floats, Track

_CURVES = {"Curve2D": 2, "Curve3D": 3}
_REFERENCE = re.compile(r'\s*(Sub|Ext)Resource\(\s*"?([^"()\s]*)')
_WIDTH_KEY = re.compile(r"(?:metadata/)?(?:road_|track_)?width")
_MOST_PATHS = 200
_METRES_PER_PIXEL = 0.1
_STEEPEST_CAMBER = 0.3


def read(path: Path, options: TrackOptions) -> Track:
    file = _GodotFile(path)
    curves = file.curves()
    lines = [_line(file, name, curve, options.closed) for name, curve in curves.items()]
    candidates = [
        CandidateLine((name, file.name_of(name)), _length(line))
        for name, line in zip(curves, lines, strict=True)
    ]
    index, guesses = choose(candidates, options.pick, path)
    name, line = list(curves)[index], lines[index]
    flat = line.shape[1] == 2
    scene = Scene(route=line, axes="x,-y" if flat else "x,-z", guesses=guesses)
    scene.metres = None if flat else 1.0
    scene.closed = curves[name].is_on("closed") or None
    if unknown := [above for above in _lineage(name)[1:] if above not in file.nodes]:
        scene.warnings.append(
            f'"{unknown[0][:80]}" is in another scene, so the path is placed as if it had no '
            "transform. Check the track's place."
        )
    _give_width(scene, line, file, name, options)
    return track_from_scene(path.stem, scene, options, path)


class _GodotFile:
    def __init__(self, path: Path) -> None:
        self.path, self.sections = path, read_sections(path)
        self.resources = {(each.kind, each.head.get("id")): each for each in self.sections}
        self.nodes = {_node_path(each): each for each in self.sections if each.kind == "node"}
        """By their paths from the root, which is "."."""

    def name_of(self, node_path: str) -> str:
        return self.nodes[node_path].head.get("name", "") if self.nodes else self.path.stem

    def own_curve(self) -> GodotSection | None:
        """The curve that a resource file is."""
        kind = self.sections[0].head.get("type", "")
        own = self.resources.get(("resource", None))
        if own is None or kind not in _CURVES:
            return None
        own.head["type"] = kind
        return own

    def curves(self) -> dict[str, GodotSection]:
        """Each path's curve, by the node's path."""
        if own := self.own_curve():
            return {".": own}
        holders = {name: node for name, node in self.nodes.items() if "curve" in node.properties}
        if len(holders) > _MOST_PATHS:
            raise InputError(
                f"{self.path}: {len(holders):,} paths; the limit is {_MOST_PATHS}. Save the "
                "road's in a scene of its own."
            )
        curves = {name: curve for name, node in holders.items() if (curve := self._curve(node))}
        drawn = {name: c for name, c in curves.items() if len(c.numbers("_data", inside="points"))}
        if not drawn:
            within = [s.head.get("path", "") for s in self.sections if s.kind == "ext_resource"]
            within = [name[:80] for name in within if name.endswith((".tscn", ".glb", ".gltf"))]
            remedy = f"Give the file that has the road, such as {', '.join(within[:3])}."
            raise InputError(
                f"{self.path}: holds no Path2D or Path3D with points. "
                + (remedy if within else "Draw one along the middle of the road.")
            )
        return drawn

    def _curve(self, node: GodotSection) -> GodotSection | None:
        if not (match := _REFERENCE.match(node.properties["curve"])):
            return None
        resource = self.resources.get((f"{match[1].lower()}_resource", match[2]))
        if resource is None:
            raise InputError(f"{node.where}: its curve is missing. Save the scene again.")
        if resource.head.get("type") not in _CURVES:
            return None
        if match[1] == "Sub":
            return resource
        named = resource.head.get("path", "")
        # Its path is from the project's root, which may be any number of folders up.
        steps, here = tuple(named.removeprefix("res://").split("/")), self.path.absolute().parts
        ups = (n for n in range(len(steps))[::-1] if steps[:n] == here[-1 - n : -1])
        found = file_beside(self.path, "/".join(steps[next(ups, 0) :]))
        if not (found and named.endswith(".tres")):
            raise InputError(
                f"{resource.where}: the curve is in {named[:80]}, which is not a .tres file in the "
                "scene's folder. Make the curve unique, so that it is saved in the scene."
            )
        return _GodotFile(found).own_curve()

    def placed(self, points: Floats, node_path: str) -> Floats:
        """A node's own points, in the coordinates of the scene."""
        for name in _lineage(node_path):
            if (node := self.nodes.get(name)) is None:
                continue
            kind = node.head.get("type", "")
            if kind in ("Node", "CanvasLayer") or kind.endswith(("3D", "2D")[points.shape[1] - 2]):
                break  # Only an unbroken line of parents of its own kind moves a node.
            basis, origin = _transform_2d(node) if points.shape[1] == 2 else _transform_3d(node)
            points = (points @ basis.T + origin).clip(-1e13, 1e13)
            if node.is_on("top_level"):
                break
        return points


def _node_path(node: GodotSection) -> str:
    if "parent" not in node.head:
        return "."
    return posixpath.normpath(f"{node.head['parent']}/{node.head.get('name')}")


def _lineage(node_path: str) -> list[str]:
    """The node and those above it, up to the root."""
    parts = [] if node_path == "." else node_path.split("/")[:100]
    return [*("/".join(parts[:count]) for count in range(len(parts), 0, -1)), "."]


def _transform_2d(node: GodotSection) -> tuple[Floats, Floats]:
    if "transform" in node.properties:
        columns = node.numbers("transform", *[0] * 6).reshape(3, 2)
        return columns[:2].T, columns[2]
    turn = node.numbers("rotation", *np.radians(node.numbers("rotation_degrees", 0)))
    axes = directions(np.r_[turn, turn + node.numbers("skew", 0) + np.pi / 2])
    return axes.T * node.numbers("scale", 1, 1), node.numbers("position", 0, 0)


def _transform_3d(node: GodotSection) -> tuple[Floats, Floats]:
    if "transform" in node.properties:
        rows = node.numbers("transform", *[0] * 12).reshape(4, 3)
        return rows[:3], rows[3]
    turn = node.numbers("rotation", *np.radians(node.numbers("rotation_degrees", 0, 0, 0)))
    basis = Rotation.from_euler("YXZ", turn[[1, 0, 2]]).as_matrix()
    return basis * node.numbers("scale", 1, 1, 1), node.numbers("position", 0, 0, 0)


def _line(file: _GodotFile, name: str, curve: GodotSection, closed: bool | None) -> Floats:
    size = _CURVES[curve.head["type"]]
    numbers = curve.numbers("_data", inside="points")
    if len(numbers) % (3 * size):
        raise InputError(
            f"{curve.where}: the curve has {len(numbers)} numbers; expected {3 * size} for each "
            "point. Save it from Godot again."
        )
    before, after, knots = numbers.reshape(-1, 3, size).swapaxes(0, 1)
    if len(knots) == 1:
        return knots
    check_knot_count(len(knots), curve.where)
    closed = curve.is_on("closed") if closed is None else closed
    apart = not np.array_equal(knots[0], knots[-1])
    return file.placed(Spline(knots, before, after).sampled(closed and apart)[0], name)


def _length(line: Floats) -> float:
    return float(np.linalg.norm(np.diff(line, axis=0), axis=1).sum())


def _give_width(
    scene: Scene, line: Floats, file: _GodotFile, name: str, options: TrackOptions
) -> None:
    """From the path's own properties, or the shape that is swept along it, or else a guess."""
    holder = file.nodes.get(name) or file.curves()[name]
    if key := next((key for key in holder.properties if _WIDTH_KEY.fullmatch(key)), None):
        if (width := holder.numbers(key, 0)[0]) < 1e-9:
            raise InputError(f"{holder.where}: {key} is {width:g}; expected the road's width.")
        scene.widths = np.full(len(line), width)
        return
    sweeps = [(_deck(node), node) for at, node in file.nodes.items() if _sweeps(at, node, name)]
    (left, right), sweep = max(sweeps, key=lambda s: s[0][1] - s[0][0], default=((0, 0), holder))
    if right > left and line.shape[1] == 3 and len(line) > 2:
        unit = np.eye(4, 3)  # The ends of the three axes, and then the origin.
        own = file.placed(unit, name)
        left, right = np.multiply([left, right], np.linalg.norm(own[0] - own[3]))
        drawn = file.placed(unit if sweep.is_on("path_local") else own, _node_path(sweep))
        if not np.allclose(drawn[:, ::2], own[:, ::2], atol=1e-3):
            scene.warnings.append(
                "The CSGPolygon3D is not placed as its path is, and the track follows the path. "
                "Export the road as glTF, and give that."
            )
        meets = np.array_equal(line[0], line[-1])
        arriving, turn = bends(line[: -1 if meets else None, ::2], meets)
        rightward = directions(np.resize(arriving + turn / 2, len(line)) + np.pi / 2)
        line[:, ::2] += rightward * (left + right) / 2
        scene.widths = np.full(len(line), right - left)
        scene.closed = scene.closed or sweep.is_on("path_joined") or None
        return
    if line.shape[1] == 2 and not (options.scale or options.length_m):
        scene.metres = _METRES_PER_PIXEL
        scene.guesses.append(f"Guessed {scene.metres:g} m to a pixel. Pass --scale if not.")
    if options.width_m is None and (length := _length(line)) > 0:
        length_m = options.length_m or length * (options.scale or scene.metres or 1)
        width_m = float(f"{min(12, length_m / 50):.2g}")
        scene.widths = np.full(len(line), width_m * length / length_m)
        scene.guesses.append(
            f"The path has no width; guessed {width_m:g} m. Pass --width-m, or give the path "
            'metadata called "width".'
        )


def _sweeps(at: str, node: GodotSection, path_name: str) -> bool:
    """Whether the node is a CSGPolygon3D that follows the path."""
    target = re.search(r'"(.*)"', node.properties.get("path_node", ""))
    if not (target and node.head.get("type", "").startswith("CSGPolygon")):
        return False
    return posixpath.normpath(f"{at}/{target[1]}") == path_name and node.numbers("mode", 0)[0] == 2


def _deck(node: GodotSection) -> tuple[float, float]:
    """The least and greatest x of the widest level stretch on top of a swept polygon."""
    numbers = node.numbers("polygon")
    corners = numbers[: len(numbers) // 2 * 2].reshape(-1, 2)
    if cross(corners, np.roll(corners, -1, axis=0)).sum() > 0:
        corners = corners[::-1]  # Clockwise, the top runs to the right.
    corners = np.vstack([corners, corners])
    across, up = np.diff(corners, axis=0).T
    tops = [corners[[a, b], 0].tolist() for a, b in runs(np.abs(up) < _STEEPEST_CAMBER * across)]
    left, right = max(tops, key=lambda ends: ends[1] - ends[0], default=(0.0, 0.0))
    return left, right

"""Formula Student cones: in tables and YAML, with colours or none, and with a few false ones."""

import numpy as np
import shapely
import yaml

from tests.model.tracks.drawings.harness import Drawing, Writer


def _cones(road, random):
    """The left and the right cones, up to 5 m apart as the rules ask, and measured roughly."""
    step_m, error_m = random.uniform(2, 4.5), random.uniform(0, 0.15) / road.detail
    steps_m = step_m * random.uniform(0.9, 1.1, 2) if random.random() < 0.5 else [step_m] * 2
    edges = [road.line(step, side) for step, side in zip(steps_m, (1, -1), strict=True)]
    (errors,) = random.spawn(1)  # So that what is drawn next does not depend on their number.
    return [(edge + errors.normal(0, error_m, edge.shape)).round(3) for edge in edges]


def _false(road, random):
    """Up to eight, on the road and beside it."""
    count = random.integers(9)
    sideways_m = random.uniform(-3, 3, count) * road.width_m
    places = road.at(random.uniform(0, road.length_m, count), sideways_m).round(3)
    # One that stands beyond an end would fairly make the road longer.
    ends = shapely.MultiPoint(road.path[[0, -1]])
    return places[road.closed | (shapely.distance(shapely.points(places), ends) > 2 * road.width_m)]


def _table(folder, header, rows, random):
    (folder / "cones.csv").write_text("\n".join([header, *random.permutation(rows)]))
    return Drawing(folder / "cones.csv")


def coloured(road, random, folder):
    left, right = _cones(road, random)
    tagged = [("blue", cone) for cone in left] + [("yellow", cone) for cone in right]
    for index in random.integers(len(tagged), size=random.integers(3)):
        tagged[index] = (random.choice(["blue", "yellow", "unknown"]), tagged[index][1])
    tagged += [(random.choice(["blue", "yellow"]), cone) for cone in _false(road, random)]
    return _table(folder, "tag,x,y", [f"{tag},{x},{y}" for tag, (x, y) in tagged], random)


def uncoloured(road, random, folder):
    cones = np.vstack([*_cones(road, random), _false(road, random)])
    header, tag = (("x,y", ""), ("tag,x,y", "unknown,"))[random.integers(2)]
    return _table(folder, header, [f"{tag}{x},{y}" for x, y in cones], random)


def in_yaml(road, random, folder):
    left, right = (edge.tolist() for edge in _cones(road, random))
    false, path, layout = (
        _false(road, random).tolist(),
        folder / "cone_map.yaml",
        random.integers(4),
    )
    if layout == 0:
        document = {"cones_left": left, "cones_right": right, "cones_orange": false}
    elif layout == 1:
        lists = (("left", "blue", left), ("right", "yellow", right), ("unknown", "unknown", false))
        document = {
            "track": {k: [{"position": [*p, 0], "class": c} for p in ps] for k, c, ps in lists}
        }
    else:
        ids = random.permutation(len(left + right + false)).tolist()
        document = dict(zip(ids, left + right + false, strict=True))
        if layout == 2:
            sides = {"left": ids[: len(left)], "right": ids[len(left) : len(left + right)]}
            (folder / "boundaries.yaml").write_text(yaml.safe_dump(sides))
    path.write_text(yaml.safe_dump(document))
    return Drawing(path)


WRITERS = {
    name: Writer(write, (250, 600), (3, 5))
    for name, write in (
        ("cones", coloured),
        ("cones, no colours", uncoloured),
        ("cones in YAML", in_yaml),
    )
}

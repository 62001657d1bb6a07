"""Formula Student cones."""

from tests.model.tracks.drawings.harness import Drawing, Writer


def _cones(road, random):
    """The left and the right cones, up to 5 m apart as the rules ask, and measured roughly."""
    step_m, error_m = random.uniform(2, 4.5), random.uniform(0, 0.08) / road.detail
    edges = [road.line(step_m, side) for side in (1, -1)]
    return [edge + random.normal(0, error_m, edge.shape) for edge in edges]


def table(road, random, folder):
    left, right = _cones(road, random)
    tagged = (("blue", left), ("yellow", right))
    rows = [f"{tag},{x:.3f},{y:.3f}" for tag, cones in tagged for x, y in cones]
    (folder / "cones.csv").write_text("\n".join(["tag,x,y", *random.permutation(rows)]))
    return Drawing(folder / "cones.csv")


WRITERS = {"cones": Writer(table, (250, 600), (3, 5))}

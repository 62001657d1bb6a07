"""One decision tree, in a log's own names and units. `view/web/js/tree.js` draws it."""

import math

import numpy as np

from lapcraft.learn.imitation.dataset import Dataset
from lapcraft.model.drivers.trees import Trees, rounded_down

_ROWS_COUNTED = 20_000


def first_tree(trees: Trees, dataset: Dataset) -> dict[str, object]:
    """The `TreeData` of the first, which makes the broadest choices. The others correct it."""
    tree, sensors = trees.trees[0], dataset.pupil.car.sensor_names
    places = {column.means: at for at, column in enumerate(dataset.columns.inputs)}
    learnt, thresholds = dataset.split.learnt, rounded_down(tree.thresholds)
    readings = dataset.readings[learnt[:: 1 + len(learnt) // _ROWS_COUNTED]]
    output = dataset.columns.outputs[0]
    if output.means in ("steering", "pedal"):
        target, scale, offset = output.name, output.scale, output.offset
    else:
        target, scale, offset = "the pedal (−1 to 1)", 1.0, 0.0

    def branch(node: int, rows: np.ndarray) -> dict[str, object]:
        share = float(rows.mean())
        if node < 0:
            return {"share": share, "value": tree.leaves[~node] * scale + offset}
        place = places[sensors[tree.sensors[node]]]
        column, left = dataset.columns.inputs[place], readings[:, place] <= thresholds[node]
        sides = [branch(tree.left[node], rows & left), branch(tree.right[node], rows & ~left)]
        below, above = sides if column.scale > 0 else sides[::-1]
        limit = tree.thresholds[node] * column.scale + column.offset
        text = _to_a_thousandth(limit, float(np.ptp(readings[:, place])) * abs(column.scale))
        return {"share": share, "input": column.name, "limit": text, "sides": [below, above]}

    count = sum(each.control == tree.control for each in trees.trees)
    root = branch(0 if tree.sensors else -1, np.ones(len(readings), bool))
    return {"target": target, "count": count, "root": root}


def _to_a_thousandth(value: float, span: float) -> str:
    """Of the span, so that a column that lies far from 0 keeps the digits that matter."""
    decimals = 3 - round(math.log10(span or 1))
    return f"{round(value, decimals) + 0.0:,.12g}".replace("-", "−")

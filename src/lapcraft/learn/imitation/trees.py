"""Boosted trees, by LightGBM."""

from typing import Any

import lightgbm
import numpy as np

from lapcraft.learn.imitation.dataset import Examples
from lapcraft.learn.imitation.model_fit import ModelFit, Stopwatch, short
from lapcraft.learn.logs.log import Values
from lapcraft.model.tracks.track import Floats

TREES = 100
_SETTINGS = {
    "objective": "regression",
    "num_leaves": 20,
    "min_data_in_leaf": 10,
    "learning_rate": 0.2,
    "use_missing": False,
    "deterministic": True,
    "force_col_wise": True,  # Otherwise it chooses by timing both ways.
    "verbosity": -1,
}


def boost(readings: Values, wanted: Values, seed: int, threads: int) -> lightgbm.Booster:
    settings = _SETTINGS | {"seed": seed, "num_threads": threads}
    return lightgbm.train(settings, lightgbm.Dataset(readings, wanted, params=settings), TREES)


def fit(examples: Examples, seed: int, threads: int) -> ModelFit:
    car, stopwatch = examples.car, Stopwatch()
    controls = np.ascontiguousarray(examples.controls.T)
    with stopwatch:
        boosters = [boost(examples.readings, wanted, seed, threads) for wanted in controls]
    numbers = {name: number for number, name in enumerate(car.sensor_names)}
    sensors = [numbers[name] for name in car.input_names]
    trees = [
        {"control": ("steering", "pedal")[output], **_flat(tree, sensors)}
        for output, booster in zip(examples.outputs, boosters, strict=True)
        for tree in booster.dump_model()["tree_info"]
    ]

    def predict(readings: Values) -> Floats:
        return np.column_stack([each.predict(readings, num_threads=threads) for each in boosters])

    return ModelFit({"kind": "trees", "trees": trees}, predict, stopwatch.seconds)


def _flat(tree: dict[str, Any], sensors: list[int]) -> dict[str, Any]:
    """From LightGBM's nested nodes to the lists of a driver's file."""
    nodes: list[dict[str, Any]] = []
    leaves: list[float] = []

    def place(node: dict[str, Any]) -> int:
        if "leaf_value" in node:
            leaves.append(node["leaf_value"])
            return -len(leaves)
        nodes.append(node)
        return len(nodes) - 1

    place(tree["tree_structure"])
    # The list grows as it is walked, so each child comes after its parent.
    children = [(place(node["left_child"]), place(node["right_child"])) for node in nodes]
    return {
        "sensors": [sensors[node["split_feature"]] for node in nodes],
        "thresholds": [node["threshold"] for node in nodes],
        "left": [left for left, _ in children],
        "right": [right for _, right in children],
        "leaves": short(np.array(leaves)),
    }

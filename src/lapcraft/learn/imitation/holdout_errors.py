"""How near a driver comes to the rows that were held out. It answers as it would when served."""

from typing import NamedTuple

import numpy as np

from lapcraft.learn.imitation.dataset import PEDAL, STEERING, Dataset
from lapcraft.learn.logs.log import Values
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.track import Floats
from lapcraft.sim.engine.answers import Answerer

_ROWS_AT_ONCE = 2**14
_FEWEST_SHUFFLED, _MOST_SHUFFLED = 64, 4000
_NUMBERS_SHUFFLED = 20_000_000


class HoldoutErrors(NamedTuple):
    predicted: Floats
    """(held-out rows, targets), in the log's units."""
    rmse: dict[str, float]
    """By the name of the target."""


def holdout_errors(driver: Driver, dataset: Dataset) -> HoldoutErrors:
    rows = dataset.split.held_rows
    predicted = _answers(Answerer(driver), dataset, dataset.readings[rows])
    return HoldoutErrors(predicted, _by_target(dataset, _rmse(predicted, dataset.recorded[rows])))


def baseline_rmse(dataset: Dataset) -> dict[str, float]:
    """Of always answering with the mean of the rows that were learnt."""
    mean = dataset.recorded[dataset.split.learnt].mean(axis=0, dtype=float)
    return _by_target(dataset, _rmse(mean, dataset.recorded[dataset.split.held_rows]))


def importances(driver: Driver, dataset: Dataset) -> dict[str, float]:
    """Each input's share of the rise in the first target's squared error when it is shuffled.

    Unlike a tree's gains or a sum's weights, that means the same for every model.
    """
    answerer, random = Answerer(driver), np.random.default_rng(dataset.seed)
    inputs = dataset.readings.shape[1]
    count = np.clip(_NUMBERS_SHUFFLED // inputs**2, _FEWEST_SHUFFLED, _MOST_SHUFFLED)
    rows = random.permutation(dataset.split.held_rows)[:count]
    readings, recorded = dataset.readings[rows], dataset.recorded[rows]

    def squared_error() -> float:
        return float(_rmse(_answers(answerer, dataset, readings), recorded)[0] ** 2)

    usual, rises = squared_error(), []
    for cells in readings.T:
        cells[:] = np.roll(cells, 1)  # The rows are in a random order.
        rises.append(max(squared_error() - usual, 0.0))
        cells[:] = np.roll(cells, -1)
    total = sum(rises) or 1.0
    return {c.name: rise / total for c, rise in zip(dataset.columns.inputs, rises, strict=True)}


def _answers(answerer: Answerer, dataset: Dataset, readings: Values) -> Floats:
    """(rows, targets) in the log's units."""
    places = {column.means: at for at, column in enumerate(dataset.columns.inputs)}
    # All that it can ask for besides is the speed, to work a pedal that is then no target.
    order = [places.get(name, 0) for name in answerer.names]
    parts = (readings[at : at + _ROWS_AT_ONCE] for at in range(0, len(readings), _ROWS_AT_ONCE))
    controls = np.vstack([answerer.answer(part.take(order, axis=1)) for part in parts], dtype=float)
    steering, pedal = controls[:, STEERING], controls[:, PEDAL]
    meant = {"steering": steering, "pedal": pedal}
    meant |= {"throttle": pedal.clip(min=0), "brake": (-pedal).clip(min=0)}
    return np.column_stack([meant[c.means] * c.scale + c.offset for c in dataset.columns.outputs])


def _rmse(predicted: Floats, recorded: Values) -> Floats:
    return np.asarray(np.sqrt(np.square(predicted - recorded).mean(axis=0)))


def _by_target(dataset: Dataset, numbers: Floats) -> dict[str, float]:
    return {c.name: x for c, x in zip(dataset.columns.outputs, numbers.tolist(), strict=True)}

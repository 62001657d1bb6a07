"""A network with one hidden layer, by scikit-learn."""

import copy
import math
import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

from lapcraft.io.errors import InputError
from lapcraft.learn.imitation.dataset import Examples
from lapcraft.learn.imitation.model_fit import MinMax, ModelFit, Stopwatch, for_both_controls, short
from lapcraft.learn.logs.log import Values
from lapcraft.model.drivers.kind import MAX_WEIGHTS
from lapcraft.model.tracks.track import Floats

HIDDEN = 100
MAX_INPUTS = (MAX_WEIGHTS - 2 * (1 + HIDDEN)) // HIDDEN - 1

_BATCH_ROWS = 512
_FIRST_RATE, _LAST_RATE = 0.01, 0.0003
_UPDATES_IN_A_ROUND = 100
"""A round is one pass over the rows, or as many as make this many updates."""
_MOST_PASSES = 20
_FEWEST_ROUNDS, _MOST_ROUNDS = 6, 30
_ROWS_IN_ALL = 6_000_000
"""A long log needs fewer passes."""
_PATIENCE = 10
_ROUNDS_TO_CONVERGE = 200


def fit(examples: Examples, seed: int, threads: int, *, converge: bool = False) -> ModelFit:
    """To `converge`, its rate falls far more slowly, and it does not stop early."""
    if (inputs := examples.readings.shape[1]) > MAX_INPUTS:
        raise InputError(
            f"{inputs:,} inputs; a network takes up to {MAX_INPUTS:,}. Choose fewer --inputs, or "
            "another --model."
        )
    scaling, stopwatch = MinMax.of(examples), Stopwatch()
    network = _trained(examples, scaling, seed, stopwatch, converge)
    hidden = scaling.folded(network.intercepts_[0], network.coefs_[0].T)
    last = np.column_stack([network.intercepts_[1], network.coefs_[1].T]).astype(float)
    weights = short(hidden) + short(for_both_controls(last, examples.outputs))

    def predict(readings: Values) -> Floats:
        return np.reshape(network.predict(scaling.scaled(readings)), (len(readings), -1))

    table = {"kind": "network", "hidden": [HIDDEN], "activation": "relu", "output": "linear"}
    return ModelFit(table | {"weights": weights}, predict, stopwatch.seconds)


def _trained(
    examples: Examples, scaling: MinMax, seed: int, stopwatch: Stopwatch, converge: bool
) -> MLPRegressor:
    """Adam at a falling rate. The round that does best on the watched stretches is kept.

    The library's own early stopping watches random rows, whose neighbours it has learnt.
    """
    controls = examples.controls[:, 0] if len(examples.outputs) == 1 else examples.controls
    (inputs, wanted), (watched, answers) = (
        (scaling.scaled(examples.readings[rows]), controls[rows])
        for rows in (~examples.watched, examples.watched)
    )
    batch = min(_BATCH_ROWS, len(inputs))
    passes = min(math.ceil(_UPDATES_IN_A_ROUND / math.ceil(len(inputs) / batch)), _MOST_PASSES)
    network = MLPRegressor(
        hidden_layer_sizes=(HIDDEN,),
        alpha=0.0,  # A penalty shrinks idle units' weights to subnormals, which are far slower.
        batch_size=batch,
        max_iter=passes,
        n_iter_no_change=passes * _MOST_ROUNDS,
        warm_start=True,
        random_state=np.random.RandomState(seed),
    )
    rounds = np.clip(_ROWS_IN_ALL // len(inputs), _FEWEST_ROUNDS, _MOST_ROUNDS)
    rounds, patience = (_ROUNDS_TO_CONVERGE, math.inf) if converge else (rounds, _PATIENCE)
    best, least, best_round = network, math.inf, 0
    for number, rate in enumerate(np.geomspace(_FIRST_RATE, _LAST_RATE, rounds).tolist()):
        with stopwatch:
            _go_on(network.set_params(learning_rate_init=rate), inputs, wanted)
        error = float(np.square(network.predict(watched) - answers).mean(dtype=float))
        if error < least:
            best, least, best_round = copy.deepcopy(network), error, number
        elif number - best_round >= patience:
            break
    return best


def _go_on(network: MLPRegressor, inputs: Values, wanted: Values) -> None:
    """The library turns Ctrl-C into a warning, and would carry on with the next round."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("error", "Training interrupted", UserWarning)
        try:
            network.fit(inputs, wanted)
        except UserWarning:
            raise KeyboardInterrupt from None

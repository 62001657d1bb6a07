"""Ridge regression, by scikit-learn."""

import numpy as np
from sklearn.linear_model import Ridge

from lapcraft.learn.imitation.dataset import Examples
from lapcraft.learn.imitation.model_fit import MinMax, ModelFit, Stopwatch, for_both_controls, short
from lapcraft.learn.logs.log import Values
from lapcraft.model.tracks.track import Floats

PENALTY = 0.001


def fit(examples: Examples, seed: int, threads: int) -> ModelFit:
    scaling, stopwatch = MinMax.of(examples), Stopwatch()
    # In float64, since neighbouring rays are nearly the same and some logs hold one twice.
    inputs = scaling.scaled(examples.readings).astype(float)
    with stopwatch:
        ridge = Ridge(PENALTY, copy_X=False).fit(inputs, examples.controls.astype(float))
    sums = scaling.folded(ridge.intercept_, np.atleast_2d(ridge.coef_))

    def predict(readings: Values) -> Floats:
        return np.reshape(ridge.predict(scaling.scaled(readings)), (len(readings), -1))

    weights = short(for_both_controls(sums, examples.outputs))
    return ModelFit({"kind": "linear", "weights": weights}, predict, stopwatch.seconds)

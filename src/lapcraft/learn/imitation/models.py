"""The table of models. Each is a module with a `fit`, which alone imports its library."""

from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from lapcraft.io.errors import InputError, suggest
from lapcraft.io.extras import missing_extra
from lapcraft.io.schema import parse
from lapcraft.learn.imitation.dataset import Dataset, Examples
from lapcraft.learn.imitation.model_fit import ModelFit
from lapcraft.learn.logs.log import Values
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.track import Floats

MODELS = {"trees": "LightGBM", "network": "scikit-learn", "linear": "scikit-learn"}
"""Each with the library that fits it."""


class Fitted(NamedTuple):
    driver: Driver
    predict: Callable[[Values], Floats]
    """As in `ModelFit`."""
    seconds: float


def model_names(asked: str | Iterable[str] | None) -> list[str]:
    """Those asked for, once each, or else all. A name may also be a list with commas."""
    given = [asked] if isinstance(asked, str) else asked or MODELS
    names = [name.strip().lower() for each in given for name in str(each).split(",")]
    for name in names:
        if name not in MODELS:
            raise InputError(f'--model: there is no model "{name}". {suggest(name, MODELS)}')
    return list(dict.fromkeys(names))


def fitter(model: str) -> Callable[[Examples, int, int], ModelFit]:
    try:
        fit: Callable[[Examples, int, int], ModelFit] = import_module(f"{__package__}.{model}").fit
    except ImportError as error:
        raise missing_extra("imitate", f"Fitting the {model} model", error) from None
    except OSError as error:
        raise InputError(
            f"{MODELS[model]} is installed but cannot start ({error}). It needs OpenMP: "
            "`brew install libomp`, or `apt install libgomp1`.",
            code="missing_extra",
        ) from None
    return fit


def fit(model: str, dataset: Dataset, threads: int = 1, **options: bool) -> Fitted:
    """The same dataset gives the same driver on one machine, whatever the threads.

    `options` are those of the model's own `fit`.
    """
    fit_model = partial(fitter(model), **options)
    seed = int(np.random.default_rng(dataset.seed).integers(2**31))
    with threadpool_limits(1, "blas"):
        table, predict, seconds = fit_model(dataset.examples(), seed, threads)
    keys = dict(dataset.pupil) | {"driver": table}
    return Fitted(parse(Driver, keys, f"The fitted {model} model"), predict, seconds)

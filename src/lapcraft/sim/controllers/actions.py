"""From what a policy returns to steering and pedal."""

import reprlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

DISCRETE = np.array([(turn, push) for push in (0, 1, -1) for turn in (0, 1, -1)], np.float32)
"""The controls of each discrete action, here and in the environments."""


def controls_of(
    answer: Any, driving: NDArray[np.bool_], *, may_choose: bool = True
) -> NDArray[Any]:
    """(cars, 2), which may lie beyond −1..1. Raises ValueError, with a sentence for the user.

    The answer is controls, discrete actions, or a score for each such action; only the first
    unless it `may_choose`. Nothing is asked of the rows of cars that are no longer `driving`.
    """
    cars, count = len(driving), len(DISCRETE)
    try:
        # A tuple is likelier to be columns, or actions and a state, than rows.
        given = np.asarray(None if isinstance(answer, tuple) else answer)
    except Exception:  # Whatever a ragged list or a foreign tensor raises.
        given = np.asarray(None)
    whole, numbers = given.dtype.kind in "iu", given.dtype.kind in "biuf"
    chooses = may_choose and whole and given.shape in ((cars,), (cars, 1))
    scored = may_choose and given.shape == (cars, count)
    if not (numbers and (chooses or scored or given.shape == (cars, 2))):
        got = f"{given.dtype} of shape {given.shape}" if numbers else reprlib.repr(answer)
        wanted = (
            f"steering and pedal, ({cars},) whole numbers for discrete actions, or "
            f"({cars}, {count}) scores for those"
            if may_choose
            else "wheel angles and speeds"
        )
        raise ValueError(
            f"gave {got}. Expected an array with a row for each car: ({cars}, 2) {wanted}."
        )
    given = np.where(driving[:, None], given.reshape(cars, -1), 0)
    if chooses:
        if len(wrong := given[(given < 0) | (given >= count)]):
            raise ValueError(f"gave the action {wrong[0]}. Expected 0 to {count - 1}.")
        return np.asarray(DISCRETE[given[:, 0]])
    if (np.isnan(given) if scored else ~np.isfinite(given)).any():  # −∞ masks an action.
        raise ValueError("gave NaN or infinity. Expected finite numbers.")
    return np.asarray(DISCRETE[given.argmax(axis=1)] if scored else given)

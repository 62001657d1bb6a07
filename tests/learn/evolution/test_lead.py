"""Learning the controls of some rows later."""

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.io.errors import InputError


def test_a_lead_finds_the_cause_of_late_steering_within_each_file(tmp_path):
    logs = [tmp_path / f"{number}.csv" for number in range(2)]
    for seed, log in enumerate(logs):
        left, right = np.random.default_rng(seed).uniform(0, 1, (2, 200))
        left[-4:], right[-4:] = left[-4], right[-4]
        rows = np.column_stack([left, right, np.roll(left - right, 3)])
        np.savetxt(log, rows, delimiter=",", header="ray_left,ray_right,steering", comments="")

    def error(lead_rows):
        return lc.imitate(logs, model="linear", lead_rows=lead_rows).models[0].rmse["steering"]

    assert error(3) < 1e-3
    assert min(error(0), error(2)) > 0.2
    with pytest.raises(InputError, match="lead_rows: got -1"):
        error(-1)

"""Each protocol takes an odd reading as an exported driver does."""

import math

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.exports.source import source_of
from tests.apps.serve.served import AZURE, client_of, foreign
from tests.exports.runners import run
from tests.exports.test_interface import linear

ODD = (-1.0, -1e-9, -0.0, 0.0, 7.0, 40.0, 41.0, 3.4028235e38, -1e300, math.inf, -math.inf, math.nan)


def spellings(value):
    """As JSON, in the ways that games write it."""
    if math.isfinite(value):
        return [repr(value), f'"{value}"']
    word = {"inf": "Infinity", "-inf": "-Infinity", "nan": "NaN"}[repr(value)]
    return [word, f'"{word}"', f'"{value}"', "null", *["1e999", "9" * 400] * (value > 0)]


def served(client, readings):
    """Steering and pedal from each form of each protocol. `readings` are already JSON."""
    record = "{" + ",".join(f'"{name}":{text}' for name, text in readings.items()) + "}"
    names, values = ",".join(f'"{name}"' for name in readings), ",".join(readings.values())
    table = f'{{"ColumnNames":[{names}],"Values":[[{values}]]}}'

    def results(query, given):
        body = f'{{"Inputs":{{"input1":{given}}}}}'
        return client.post(f"{AZURE}&outputs=all{query}", content=body).json()["Results"]["output1"]

    plain = client.post("/predict", content=f'{{"readings":{record}}}').json()
    tabled = results("", table)["value"]
    answers = (
        plain | plain.get("columns", {}),
        results("&format=swagger", f"[{record}]")[0],
        dict(zip(tabled["ColumnNames"], tabled["Values"][0], strict=True)),
    )
    return [[float(each["steering"]), float(each["pedal"])] for each in answers]


def assert_agree(driver, usual, arguments):
    """With each reading odd in turn."""
    client = client_of(driver)
    names = [each["name"] for each in client.get("/driver").json()["inputs"]]
    cases = [(at, odd) for at in range(len(usual)) for odd in ODD]
    calls = [("decide", *arguments([*usual[:at], odd, *usual[at + 1 :]])) for at, odd in cases]
    exported = run("js", source_of(driver, "js", recovery=False), calls)
    assert len(np.unique(np.round(exported, 3), axis=0)) > len(usual)
    for (at, odd), expected in zip(cases, exported, strict=True):
        for text in spellings(odd):
            readings = dict(zip(names, map(repr, usual), strict=True)) | {names[at]: text}
            for answer in served(client, readings):
                assert answer[: len(expected)] == pytest.approx(expected, abs=1e-4), readings


def test_rays_speeds_and_a_bearing():
    gauges = [{"reads": each, "full_scale": 50} for each in ("speed_mps", "waypoint_bearing_rad")]
    driver = linear(rays=[{"angles_deg": [0], "range_m": 40}], gauges=gauges)
    assert_agree(driver, [9.0, 5.0, 0.5], lambda row: (row[:1], row[1], 0.0, 0.0, row[2]))


def test_a_foreign_logs_columns():
    driver = foreign(kind="linear", weights=[0.1, 0.01, -0.02, 0, 0, 0])
    assert_agree(driver, [3.0, 4.0], lambda row: (row,))


@pytest.mark.parametrize("name", ["x_m", "y_m", "heading_rad"])
def test_a_car_with_no_place_gets_zeros_and_keeps_its_memory(name):
    client = client_of(lc.load_driver("steady"), lc.load_track("parkland"))
    usual = {each["name"]: each["range_m"] or 3 for each in client.get("/driver").json()["inputs"]}

    def ask(**cars):
        batch = [{"readings": readings, "car_id": car} for car, readings in cars.items()]
        return client.post("/predict", json={"batch": batch}).json()["answers"]

    first, second, third = (ask(steady=usual)[0] for _ in range(3))
    assert ask(lost=usual, other=usual) == [first, first]
    zeros = {"steering": 0, "pedal": 0}
    assert ask(lost=usual | {name: None}) == [zeros]
    assert ask(lost=usual | {name: "inf"}, other=usual) == [zeros, second]
    assert ask(lost=usual, other=usual) == [second, third]

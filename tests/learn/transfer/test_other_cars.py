"""Built-in drivers in cars of the user's choice."""

import json

import pytest

import lapcraft as lc
from lapcraft.apps.cli.main import run as command
from lapcraft.apps.serve.load import load_service
from tests.exports.test_game_units import PIXELS, in_node

KART = {
    "preset": "gt",
    **{"length_m": 1.9, "width_m": 1.4, "front_axle_m": 0.55, "rear_axle_m": 0.5},
    **{"mass_kg": 160, "inertia_kgm2": 45, "mass_height_m": 0.25, "top_speed_mps": 30},
}


@pytest.mark.parametrize(
    ("name", "car", "track"),
    [
        ("generalist", "arcade", "random:5"),
        ("generalist", "rc", "hangar"),
        ("generalist", "f1tenth", "oval"),
        ("pure-pursuit", "f1tenth", "hangar"),
        ("steady", KART, "parkland"),
        ("follow-the-gap", "f1tenth", "hangar"),
        ("vehicle", "gt", "oval"),
    ],
)
def test_it_laps_cleanly_in_that_car(name, car, track):
    [result] = lc.race(name, car=car, track=track)
    assert (result.ended, result.contacts) == ("finished", 0)
    driven, asked = (
        lc.Simulation(track, car=car, driver=driver).car.model_dump(exclude={"rays", "gauges"})
        for driver in (name, None)
    )
    assert driven == asked


def test_a_saved_driver_keeps_its_own_car_beside_one(tmp_path, capsys):
    lc.load_driver("steady").save(saved := str(tmp_path / "saved.json"))
    (tmp_path / "slow.toml").write_text('preset = "gt"\ntop_speed_mps = 10')
    flags = "--track", "oval", "--laps", "2", "--ghosts", "--car", str(tmp_path / "slow.toml")
    assert command(["race", saved, "steady", *flags, "--json"]) == 0
    own, slow = (each["laps_s"] for each in json.loads(capsys.readouterr().out)["results"])
    assert own == list(lc.race("steady", track="oval", laps=2)[0].laps_s)
    assert lc.load_track("oval").length_m / slow[1] == pytest.approx(7.5, rel=0.05)
    for words in (["race", "--track", "oval"], ["export", "--to", "js", "--out", f"{saved}.mjs"]):
        assert command([*words, saved, "--car", "arcade"]) == 2
        assert "train with --car" in capsys.readouterr().err


def test_evaluate_record_and_serve_give_it_that_car_too(tmp_path):
    [row] = lc.evaluate("generalist", car="arcade", track="oval", seeds=4)
    [raced] = lc.race("generalist", car="arcade", track="oval")
    assert (row.completion, row.lap_s) == (1, pytest.approx(raced.laps_s[-1], rel=0.02))
    for at, words in enumerate(["generalist", "generalist --recipe racer", "teacher"]):
        flags = "--car", "arcade", "--track", "oval", "--minutes", "0.3"
        assert command(["record", *words.split(), *flags, "--out", f"{tmp_path}/{at}.csv"]) == 0
        notes = json.loads((tmp_path / f"{at}.lapcraft.json").read_text())
        assert (notes["car"]["name"], notes["stretches"]) == ("arcade", [0])
    assert load_service("generalist", None, {}, {}, "arcade").driver.car.name == "arcade"


def test_its_own_car_changes_nothing():
    assert lc.race("generalist", car="gt", track="oval") == lc.race("generalist", track="oval")


def test_its_export_drives_that_car_in_the_cars_game(tmp_path):
    assert in_node("generalist", tmp_path, car={"preset": "arcade", "game": PIXELS})[0] > 1.5

"""`tune`, in a small game whose units, signs and faults are settings."""

import itertools
import json
import math
import runpy
import socket
import sys
import threading
from contextlib import closing, suppress

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

import lapcraft as lc
from lapcraft.apps.cli.main import run
from lapcraft.model.cars.game import Game
from lapcraft.tuning import link, tuner
from lapcraft.tuning.car_choice import fitted_cars
from lapcraft.tuning.game_car import GameCar
from lapcraft.tuning.probe import probe
from lapcraft.tuning.process_link import ProcessLink
from lapcraft.tuning.socket_link import SocketLink
from tests.tuning import toy

PIXELS = {"scale": 0.1, "up": -1, "turn": -360, "zero_deg": 90, "steering": -1, "way": -1}


def command(**settings):
    return [sys.executable, toy.__file__, json.dumps(settings)]


def tuned(folder, levels=(0,), options=None, **settings):
    paths = [folder / f"level{each}.json" for each in levels]
    for level, path in zip(levels, paths, strict=True):
        path.write_text(json.dumps(toy.level_of(level, **settings)))
    units = {"scale": settings.get("scale", 1), "axes": "x,-y" if "up" in settings else "x,y"}
    usual = {"car_length_m": 4, "car_width_m": 2, "out": folder / "run", "game_minutes": 5}
    return lc.tune(
        game=command(**settings), track=paths, track_options=units, **usual | (options or {})
    )


def laps_s(export, level=0, pace=1.0, seconds=70, **settings):
    """As a game would use the exported file. The laps end at the start's side of the road."""
    game, driver, crossings = toy.Toy(**settings), runpy.run_path(export)["Driver"](), []
    game.reset(level)
    driver.level, driver.pace = level, pace
    while game.time < seconds:
        state, was = game.state(), game.place
        assert not state["hit"]
        game.step(*driver.drive(state["time"], state["x"], state["y"], state["heading"]))
        if was.real * game.place.real < 0 and was.imag < 0:
            crossings.append(game.time)
    return [later - earlier for earlier, later in itertools.pairwise(crossings)]


def test_the_export_of_a_tuned_driver_laps_two_levels_as_tune_said(tmp_path):
    result = tuned(tmp_path, (0, 1), {"game_minutes": 9}, **PIXELS, chatty=True)
    assert result.game_s <= 9 * 60 + 0.1
    [export] = lc.export(tmp_path / "run", "python", tmp_path / "rival.py")
    for level, said_s in enumerate(result.laps_s.values()):
        assert min(laps_s(export, level, **PIXELS)) == pytest.approx(said_s, rel=0.03)
        assert min(laps_s(export, level, 0.6, **PIXELS)) > 1.3 * said_s
    # At its grip, the middle of the first level takes over 7 s in the bends, and 9 s elsewhere.
    assert result.best_lap_s < 16.5


def test_a_collider_wider_than_the_car_and_a_fit_that_cannot_lap(tmp_path, monkeypatch):
    def with_a_dud(*arguments, **options):
        cars = fitted_cars(*arguments, **options)
        return [cars[0].model_copy(update={"rolling_mps2": 100.0}), *cars]

    monkeypatch.setattr(tuner, "fitted_cars", with_a_dud)
    tuned(tmp_path, reach_m=2.0)
    [export] = lc.export(tmp_path / "run", "python", tmp_path / "rival.py")
    assert len(laps_s(export, reach_m=2.0)) >= 2


def test_a_game_that_dies_leaves_its_best_driver_to_be_resumed(tmp_path, capsys):
    sends = {"track": toy.level_of(0), "scale": 1, "axes": "x,y", "car_length": 4, "car_width": 2}

    def tune(*flags, **settings):
        game = " ".join(f"'{word}'" for word in command(sends=sends, **settings))
        status = run(["tune", "--game", game, "--out", str(tmp_path / "run"), "--json", *flags])
        return status, json.loads(capsys.readouterr().out)

    status, said = tune(fault="dies", fault_s=290)
    assert (status, said["error"]["code"]) == (2, "game_failed")
    assert "status 3" in said["error"]["message"] and "--resume" in said["error"]["message"]
    [kept_s] = json.loads((tmp_path / "run" / "tuning.json").read_text())["laps_s"]
    assert tune()[1]["error"]["code"] == "exists"
    status, said = tune("--resume", "--game-minutes", "3")
    assert status == 0 and said["best_lap_s"] <= 1.03 * kept_s and said["game_s"] <= 180.1
    assert lc.race(said["driver_path"], laps=1)[0].ended == "finished"


@pytest.mark.parametrize(
    "settings",
    [
        {},
        PIXELS,
        PIXELS | {"rounds": True},
        {"reverse_mps": 0},
        {"turn": 360, "zero_deg": -90, "keys": True, "step_s": 1 / 60},
        {"turn": -math.tau, "zero_deg": 180, "steering": -1, "step_s": 0.05},
        {"turn": 1, "zero_deg": 45, "scale": 3, "up": -1, "keys": True},
    ],
)
def test_a_probe_finds_the_conventions(settings):
    true = toy.USUAL | settings
    with closing(ProcessLink(command(**settings))) as game:
        game.begin()
        units = Game(scale=true["scale"], axes="x,y" if true["up"] > 0 else "x,-y")
        car = GameCar(game, units, 600, lambda: None)
        probed = probe(car, 4.0)
    assert probed.on_off == true["keys"]
    assert probed.reverses == probed.swaps_sides == bool(true["reverse_mps"])
    assert (car.game.heading_turn, car.game.steering_sign) == (true["turn"], true["steering"])
    assert (car.game.heading_zero_deg - true["zero_deg"]) % 360 == pytest.approx(0)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("dies", "ended with status 3"),
        ("hangs", "sent no state for 0.5 s"),
        ({"x": math.nan}, '"x" is nan'),
        ({"heading": "north"}, "\"heading\" is 'north'"),
        ({"time": None}, '"time" is None'),
        ({"hit": "no"}, "not true or false"),
        ({"time": 1.0}, "does not advance"),
        ("{'time': 1, 'x': 1, 'y': 2, 'heading': 0}", "not JSON"),
        ('{"time": 1, "x": 1, "y": 2}', '"heading" is missing'),
    ],
)
def test_a_faulty_game_is_named_and_nothing_is_left(tmp_path, monkeypatch, fault, words):
    monkeypatch.setattr(link, "PATIENCE_S", 0.5 if fault == "hangs" else 30)
    with pytest.raises(lc.InputError, match=words):
        tuned(tmp_path, fault=fault, fault_s=1)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"car_length_m": None}, "--car-length-m"),
        ({"car_width_m": -1}, "expected from 0.01"),
        ({"game_minutes": 0}, "--game-minutes"),
        ({"port": 1}, "either --game"),
        ({"resume": True}, "no tuning.json"),
    ],
)
def test_bad_options(tmp_path, options, words):
    with pytest.raises(lc.InputError, match=words):
        tuned(tmp_path, options=options)


def test_a_track_in_other_coordinates_is_refused(tmp_path):
    with pytest.raises(lc.InputError, match="check --scale and --axes"):
        lc.tune(game=command(), track="parkland", car_length_m=4, car_width_m=2, out=tmp_path / "a")
    with pytest.raises(lc.InputError, match="cannot be started"):
        lc.tune(game="no-such-program", track="oval", out=tmp_path / "a")


def test_a_file_of_the_users_is_never_replaced(tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / "driver.json").write_text("mine")
    with pytest.raises(lc.InputError, match="in the way"):
        tuned(tmp_path, options={"overwrite": True})
    assert (tmp_path / "run" / "driver.json").read_text() == "mine"


def test_the_socket_is_on_loopback_and_needs_its_key():
    def play(url):
        game = toy.Toy(**PIXELS)
        with connect(url, proxy=None) as client, suppress(ConnectionClosed):
            while True:
                client.send(json.dumps(game.state()))
                game.answer(json.loads(client.recv()))

    with closing(SocketLink(0, "a key&")) as server:
        address = server.url.partition("?")[0]
        assert socket.inet_aton(address.split("/")[2].split(":")[0])[0] == 127
        for url in (address, f"{address}?key=a"):
            with pytest.raises(InvalidStatus, match="403"):
                connect(url, proxy=None)
        (player := threading.Thread(target=play, args=[server.url])).start()
        server.begin()
        car = GameCar(server, Game(scale=0.1, axes="x,-y"), 600, lambda: None)
        probe(car, 4.0)
        assert (car.game.heading_turn, car.game.steering) == (-360, "right")
    player.join(10)
    assert not player.is_alive()

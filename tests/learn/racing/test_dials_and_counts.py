"""What a race says of contacts and passes, and setting an ace's dials wherever one is named."""

import json
from dataclasses import replace

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.apps.cli.main import run as command
from lapcraft.apps.serve.load import load_service
from lapcraft.learn.racing.entrants import Entrants, listed
from lapcraft.learn.recipes.load import load_job
from lapcraft.model.drivers.dials import DIALS, DIFFICULTIES
from lapcraft.model.tracks.obstacles import Obstacle
from tests.sim.engine.rigs import load_track
from tests.view.scripted import straight

OVAL = load_track("oval")
EASY, HARD = DIFFICULTIES["easy"], DIFFICULTIES["hard"]


def flat_out(inputs):
    return [[0, 1]] * len(inputs)


def parked(inputs):
    return [[0, 0]] * len(inputs)


def test_contacts_with_cars_are_told_from_those_with_obstacles():
    settings = {"recovery": False, "rules.time_limit_s": 10}
    lane = straight(width_m=3)
    lane = replace(lane, obstacles=(Obstacle(x_m=100, y_m=0, length_m=2),))
    options = {"track": lane, "car": "gt", "settings": settings}
    alone, _ = lc.race([flat_out, parked], **options)
    assert (alone.contacts, alone.car_contacts) == (alone.wall_contacts, 0)
    assert alone.contacts > 0
    rammed, rammer = lc.race([parked, flat_out], **options)
    assert rammed.car_contacts > 0
    assert (rammer.car_contacts, rammer.wall_contacts) == (rammer.contacts, 0)


def test_the_command_gives_the_counts_in_its_table_and_its_json(capsys):
    words = ["race", "steady", "steady", "--track", "oval", "--laps", "2", "--set", "1.pace=0.4"]
    command([*words, "--json"])
    slow, quick = json.loads(capsys.readouterr().out)["results"]
    assert (quick["place"], quick["passes"] - slow["passes"]) == (1, 1)
    command(words)
    headings, winner, _ = capsys.readouterr().out.splitlines()
    for key in ("wall_contacts", "car_contacts", "passes"):
        assert winner[headings.index(key.replace("_", " ")) :].split()[0] == str(quick[key])
    command([*words, "--ghosts", "--json"])
    assert [each["passes"] for each in json.loads(capsys.readouterr().out)["results"]] == [0, 0]


def dials_of(driver, keys=DIALS):
    return {key: getattr(driver, key) for key in keys}


def entered(drivers, settings):
    return Entrants(listed(drivers), None, settings).on(OVAL, 1, solid=True, rehearse=False)


def test_shared_dials_are_for_the_aces_of_a_mixed_field_and_a_drivers_own_win():
    drivers = ["steady", "ace", flat_out, "ace", "ace"]
    settings = {"difficulty": "easy", "Catch-Up-To": 3, "4.difficulty": "hard", "5.aggression": 1}
    steady, easy, function, hard, pushy = entered(drivers, settings | {"1.rules.stall_s": 9})
    assert dials_of(steady) == dials_of(function) == dials_of(lc.load_driver("steady"))
    assert dials_of(easy) == EASY | {"catch_up_to": 3}
    assert dials_of(hard) == HARD | {"catch_up_to": 3}
    assert dials_of(pushy) == dials_of(easy) | {"aggression": 1}


@pytest.mark.parametrize(
    ("drivers", "settings", "message"),
    [
        (["steady", flat_out], {"difficulty": "easy"}, "Only an ace has a difficulty"),
        (["steady", "steady"], {"mistakes": 0.5}, "only an ace has mistakes"),
        (["ace", "steady"], {"2.difficulty": "hard"}, "steady: Only an ace has a difficulty"),
        (["ace", "steady"], {"catch_up_to": 3}, "catch_up_to is 3.* from 1 to 2"),
        (["steady", "ace"], {"difficulty": "hardd"}, 'Did you mean "hard"'),
    ],
)
def test_dials_that_can_do_nothing_are_refused(drivers, settings, message):
    with pytest.raises(lc.InputError, match=message):
        entered(drivers, settings)


def test_difficulty_is_its_dials_in_every_command(tmp_path):
    named = {"difficulty": "easy"}
    assert dials_of(load_job("ace", OVAL, None, named).recipe, EASY) == EASY
    ace = load_service("ace", OVAL, {}, {}).driver
    assert dials_of(load_service("ace", OVAL, {}, named).driver, EASY) == EASY
    made = []
    for number, settings in enumerate((named, EASY, {})):
        options = {"track": OVAL, "settings": settings}
        [row] = lc.evaluate(ace, seeds=1, laps=1, **options)
        log = lc.record(ace, tmp_path / f"{number}.csv", minutes=0.2, **options)
        lc.export(ace, to="js", out=(path := tmp_path / str(number) / "ace.js"), **options)
        made.append((row.lap_s, log.mean_speed_mps, path.read_text()))
    assert made[0] == made[1]
    assert np.all([one != other for one, other in zip(made[0], made[2], strict=True)])
    with pytest.raises(lc.InputError, match="Only an ace has a difficulty"):
        load_job("racer", OVAL, None, named)

"""The whole path in a real Godot 4: export the bare node, tune, export again, and race."""

import json
import threading

import pytest

import lapcraft as lc
from lapcraft.tuning.socket_link import SocketLink
from tests.games import godot

MINUTES = 8
LETS_GO = """
func _ready():
\tawait get_tree().create_timer(1).timeout
\tassert($"../Car".engine_force > 0)
\t$"../Car/Lapcraft".driving = false
\tawait get_tree().create_timer(0.1).timeout
\tassert($"../Car".engine_force == 0)
"""
PARKED = """
func _ready():
\tfor number in range(1, 8):
\t\tvar player := StaticBody2D.new()
\t\tplayer.add_child($"../Car/Shape".duplicate())
\t\tplayer.transform = place(1500 * number, 0.15 * (number % 3 - 1))
\t\tadd_child(player)
\t\tplayer.add_to_group("cars")
"""


def raced(project, game, *options):
    done = godot.play(project, f"{game}.tscn", "--", "--seconds=200", *options)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout.removeprefix("RESULT"))


def check_laps(project, game, tuned):
    lc.export(tuned.driver_path.parent, "godot", project / "lapcraft.gd", overwrite=True)
    [alone], [slow] = (raced(project, game, "--laps=2", f"--pace={pace}") for pace in (1, 0.6))
    assert alone["contacts"] == slow["contacts"] == 0
    assert alone["laps_s"][1] == pytest.approx(tuned.best_lap_s, rel=0.02)
    assert slow["laps_s"][1] > 1.3 * tuned.best_lap_s


def test_a_vehicle_is_tuned_as_a_program(project):
    game = godot.command(project, "hills.tscn", "--", "--lapcraft")
    check_laps(project, "hills", lc.tune(game=game, game_minutes=MINUTES, out=project / "run"))

    with (project / "hills_course.gd").open("a") as script:
        script.write(LETS_GO)
    raced(project, "hills", "--seconds=2")  # A failed `assert` there is an error here.


def test_a_flat_car_is_tuned_over_a_socket_and_then_steers_round_parked_players(
    project, monkeypatch
):
    played = []

    def play(address):
        played.append(godot.play(project, "flat.tscn", "--", f"--lapcraft={address}"))

    def start_the_game(link, begin=SocketLink.begin):
        players.append(threading.Thread(target=play, args=[link.url]))
        players[0].start()
        begin(link)

    players = []
    monkeypatch.setattr(SocketLink, "begin", start_the_game)
    tuned = lc.tune(port=0, game_minutes=MINUTES, out=project / "run")
    players[0].join()
    assert (played[0].returncode, played[0].stderr) == (0, "")
    check_laps(project, "flat", tuned)

    with (project / "flat_course.gd").open("a") as script:
        script.write(PARKED)
    [seeing] = raced(project, "flat", "--laps=1")
    assert (len(seeing["laps_s"]), seeing["contacts"]) == (1, 0)
    with (project / "flat_course.gd").open("a") as script:
        script.write('\t\tplayer.remove_from_group("cars")\n')
    [blind] = raced(project, "flat", "--laps=1")
    assert blind["contacts"] > 0

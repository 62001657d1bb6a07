"""The Drive room, with no page. All the driving here is scripted."""

import json
import shlex
import sys
import time

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.apps.cli.main import run
from lapcraft.apps.studio.drive import keyboard
from lapcraft.apps.studio.studio import Studio
from lapcraft.apps.studio.world.frame import HEADER
from lapcraft.io.errors import InputError
from lapcraft.learn.logs.read import read_log
from lapcraft.learn.racing.service_entrant import ServiceEntrant
from tests.apps.serve.served import KEY, foreign, running
from tests.apps.studio.keeping import save_driver
from tests.apps.studio.scripted_driving import alone, first, hold, tap_round, wait


@pytest.fixture
def room(studio, monkeypatch):
    monkeypatch.setattr(keyboard, "SILENCE_S", 1e9)
    room = studio.rooms["drive"]
    room.ask("restart")
    return room


def header(room):
    return dict(
        zip(
            HEADER,
            np.frombuffer(room.context.broadcaster.latest_frame("drive"), "<f4"),
            strict=False,
        )
    )


def test_the_race_waits_for_a_press_which_is_in_a_frame_before_any_tick(room):
    assert not room.latest("clock").playing
    room.ask("steer", steering=1, pedal=1, number=7)
    assert room.latest("clock").playing
    assert header(room)["input"] == 7
    assert first(room, "speed_mps") > 0
    assert 0 < first(room, "steering") < 0.2


def test_a_flood_of_presses_does_not_hurry_the_clock(room):
    for number in range(100):
        room.ask("steer", steering=number / 100, pedal=1)
    assert room.world.time_s < 0.05


def test_steering_builds_up_follows_a_stick_and_centres_itself(room):
    hold(room, 0, 1, 0.5)
    heading = first(room, "heading_rad")
    hold(room, 1, 1, 0.1)
    assert 0.2 < first(room, "steering") < 0.7
    wait(room, 0.2)
    assert first(room, "steering") == 1
    assert first(room, "heading_rad") > heading + 0.1
    hold(room, -0.3, 1, 0.5)
    assert first(room, "steering") == pytest.approx(-0.3)
    hold(room, 0, 0, 0.2)
    assert first(room, "steering") == first(room, "pedal") == 0


def test_a_page_that_falls_silent_lets_go(room, monkeypatch):
    hold(room, 1, 1, 0.5)
    monkeypatch.setattr(keyboard, "SILENCE_S", -1)
    wait(room, 0.2)
    assert first(room, "steering") == first(room, "pedal") == 0


def test_keys_alone_lap_even_a_toy_arena(room):
    alone(room)
    room.ask("set_track", track="arena-3")
    tap_round(room, 22)
    (laps,) = room.latest("laps")
    assert (laps.car, laps.count) == (0, 1)
    assert laps.best_s > 0.75 * room.world.track.length_m / room.latest("race").top_speed_mps
    room.ask("rescue")
    tap_round(room, 14)
    assert first(room, "progress_m") > 2 * room.world.track.length_m
    assert room.latest("laps")[0].count == 1  # The lap with the rescue in it has no time.


def test_a_wall_ends_nothing_and_a_rescue_faces_the_road_and_keeps_its_place(room):
    alone(room)
    along = first(room, "heading_rad")
    hold(room, 1, 1, 0.9)
    hold(room, 0, 1, 6)
    assert first(room, "contacts") > 0
    assert first(room, "ended") == 0
    progress_m = first(room, "progress_m")
    room.ask("rescue")
    assert first(room, "progress_m") == pytest.approx(progress_m, abs=3)
    assert first(room, "heading_rad") == pytest.approx(along, abs=0.1)


def test_a_recording_teaches_three_models_that_race(room, monkeypatch):
    folder = room.library.folder
    alone(room)
    with pytest.raises(InputError, match="Press Record"):
        room.ask("teach")
    room.ask("record", on=True)
    wait(room, 2)
    assert room.latest("recording").seconds == 0  # Waiting on the grid is not driving.
    tap_round(room, 5)
    with pytest.raises(InputError, match=r"only 4 s of driving.*at least 15 s"):
        room.ask("teach")
    room.ask("record", on=False)
    room.ask("record", on=True)
    tap_round(room, 20)

    with monkeypatch.context() as without:
        without.setitem(sys.modules, "lapcraft.learn.imitation.trees", None)
        with pytest.raises(InputError, match=r"\[imitate\] extra.*\n.*pip install"):
            room.ask("teach")
    room.ask("teach")
    (log,) = folder.glob("logs/*.csv")
    assert len(log.read_text().splitlines()) == pytest.approx(24.8 * 50, abs=25)
    lesson = room.latest("lesson")
    assert {pupil.model for pupil in lesson.pupils} == {"trees", "network", "linear"}
    assert room.latest("clock").playing
    assert room.latest("cars").player is None
    wait(room, 15)
    assert (room.world.field("progress_m") > 60).all()
    best = folder / lesson.pupils[0].driver
    assert lc.race(best, track="sketch", laps=1)[0].ended == "finished"

    monkeypatch.chdir(folder)
    assert run([*shlex.split(lesson.command)[1:], "--out", "again", "--model", "linear"]) == 0
    fitted = (best.with_name("linear.json"), folder / "again/linear.json")
    assert len({path.read_bytes() for path in fitted}) == 1

    room.ask("remove_rival", car=0)
    room.ask("add_rival", driver="steady")
    room.ask("set_track", track="oval", driving=False)
    room.ask("race_pupils")
    assert sorted(room.world.labels) == ["You", "linear", "network", "trees"]
    assert room.world.track.name == "sketch"


def test_only_what_the_player_steers_is_recorded_while_a_pupil_drives(room, monkeypatch):
    monkeypatch.setattr("lapcraft.learn.imitation.network._MOST_ROUNDS", 6)
    alone(room)
    with pytest.raises(InputError, match="no pupil to correct"):
        room.ask("correct")
    room.ask("record", on=True)
    tap_round(room, 25)
    room.ask("teach")
    command, path = room.latest("lesson").command, room.library.path(room.latest("recording").log)
    taught = len(read_log(path).values)

    room.ask("set_track", track="parkland")  # Where the kart is another size.
    room.ask("correct")
    wait(room, 6)
    assert first(room, "progress_m") > 50
    assert first(room, "contacts") == 0
    hold(room, -1, 0, 0.1)
    assert room.latest("recording").correcting.taken
    hold(room, 0, 0, 3)
    correcting = room.latest("recording").correcting
    assert (correcting.taken, correcting.takeovers) == (False, 1)

    room.ask("teach")
    log = read_log(path)
    added = log.values[taught:, log.names.index("steering")]
    assert (len(added), log.stretches[-1]) == (pytest.approx(0.6 * 50, abs=3), taught)
    assert added.min() < -0.3
    assert added.max() == 0
    assert room.latest("lesson").command != command
    assert room.latest("recording").correcting is None
    room.ask("new_recording")
    assert not room.latest("recording").can_correct


def test_a_recording_grows_across_tracks_and_speeds_and_is_saved_when_the_studio_closes(tmp_path):
    with Studio(tmp_path) as studio:
        room = studio.rooms["drive"]
        room.ask("restart")
        alone(room)
        for change in ({"track": "arena-3"}, {"power": 1.5}, {"track": "oval"}):
            room.ask("set_race" if "power" in change else "set_track", **change)
            room.ask("record", on=True)
            tap_round(room, 2.5)
            room.ask("record", on="track" in change)
        assert room.latest("recording").seconds == 6
        kart, last = room.world.driver_of(0).car, room.world.car(0).rows("readings").copy()
    (log,) = map(read_log, tmp_path.glob("logs/*.csv"))
    assert (log.notes.car, len(log.notes.stretches)) == (kart, 3)
    assert log.values[-1, : len(last)] == pytest.approx(last, rel=0.2)
    # The toy kart's spell is in the metres of the last kart, so the same throttle gives one speed.
    speeds = log.values[:, log.names.index("speed_mps")]
    _, toy, large = log.notes.stretches
    assert speeds[toy + 20] == pytest.approx(speeds[large + 20], rel=0.05)


def test_latency_takes_effect_in_mid_race_for_rivals_alone(room):
    wait(room, 3)
    progress_m = room.world.field("progress_m")
    assert not room.world.field("answers").any()
    room.ask("set_latency", seconds=0.2)
    np.testing.assert_array_equal(room.world.field("progress_m"), progress_m)
    wait(room, 2)
    assert room.world.field("answers").tolist() == pytest.approx([0] + [10] * 7, abs=1)
    room.ask("set_latency", seconds=0)
    answers = room.world.field("answers")
    wait(room, 1)
    np.testing.assert_array_equal(room.world.field("answers"), answers)


def test_a_rival_that_cannot_race_leaves_the_race_as_it_was(room):
    library = room.library
    wide = save_driver(library, lc.load_driver("steady"), "wide")
    for name in (wide, "cautious", "steady"):
        room.ask("add_rival", driver=name)
    room.ask("set_track", track="arena-1")
    assert room.world.labels[-3:] == ["ace 5", "cautious", "steady"]
    world = room.world
    for name, words in [(wide, "too wide"), (save_driver(library, foreign(), "f"), "no car")]:
        with pytest.raises(InputError, match=words):
            room.ask("add_rival", driver=name)
    assert room.world is world
    for _ in range(5):
        room.ask("add_rival", driver="steady")
    assert len(set(room.world.labels)) == 8
    with pytest.raises(InputError, match="room for 7 rivals"):
        room.ask("add_rival", driver="steady")


def in_lockstep(room, seconds):
    """However slow this machine is, each answer has come before the next tenth of a second."""
    (rival,) = room._setup.rivals
    for _ in range(round(10 * seconds)):
        room.ask("step")
        while rival.mailbox.busy and rival.mailbox._replies.empty():
            time.sleep(0.001)


def test_a_missing_extra_is_known_before_anything_is_recorded(studio, monkeypatch):
    with monkeypatch.context() as without:
        without.setitem(sys.modules, "lightgbm", None)
        room = studio.rooms["drive"]
        room.ask("pause")
        assert "pip install" in room.latest("recording").install
    room.ask("record", on=False)
    assert room.latest("recording").install is None


def test_a_typed_url_is_never_sent_the_key(room, monkeypatch):
    monkeypatch.setenv("LAPCRAFT_API_KEY", KEY)
    with running(lc.load_driver("generalist"), KEY) as client:
        ServiceEntrant(str(client.base_url))  # From the command line, the same key opens it.
        with pytest.raises(InputError, match="a typed URL gets none"):
            room.ask("add_service", url=str(client.base_url))


def test_a_service_drives_a_car_and_its_secrets_stay_on_the_server(room):
    alone(room)
    served = lc.load_driver("generalist").model_copy(update={"pace": 0.4})
    room.ask("set_track", track="airfield")
    with running(served) as client:
        room.ask("add_service", url=f"{client.base_url}?code=hush")
        room.ask("speed", rate=None)
        assert room.latest("clock").rate == 1
        grid_m = room.world.field("progress_m")[1]
        in_lockstep(room, 4)
        assert room.world.field("progress_m")[1] > grid_m + 3
        assert room.latest("services")[0].answers_per_s >= 8

        room.ask("set_latency", seconds=0.4)
        answers = room.world.field("answers")[1]
        in_lockstep(room, 2)
        assert 3 <= room.world.field("answers")[1] - answers <= 5
        room.ask("drop_car", car=1, x=0, y=0)
        in_lockstep(room, 2)
        assert room.world.field("speed_mps")[1] > 0.5
        assert not room.latest("services")[0].fault

    in_lockstep(room, 8)
    assert "cannot connect" in room.latest("services")[0].fault
    assert abs(room.world.field("speed_mps")[1]) < 0.5
    said = json.dumps([text for _, text in room.context.broadcaster._topics.values()])
    assert "hush" not in said
    assert not any(room.library.folder.iterdir())

"""The field of aces in the Drive room."""

from dataclasses import replace

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.io.errors import InputError
from lapcraft.model.tracks.obstacles import Obstacle
from tests.apps.studio.test_ace import settled
from tests.apps.studio.test_drive_room import room  # noqa: F401

# ruff: noqa: F811


def gained_m(room, seconds):
    world, before_m = room.world, room.world.field("progress_m")
    world.advance(round(seconds / world.step_s))
    return world.field("progress_m") - before_m


def test_the_player_starts_fifth_among_aces_that_share_one_rehearsal(room):
    world = settled(room).world
    assert np.argsort(-world.field("progress_m")).tolist() == [1, 2, 3, 4, 0, 5, 6, 7]
    aces = [world.driver_of(car) for car in range(1, 8)]
    assert len({id(ace.driver) for ace in aces}) == 1
    assert any(aces[0].driver.speeds)
    assert len({ace.pace for ace in aces}) == 7
    assert room.latest("dials").difficulty == "medium"


def test_catch_up_keeps_the_field_near_a_player_who_has_stopped(room):
    def lead_m(catch_up):
        room.ask("set_dials", pace=1, catch_up=catch_up)
        room.ask("restart")
        return gained_m(settled(room), 20)[1]

    assert lead_m(1) < 0.8 * lead_m(0)


@pytest.mark.parametrize("solid", [True, False])
def test_a_dial_acts_in_mid_race(room, solid):
    room.ask("set_difficulty", name="hard")
    room.ask("set_race", driving=False, solid=solid)
    world, quick_m = settled(room).world, gained_m(room, 30)
    fleets, before_m = world.fleets, world.field("progress_m")
    room.ask("set_dials", pace=0.5)
    assert room.world.fleets is fleets  # Nothing was built again.
    np.testing.assert_array_equal(world.field("progress_m"), before_m)
    assert gained_m(room, 30).mean() == pytest.approx(0.5 * quick_m.mean(), rel=0.15)
    assert room.latest("dials").difficulty is None
    with pytest.raises(InputError, match="no difficulty"):
        room.ask("set_difficulty", name="harder")


def test_mistakes_that_are_turned_up_slow_even_ghosts(room):
    room.ask("set_dials", pace=1, mistakes=0)
    room.ask("set_race", driving=False, solid=False)
    gained_m(settled(room), 5)
    clean_m = gained_m(room, 60).mean()
    room.ask("set_dials", mistakes=1)
    assert gained_m(room, 60).mean() < 0.99 * clean_m


def test_there_are_fewer_aces_only_where_the_track_has_no_room(room):
    folder, oval = room.library.folder, lc.load_track("oval")
    (folder / "short.csv").write_text("x,y,width\n" + "".join(f"{x},0,10\n" for x in range(40)))
    x_m, y_m = oval.route.points_at(np.array([400.0]))[0]
    shut = replace(oval, obstacles=(Obstacle(x_m=x_m, y_m=y_m, length_m=60),))
    blocked = room.library.save_track(shut, "shut")
    sizes = []
    for track in ("short.csv", blocked, "oval"):
        room.ask("set_track", track=track)
        sizes.append(room.world.size)
    assert 2 < sizes[0] < 8
    assert sizes[1:] == [1, 8]

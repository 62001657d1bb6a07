"""A driver goes from view to view with its track, its boxes and its car."""

import math
import shlex

import pytest

import lapcraft as lc
from lapcraft.apps.cli.main import run
from lapcraft.io.errors import InputError
from lapcraft.model.tracks.native import save_track
from tests.apps.studio.keeping import card, fetch, save_driver
from tests.apps.studio.training import on_the_route, skip, small_run


@pytest.fixture
def train(studio):
    """On a slippery `hangar`, with a box."""
    room = small_run(studio)
    room.ask("add_box", **on_the_route(room, 0.4))
    room.ask("adjust", key="car.traction", value=0.8)
    skip(room)
    return room


def seen(room):
    """The road, the boxes and the traction of the last car."""
    world = room.world
    traction = world.driver_of(world.size - 1).car.traction
    return world.track.route.points.tolist(), list(world.boxes.values()), traction


@pytest.mark.parametrize("to", ["drive", "meddle"])
@pytest.mark.parametrize("by_way_of", [None, "save", "keep"])
def test_from_train_directly_or_by_way_of_keep(studio, train, to, by_way_of):
    if by_way_of:
        studio.rooms["keep"].ask("send", to=to, driver=train.ask(by_way_of))
    else:
        train.ask("send", to=to)
    assert seen(studio.rooms[to]) == seen(train)
    assert studio.rooms[to].latest("place").track == "hangar"
    if to == "meddle":
        assert "--track hangar" not in studio.rooms[to].latest("command")  # That has no box.


@pytest.mark.parametrize(("kind", "command"), [("drivers", "save"), ("runs", "keep")])
def test_to_a_web_page_and_the_command_line(studio, url, train, kind, command, monkeypatch, capsys):
    name = train.ask(command)
    shown = card(studio, kind, name)
    monkeypatch.chdir(studio.folder)
    track, title = train.place.with_boxes(), name.split("/")[1].removesuffix(".json")
    (page,) = lc.export(name, "html", "page.html", track=track, name=title)
    assert fetch(url, shown.exports["Web page"]) == page.read_bytes()

    save_track(track, "expected.json")
    results = []
    for words in (
        shlex.split(shown.commands["Race it"])[1:],
        ["race", name, "--track", "expected.json"],
    ):
        run([*words, "--laps", "1", "--json"])
        results.append(capsys.readouterr().out)
    assert results[0] == results[1] != ""


def test_a_track_that_no_list_has_goes_too_and_outlives_a_rename(studio):
    library, meddle = studio.library, studio.rooms["meddle"]
    meddle.ask("use")  # On `boxes`, with walls that have become boxes.
    name = studio.rooms["keep"].ask("rename", name=meddle.ask("save"), to="mine")
    there = seen(meddle)
    meddle.ask("use", track="oval")
    meddle.ask("use", driver=name)
    assert seen(meddle) == there
    assert meddle.latest("place").track is None
    assert [entry.name for entry in library.refresh().tracks if not entry.builtin] == []


@pytest.mark.parametrize("changed", [False, True])
def test_race_against_it_gives_a_kart_on_meddles_track_even_after_watching(studio, changed):
    meddle, drive = studio.rooms["meddle"], studio.rooms["drive"]
    meddle.ask("use")
    meddle.ask("delete_box", id=0)
    if changed:
        meddle.ask("tune", key="car.traction", value=0.5)
    drive.ask("set_race", driving=False)
    for _ in range(2):
        meddle.ask("send", to="drive")
        assert seen(drive) == seen(meddle)
        assert (drive.player, drive.world.labels[-2]) == (0, "ace 6")
    drive.ask("set_race", driving=False)
    drive.ask("set_track", track="oval")  # As Drive on it does.
    assert drive.world.labels[0] == "You"


def test_a_car_that_is_wider_than_the_road_is_refused_in_every_view(studio):
    wide = save_driver(studio.library, lc.load_driver("steady"), "wide")
    meddle, drive = studio.rooms["meddle"], studio.rooms["drive"]
    meddle.ask("use", driver=wide)
    drive.ask("set_track", track="arena-1")
    for attempt in (
        lambda: meddle.ask("use", track="arena-1"),
        lambda: drive.ask("add_rival", driver=wide),
    ):
        with pytest.raises(InputError, match="too wide for arena-1"):
            attempt()
    assert meddle.world.track.name == "oval"


def test_no_car_starts_inside_a_box_that_came_along(studio):
    meddle, drive = studio.rooms["meddle"], studio.rooms["drive"]
    meddle.ask("use", driver="steady", track="sketch")
    drive.ask("set_race", aces=0)
    drive.ask("add_rival", driver="cautious")
    grid = [drive.world.place_of(car) for car in range(2)]
    meddle.ask("add_box", x=grid[1][0], y=grid[1][1])
    meddle.ask("send", to="drive")
    assert drive.world.place_of(0) == grid[0]
    assert math.dist(drive.world.place_of(1), grid[1]) > drive.world.bodies()[1, 1] / 2
    assert abs(drive.world.field("progress_m")[1]) < 30

"""`lapcraft track`, as a user runs it."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from lapcraft.apps.cli.main import run
from lapcraft.apps.cli.track_options import FLAGS
from lapcraft.model.tracks.builtin import NAMES
from lapcraft.model.tracks.listing import built_listing, stored_listing
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.native import save_track
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.track import Frame
from tests.model.tracks.shapes import assert_same

MANUAL = Path(__file__).resolve().parents[3] / "docs" / "tracks.md"


@pytest.fixture
def track(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def track(*arguments, status=0):
        assert run(["track", *arguments, "--json"]) == status
        return json.loads(capsys.readouterr().out)

    return track


def test_every_option_has_a_flag():
    assert set(FLAGS) == set(TrackOptions.model_fields)


def test_show_takes_the_track_flags(track):
    shown = track("show", "hangar", "--width-m", "1.5", "--open", "--reverse", "--crossing", "flat")
    assert (shown["closed"], shown["width_min_m"], shown["width_max_m"]) == (False, 1.5, 1.5)
    assert {"length_m", "ideal_lap_s", "warnings", "guesses"} <= set(shown)


def test_show_prints_its_guesses(tmp_path, capsys):
    (tmp_path / "line.csv").write_text("x,y\n0,0\n500,0\n1000,0\n")
    assert run(["track", "show", str(tmp_path / "line.csv")]) == 0
    first, width, ends, ideal = capsys.readouterr().out.splitlines()
    assert first == "line: 1,000 m open road, 12 m wide"
    assert "--width-m" in width
    assert "--closed" in ends
    assert ideal.startswith("Ideal time from a standing start in the gt: ")


def test_show_gives_the_ideal_lap_of_a_car_that_fits(track):
    automatic, chosen = track("show", "hangar"), track("show", "hangar", "--car", "mini")
    assert (automatic["car"], chosen["car"]) == ("f1tenth", "mini")
    assert 10 < automatic["ideal_lap_s"] < chosen["ideal_lap_s"]


def test_a_car_that_does_not_fit_is_a_warning_unless_its_line_is_wanted(track):
    narrow = ("show", "hangar", "--width-m", "1.5", "--car", "gt")
    shown = track(*narrow, "--png", "narrow.png")
    assert shown["ideal_lap_s"] is None
    assert "does not fit" in shown["warnings"][0]
    assert track(*narrow, "--raceline", "line.csv", status=2)["error"]["code"] == "no_room"


def test_a_games_raceline_is_in_its_own_coordinates_unless_metres_are_asked_for(track):
    save_track(replace(load_track("hangar"), frame=Frame((0.5, -0.5), game=True)), "game.json")
    track("show", "game.json", "--raceline", "own.csv", "--png", "game.png")
    track("show", "game.json", "--raceline", "metres.csv", "--frame", "metres")
    own, metres = (np.loadtxt(name, delimiter=";")[:, 1:3] for name in ("own.csv", "metres.csv"))
    assert own * [0.5, -0.5] == pytest.approx(metres, abs=1e-6)


def test_a_raceline_never_replaces_its_track(track):
    track("convert", "hangar", "a.csv")
    refusal = track("show", "a.csv", "--raceline", "a.csv", status=2)
    assert "being read" in refusal["error"]["message"]


def test_generate_writes_a_folder_and_a_sheet(track):
    made = track("generate", "--seed", "4", "--count", "3", "--out", "made", "--png", "sheet.png")
    assert [each["seed"] for each in made["tracks"]] == [4, 5, 6]
    assert_same(load_track(made["tracks"][1]["track_path"]), load_track("random:5"))
    assert Path("sheet.png").read_bytes().startswith(b"\x89PNG")


def test_generate_writes_one_file_as_asked(track):
    track("generate", "--length-m", "200", "--width-m", "2", "--difficulty", "1", "--out", "a.csv")
    shown = track("show", "a.csv")
    assert (shown["length_m"], shown["width_max_m"]) == pytest.approx((200, 2), rel=1e-4)


@pytest.mark.parametrize(
    "flags",
    ["--count 2 --out a.json", "--count 0", "--seed -1", "--out a.svg", "--out made --png a.jpg"],
)
def test_generate_refuses_before_it_writes(track, flags):
    track("generate", *flags.split(), status=2)
    assert not list(Path().iterdir())


def test_the_picture_takes_any_name_as_plain_text(track):
    odd = r"$\frac{$ 鈴鹿"
    save_track(replace(load_track("flyover"), name=odd, warnings=(odd,)), "odd.json")
    track("show", "odd.json", "--png", "out/odd.png")
    assert Path("out/odd.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("out", ["out.json", "out.csv"])
@pytest.mark.parametrize("name", ["flyover", "hillclimb"])
def test_convert_keeps_the_track(track, name, out):
    assert not track("convert", name, out)["warnings"]
    assert_same(load_track(out), load_track(name))


def test_convert_refuses_its_own_input_and_unknown_formats(track):
    track("convert", "hangar", "a.csv")
    before = Path("a.csv").read_bytes()
    refusal = track("convert", "a.csv", str(Path("a.csv").resolve()), "--reverse", status=2)
    assert "being read" in refusal["error"]["message"]
    assert Path("a.csv").read_bytes() == before
    assert ".json" in track("convert", "a.csv", "a.svg", status=2)["error"]["message"]


@pytest.mark.parametrize("line", ["convert oval random-2.json", "generate --out random-2.json"])
def test_a_track_file_is_replaced_only_when_asked(track, line):
    Path("random-2.json").write_text("mine")
    assert track(*line.split(), status=2)["error"]["code"] == "exists"
    assert [path.read_text() for path in Path().iterdir()] == ["mine"]
    track(*line.split(), "--overwrite")
    assert load_track("random-2.json").closed


@pytest.mark.parametrize("line", ["convert oval random-2.json", "generate --out random-2.json"])
def test_generating_into_a_folder_replaces_only_its_own_tracks(track, line):
    generate = ("generate", "--count", "2", "--out", ".")
    track(*generate)
    assert track(*generate, status=2)["error"]["code"] == "exists"
    track(*generate, "--length-m", "1500", "--overwrite")
    assert load_track("random-2.json").length_m == pytest.approx(1500, rel=0.001)
    track(*line.split(), "--overwrite")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert "in the way" in track(*generate, "--overwrite", status=2)["error"]["message"]
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_the_manuals_arena_loads_and_a_centre_line_cannot_hold_it(track):
    blocks = re.findall(r"```json\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    Path("arena.json").write_text(blocks[-1])
    shown = track("show", "arena.json", "--png", "arena.png")
    assert (shown["warnings"], shown["obstacles"], shown["paths"]) == ([], 2, 1)
    assert "cannot hold" in track("convert", "arena.json", "arena.csv")["warnings"][0]


def test_the_stored_listing_is_that_of_the_built_tracks():
    remedy = "Run: python -m lapcraft.model.tracks.listing"
    assert stored_listing() == [pytest.approx(each) for each in built_listing()], remedy


def test_list_and_the_manual_name_every_built_in_track(track):
    listed = track("list")["tracks"]
    assert tuple(each["name"] for each in listed) == NAMES
    for each in listed:
        row = f"| `{each['name']}` | {each['length_m']:,.0f} m |"
        assert row in MANUAL.read_text(encoding="utf-8")

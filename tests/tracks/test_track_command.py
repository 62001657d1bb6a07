"""`lapcraft track`, as a user runs it."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from lapcraft.cli.main import run
from lapcraft.cli.track_options import FLAGS
from lapcraft.tracks.builtin import NAMES
from lapcraft.tracks.load import load_track
from lapcraft.tracks.native import save_track
from lapcraft.tracks.options import TrackOptions
from tests.tracks.shapes import assert_same

MANUAL = Path(__file__).resolve().parents[2] / "docs" / "tracks.md"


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
    first, width, ends = capsys.readouterr().out.splitlines()
    assert first == "line: 1,000 m open road, 12 m wide"
    assert "--width-m" in width
    assert "--closed" in ends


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


def test_the_manuals_arena_loads_and_a_centre_line_cannot_hold_it(track):
    example = re.search(r"```json\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1]
    Path("arena.json").write_text(example)
    assert not track("show", "arena.json")["warnings"]
    assert "cannot hold" in track("convert", "arena.json", "arena.csv")["warnings"][0]


def test_list_and_the_manual_name_every_built_in_track(track):
    listed = track("list")["tracks"]
    assert tuple(each["name"] for each in listed) == NAMES
    for each in listed:
        row = f"| `{each['name']}` | {each['length_m']:,.0f} m |"
        assert row in MANUAL.read_text(encoding="utf-8")

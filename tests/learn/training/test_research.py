"""What a comparison on held-out tracks needs: its tally, and a run that says what made it."""

import shutil

import numba
import pytest
from typer.main import get_command

import lapcraft as lc
from lapcraft.apps.cli.main import app
from lapcraft.learn.racing.standings import TrackResult, tallies


def test_the_tally_keeps_held_out_tracks_apart_and_counts_failures():
    laps = (False, 110), (False, 150), (False, 120), (True, None), (True, 99)
    results = [
        TrackResult("a", held_out, "finished" if lap_s else "crashed", lap_s, 100)
        for held_out, lap_s in laps
    ]
    assert list(tallies(results)) == [
        "Trained: finished 3 of 3, 20.0% off the ideal at the median",
        "Held out: finished 1 of 2, 1.0% inside the ideal at the median",
    ]
    assert list(tallies(results[3:4])) == ["Held out: finished 0 of 1"]


def test_a_moved_run_names_its_versions_and_repeats(tmp_path):
    lc.train(track="oval", generations=2, threads=1, out=tmp_path / "first")
    moved = shutil.move(tmp_path / "first", tmp_path / "moved")
    assert f"Numba {numba.__version__}," in (moved / "recipe.toml").read_text().splitlines()[0]
    lc.train(moved, threads=1, out=tmp_path / "again")
    for name in ("recipe.toml", "driver.json"):
        assert (tmp_path / "again" / name).read_bytes() == (moved / name).read_bytes()


@pytest.mark.parametrize(
    ("line", "recipe", "track", "held_out"),
    [
        (
            "--track a.csv b.csv c.csv --held-out d.svg e.svg",
            None,
            "a.csv b.csv c.csv",
            "d.svg e.svg",
        ),
        ("--track a.csv b.csv wet.toml", "wet.toml", "a.csv b.csv", ""),
        ("--track oval racer", "racer", "oval", ""),
    ],
)
def test_a_shells_pattern_names_tracks_and_never_the_recipe(line, recipe, track, held_out):
    given = get_command(app).commands["train"].make_context("train", line.split()).params
    assert given["recipe"] == recipe
    assert [" ".join(given[key] or ()) for key in ("track", "held_out")] == [track, held_out]

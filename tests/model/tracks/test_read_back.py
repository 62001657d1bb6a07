"""A few generated roads in every format. `python -m benchmarks track-readers` draws a thousand."""

import pytest

from tests.model.tracks.drawings.harness import (
    Drawing,
    Writer,
    all_writers,
    generated_road,
    read_back,
)

WRITERS = all_writers()


@pytest.mark.parametrize("name", WRITERS)
def test_generated_roads_read_back(tmp_path_factory, name):
    outcomes = [read_back(WRITERS[name], seed, tmp_path_factory.mktemp("t")) for seed in range(3)]
    verdicts = [outcome.verdict for outcome in outcomes]
    assert "silently wrong" not in verdicts, outcomes
    assert verdicts.count("right") >= 2, outcomes


@pytest.mark.parametrize(
    ("size", "laps", "verdict"),
    [
        (1, 1, "right"),
        (1.04, 1, "silently wrong"),
        (1 / 0.7, 0.7, "silently wrong"),
        (0, 1, "refused"),
    ],
)
def test_the_verdict_on_a_misdrawn_road(tmp_path, size, laps, verdict):
    def write(road, _, folder):
        rows = [f"{x},{y}" for x, y in size * road.line(3, laps=laps)]
        (folder / "t.csv").write_text("\n".join(["x,y", *rows]))
        return Drawing(folder / "t.csv", {"width_m": 4, "closed": laps == 1})

    assert read_back(Writer(write, open_share=0), 0, tmp_path).verdict == verdict


def test_some_roads_are_open():
    assert {generated_road(Writer(None), seed).closed for seed in range(6)} == {True, False}

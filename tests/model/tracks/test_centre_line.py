"""What is guessed about a line, and what is refused."""

import numpy as np
import pytest

from lapcraft.io.errors import InputError
from tests.model.tracks.shapes import assert_same, build, circle, eight

RING = circle(200)


@pytest.mark.parametrize(
    ("points", "closed", "said"),
    [
        (RING, True, False),
        (np.vstack([RING, RING[:1]]), True, False),
        (RING[:-5], True, True),
        (RING[:150], False, True),
        ([(0, 0), (50, 0), (100, 0)], False, True),
        ([(0, 0), (100, 0), (100, 100)], False, True),
        ([(0, 0), (100, 0), (100, 100), (0, 0)], True, False),
        ([(-500, -200), *np.roll(RING, 50, axis=0)[:101], (-500, 200)], False, True),
    ],
)
def test_closed_or_open(points, closed, said):
    track = build(points, width_m=10)
    assert (track.closed, bool(track.guesses)) == (closed, said)
    forced = build(points, width_m=10, closed=closed)
    assert not forced.guesses
    assert_same(track, forced)


def test_the_guess_can_be_overruled():
    assert build(RING[:150], width_m=10, closed=True).closed
    assert not build(RING, width_m=10, closed=False).closed


def test_repeated_points_and_an_overrun_change_nothing():
    clean = build(RING, width_m=10)
    assert_same(build(np.repeat(RING, 2, axis=0), width_m=10), clean)
    overrun = build(np.vstack([RING, RING[:6]]), width_m=10)
    assert_same(overrun, clean)
    assert "last 6 points" in overrun.guesses[0]


@pytest.mark.parametrize(("radius_m", "width_m"), [(500, 12), (50, 2.2), (4, 1.0)])
def test_a_bare_line_gets_a_width_for_its_scale(radius_m, width_m):
    track = build(circle(radius_m))
    assert track.width_min_m == width_m
    assert "--width-m" in track.guesses[0]


def test_a_mistyped_point_is_pointed_out():
    typo = RING.copy()
    typo[50] = (0, 2000)
    assert "doubles back at (0.0, 2000.0)" in build(typo, width_m=10).warnings[0]


@pytest.mark.parametrize(
    ("points", "words"),
    [
        ([(0, 0), (10, 0)], "only 2 different points"),
        ([(0, 0), (10, 0), (0, 0)], "only 2 different points"),
        ([(3, 3)] * 5, "only 1 different point;"),
        (np.random.default_rng(0).permutation(RING), "driving order"),
        (RING[np.argsort(RING[:, 0] + 1e-3 * RING[:, 1])], "driving order"),
        (np.tile(eight(), (3, 1)), "one lap"),
        (circle(0.01) + np.array([14.7, 47.2]), "not degrees"),
        (RING * 1000, "50 km"),
        (RING * 1e300, "limit"),
        (circle(5000, 200_001), "200,000"),
    ],
)
def test_what_is_no_track_is_refused(points, words):
    with pytest.raises(InputError, match=words):
        build(points)

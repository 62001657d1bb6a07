"""Splines in JSON, against SciPy's curves and the circle that four Béziers draw."""

import json

import numpy as np
import pytest
import shapely
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation

import lapcraft as lc

KNOTS = np.array([[0, 0], [200, -20], [260, 60], [170, 110], [150, 200], [20, 170], [-40, 90]])
QUARTERS = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
HANDLE = 55.228
"""Makes a quarter of a circle of radius 100, to within 0.03."""


@pytest.fixture
def points_of(tmp_path):
    def load(document):
        path = tmp_path / "level.json"
        path.write_text(json.dumps(document, default=np.ndarray.tolist))
        track = lc.load_track(path)
        assert track.closed
        assert track.route.widths_m == pytest.approx(8)
        return track.frame.to_file(track.route.points)

    return load


@pytest.mark.parametrize(("kind", "power"), [("uniform", 0), ("centripetal", 0.5), ("chordal", 1)])
def test_catmull_rom(points_of, kind, power):
    knots = np.vstack([KNOTS[-1:], KNOTS, KNOTS[:2]])
    times = np.r_[0, np.cumsum(np.linalg.norm(np.diff(knots, axis=0), axis=1) ** power)]
    slopes = np.gradient(knots, times, axis=0)
    curve = CubicHermiteSpline(times, knots, slopes)(np.linspace(times[1], times[-2], 5000))
    found = points_of({"points": KNOTS, "curveType": kind, "closed": True, "width": 8})
    assert shapely.hausdorff_distance(*map(shapely.LinearRing, (found, curve))) < 0.02


@pytest.mark.parametrize("absolute", [False, True])
def test_bezier_handles_are_offsets_or_places(points_of, absolute):
    knots = [
        {"position": at, "handle_in": at * absolute - on, "handle_out": at * absolute + on}
        for at, on in zip(100 * QUARTERS, HANDLE * np.roll(QUARTERS, -1, axis=0), strict=True)
    ]
    found = points_of({"spline": knots, "closed": True, "width": 8})
    assert np.hypot(*found.T) == pytest.approx(100, abs=0.03)


def test_unitys_tangents_turn_with_their_knots(points_of):
    def named(values):
        return dict(zip("xyzw", map(float, values), strict=False))

    knots = [
        {
            "Position": named([100 * x, 2, 100 * z]),
            "TangentIn": named([0, 0, -HANDLE]),
            "TangentOut": named([0, 0, HANDLE]),
            "Rotation": {"value": named(Rotation.from_euler("y", -n * np.pi / 2).as_quat())},
        }
        for n, (x, z) in enumerate(QUARTERS)
    ]
    found = points_of({"m_Knots": knots, "m_Closed": True, "width": 8})
    assert np.hypot(*found.T) == pytest.approx(100, abs=0.03)


def test_a_bad_tangent_is_named(points_of):
    knots = [{"position": at, "in": [0, 1], "out": "far"} for at in KNOTS]
    with pytest.raises(lc.InputError, match="knot 1, tangent out: got 'far'"):
        points_of({"knots": knots})

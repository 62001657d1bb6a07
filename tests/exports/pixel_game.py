"""A little game that shares no code with Lapcraft: pixels, y down, and angles that grow clockwise.

Places are complex numbers. Its car is the manual's `arcade` preset, at ten pixels to a metre.
"""

import numpy as np
import shapely

STEP_S = 0.02
CORNERS = np.array([20 + 10j, 20 - 10j, -20 - 10j, -20 + 10j])
TURNS = np.linspace(0, 2 * np.pi, 120, endpoint=False)
MIDDLE = (800 + 600j) + (440 + 90 * np.cos(3 * TURNS)) * np.exp(1j * TURNS)


def points(places):
    return np.column_stack([places.real, places.imag])


ROAD = shapely.LinearRing(points(MIDDLE)).buffer(80, quad_segs=3)
WALLS = [shapely.get_coordinates(ring) @ [1, 1j] for ring in (ROAD.exterior, *ROAD.interiors)]
STARTS, ALONG = np.hstack([[wall[:-1], np.diff(wall)] for wall in WALLS])


def cross(a, b):
    return (a.conjugate() * b).imag


def cast(place, angles):
    """The pixels to a wall along each ray."""
    ways, to = np.exp(1j * angles)[:, None], STARTS - place
    with np.errstate(divide="ignore", invalid="ignore"):
        distances, shares = (
            cross(to, ALONG) / cross(ways, ALONG),
            cross(to, ways) / cross(ways, ALONG),
        )
    return np.where((distances > 0) & (shares >= 0) & (shares <= 1), distances, 1e9).min(axis=1)


def play(decide, ray_angles, period_s, seconds, way=1, *, posed=False):
    """The laps that are driven until the time is up or a wall is hit, and each call of `decide`.

    Positive steering turns left, which on this screen lowers the angle. If `posed`, `decide` is
    also given the car's position and the way that it faces.
    """
    place, heading = MIDDLE[0], np.angle(MIDDLE[way] - MIDDLE[0])
    velocity, spin, turned, calls = 0j, 0.0, 0.0, []
    for step in range(round(seconds / STEP_S)):
        facing = np.exp(1j * heading)
        own = velocity / facing
        if step % round(period_s / STEP_S) == 0:
            given = cast(place, heading + ray_angles).tolist(), own.real, own.imag, spin
            given += (place.real, place.imag, facing.real, facing.imag) * posed
            steering, pedal = controls = decide(*given)
            calls.append((given, controls))
        ahead = min(own.real + pedal * (200 if pedal * own.real < 0 else 120) * STEP_S, 400)
        velocity = complex(ahead, own.imag * np.exp(-3.5 * STEP_S)) * np.exp(-0.3 * STEP_S) * facing
        spin = spin * np.exp(-6 * STEP_S) - steering * np.radians(600) * STEP_S * np.exp(
            -3 * STEP_S
        )
        turned += np.angle((place + velocity * STEP_S - MIDDLE.mean()) / (place - MIDDLE.mean()))
        place, heading = place + velocity * STEP_S, heading + spin * STEP_S
        if not shapely.contains_xy(ROAD, points(place + facing * CORNERS)).all():
            break
    return abs(turned) / (2 * np.pi), calls

"""The player's car. It is cut to fit each track, so that it feels the same on all of them."""

import numpy as np

from lapcraft.io.schema import parse
from lapcraft.learn.recording.keys import KeyRates
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.geometry import directions_at
from lapcraft.model.tracks.track import Track

STEP_S = 0.02
KEY_RATES = KeyRates(steering_per_s=4.0, pedal_per_s=5.0, centring_per_s=7.0, release_per_s=8.0)
"""A tap is a small correction, and a quarter of a second is full lock."""

_WIDEST_M, _ROAD_IN_WIDTHS = 2.0, 5.0
_TURN_DEGPS = 120.0
"""At full lock and top speed."""
_BEND_RADPS = 1.4
"""At top speed, the track's tight bends need this much of it."""
_TIGHT_PERCENTILE = 92
_MOST_ROADS_PER_S, _FASTEST_MPS = 2.6, 40.0
"""Any faster, in widths of the road, and a tap that is a moment late meets the wall."""
_RAYS_DEG = (-90, -60, -35, -15, 0, 15, 35, 60, 90)
_RAY_S = 2.5
_FADE = 3.0
"""At a crawl it turns 1 + this times as tightly as at top speed."""
_AT_REST_DEGPS = 45.0
"""So that steering alone frees a nose from a wall."""

_RULES = {
    "walls": "bounce",
    "bounce": {"restitution": 0.15, "friction": 0.25, "spin": 0.6},
    "stall_s": 0,
    "wrong_way_lengths": 0,
}


def kart_for(track: Track, power: float = 1.0) -> Driver:
    """A game whose driver decides nothing. `power` scales its speed.

    It has no gauge of its slide or turn, since a pupil would learn to copy those, and not to steer.
    """
    width_m = min(_WIDEST_M, track.width_min_m / _ROAD_IN_WIDTHS)
    usual_mps = _easy_speed_mps(track)
    top_mps = power * usual_mps
    car = {
        "name": "kart",
        "model": "arcade",
        "step_s": STEP_S,
        "length_m": 2.1 * width_m,
        "width_m": width_m,
        "mass_kg": 150 * width_m**3,
        "inertia_kgm2": 68 * width_m**5,
        "top_speed_mps": top_mps,
        "reverse_speed_mps": 0.35 * usual_mps,
        "drive_mps2": 0.8 * top_mps,
        "brake_mps2": 1.3 * top_mps,
        "linear_friction_per_s": 0.5,
        "turn_rate_degps": _AT_REST_DEGPS,
        "turn_degpm": ((1 + _FADE) * _TURN_DEGPS - _AT_REST_DEGPS) / usual_mps,
        "turn_fade_per_mps": _FADE / usual_mps,
        "angular_friction_per_s": 9.0,
        "sideways_friction_per_s": 7.0,
        "rays": [{"angles_deg": _RAYS_DEG, "range_m": _RAY_S * usual_mps}],
        "gauges": [{"reads": "speed_mps", "full_scale": top_mps}],
    }
    keys = {"car": car, "rules": _RULES, "driver": {"kind": "linear"}}
    return parse(Driver, keys, f"A kart for {track.name}")


def scale_of(kart: Driver) -> float:
    """Its usual speed, in proportion to which it sees, moves and turns, whatever its power."""
    return float(np.max(kart.car.rays[0].range_m)) / _RAY_S


def _easy_speed_mps(track: Track) -> float:
    road_m = track.width_min_m
    at_m = np.linspace(0, track.length_m, int(np.clip(track.length_m / road_m, 8, 5000)))
    ahead = directions_at(track.route, at_m)
    turns_radpm = np.abs(np.diff(np.unwrap(np.arctan2(ahead[:, 1], ahead[:, 0])))) / at_m[1]
    tight_radpm = max(float(np.percentile(turns_radpm, _TIGHT_PERCENTILE)), 1e-9)
    return min(_BEND_RADPS / tight_radpm, _MOST_ROADS_PER_S * road_m, _FASTEST_MPS)

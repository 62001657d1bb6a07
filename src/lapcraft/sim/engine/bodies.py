"""The things that a car can meet besides walls: obstacles and other cars, sixteen to a chunk."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import LANES, Array, Lanes, Record, load, rounded
from lapcraft.compiler.memory import aligned_zeros
from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.model.tracks.track import Track

ABSENT_M = 1e15
"""The x of a place in a chunk that holds nothing."""
EVERY_LEVEL = -1

_FLOATS = (
    "x_m",
    "y_m",
    "cosine",
    "sine",
    "half_length_m",
    "half_width_m",
    "radius_m",  # Of a circle round it.
    "travel_x_m",  # An obstacle's whole way, or a car's last step.
    "travel_y_m",
    "trips_per_s",  # These two are for obstacles,
    "phase",
    "sweep_m",  # and the rest for cars. This is the radius and the travel together.
    "velocity_x_mps",
    "velocity_y_mps",
    "yaw_rate_radps",
    "mass_kg",
    "inertia_kgm2",
    "old_cosine",  # Before the last step.
    "old_sine",
    "along_m",  # From its route's first point.
    "number",  # In its race, from 0.
)
_INTS = (
    "level",
    "round",
    "level_behind",  # The rest are for cars: the levels that its tail and nose may be on,
    "level_ahead",
    "moved",  # 1 if it has moved since the last round of meetings,
    "touched",  # and what that round did to it.
)
BODIES = np.dtype(
    [(name, "f4", LANES) for name in _FLOATS] + [(name, "i4", LANES) for name in _INTS], align=True
)


class Surroundings(NamedTuple):
    obstacles: Array
    """(chunks,) BODIES, measured from the course's origin."""
    traffic: Array
    """(races, chunks) BODIES: the solid cars of each race. Ghosts have no chunks."""
    shift_m: tuple[float, float]
    """Where the course's origin is in the traffic's frame."""
    levels: Array
    """(levels,) int64: the track's own number for each of the course's."""


def no_bodies(*shape: int) -> Array:
    bodies = aligned_zeros(shape, BODIES)
    bodies["x_m"] = ABSENT_M
    return bodies


def make_surroundings(
    track: Track | None, origin: tuple[float, float], obstacles: Sequence[Obstacle]
) -> Surroundings:
    bodies = no_bodies(-(-len(obstacles) // LANES))
    for number, obstacle in enumerate(obstacles):
        (length_m, width_m), is_round = obstacle.size_m, obstacle.shape == "circle"
        fields = {
            "x_m": obstacle.x_m - origin[0],
            "y_m": obstacle.y_m - origin[1],
            "cosine": math.cos(math.radians(obstacle.heading_deg)),
            "sine": math.sin(math.radians(obstacle.heading_deg)),
            "half_length_m": length_m / 2,
            "half_width_m": width_m / 2,
            "radius_m": length_m / 2 if is_round else math.hypot(length_m, width_m) / 2,
            "travel_x_m": obstacle.travel_m[0],
            "travel_y_m": obstacle.travel_m[1],
            "trips_per_s": obstacle.trips_per_s,
            "phase": obstacle.phase,
            "level": EVERY_LEVEL if obstacle.level is None else obstacle.level,
            "round": is_round,
        }
        for name, value in fields.items():
            bodies[name][divmod(number, LANES)] = value
    levels = np.unique(track.route.levels if track else [0]).astype(np.int64)
    return Surroundings(bodies, no_bodies(1, 0), (0.0, 0.0), levels)


@inlined
def places_at(bodies: Record, time_s: float) -> tuple[Lanes, Lanes]:
    """Where sixteen bodies are. An obstacle's place depends on the time alone."""
    trips = load(bodies.trips_per_s) * time_s + load(bodies.phase)
    share = 2.0 * abs(trips - rounded(trips))
    return (
        load(bodies.x_m) + share * load(bodies.travel_x_m),
        load(bodies.y_m) + share * load(bodies.travel_y_m),
    )


@inlined
def on_level(bodies: Record, level: int) -> Lanes:
    return (load(bodies.level) == level) | (load(bodies.level) == EVERY_LEVEL)

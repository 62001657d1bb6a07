"""Which fans are dense and even enough to be swept, and the directions that all cars then share."""

from collections.abc import Sequence

import numpy as np

from lapcraft.compiler.lanes import LANES, Array
from lapcraft.compiler.memory import aligned_zeros
from lapcraft.model.sensors.rays import Rays

FEWEST_BEAMS = 64
"""With fewer, most walls lie between two beams, and casting is quicker."""
NARROWEST_DEG = 1.0
UNEVEN_DEG = 3e-5
"""How far a beam may be from its place: about what float32 keeps of an angle."""

BEAMS = np.dtype([(name, "f4", LANES) for name in ("x", "y", "angles_deg")], align=True)
"""One `FAN` of a user's fan: directions from the middle of that, and the angles as given."""


def is_even(fan: Rays) -> bool:
    angles = np.array(fan.angles_deg)
    return bool(
        len(fan.angles_in_use_deg) == len(angles) >= FEWEST_BEAMS
        and NARROWEST_DEG <= abs(angles[-1] - angles[0]) <= 360
        and np.abs(angles - np.linspace(angles[0], angles[-1], len(angles))).max() <= UNEVEN_DEG
    )


def make_beams(fans: Sequence[Rays]) -> Array:
    """(fans,) BEAMS, for `Setup.fans`. Spare lanes repeat the last beam."""
    beams = aligned_zeros((sum(-(-len(fan.angles_deg) // LANES) for fan in fans),), BEAMS)
    first = 0
    for fan in fans:
        angles = np.pad(fan.angles_deg, (0, -len(fan.angles_deg) % LANES), "edge")
        angles = angles.reshape(-1, LANES)
        turns = np.radians(angles - (fan.angles_deg[0] + fan.angles_deg[-1]) / 2)
        own = beams[first : first + len(angles)]
        own["x"], own["y"], own["angles_deg"] = np.cos(turns), np.sin(turns), angles
        first += len(angles)
    return beams

"""The ideal lap: a minimum-curvature line between the walls, driven at the limit of grip."""

from lapcraft.model.ideal.lap import IdealLap, ideal_lap

__all__ = ["IdealLap", "ideal_lap"]

"""The table of the kinds of gauge."""

from typing import Annotated, TypeAlias, get_args

from lapcraft.io.schema import one_of
from lapcraft.model.sensors.feeler_ratio import FeelerRatio
from lapcraft.model.sensors.motion import MotionGauge
from lapcraft.model.sensors.rivals import NearestRivals
from lapcraft.model.sensors.road_geometry import RoadGeometry
from lapcraft.model.sensors.waypoint_bearing import WaypointBearing

AnyGauge: TypeAlias = MotionGauge | FeelerRatio | WaypointBearing | RoadGeometry | NearestRivals
OneGauge: TypeAlias = Annotated[AnyGauge, one_of("reads", *get_args(AnyGauge))]

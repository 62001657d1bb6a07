"""The table of the kinds of driver."""

from typing import Annotated, TypeAlias, get_args

from lapcraft.drivers.braitenberg import Braitenberg
from lapcraft.drivers.follow_the_gap import FollowTheGap
from lapcraft.drivers.linear import Linear
from lapcraft.drivers.network import Network
from lapcraft.drivers.pure_pursuit import PurePursuit
from lapcraft.drivers.trees import Trees
from lapcraft.drivers.waypoint import Waypoint
from lapcraft.schema import one_of

AnyKind: TypeAlias = Network | Linear | Braitenberg | Waypoint | PurePursuit | FollowTheGap | Trees
OneKind: TypeAlias = Annotated[AnyKind, one_of("kind", *get_args(AnyKind))]

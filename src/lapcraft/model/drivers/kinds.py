"""The table of the kinds of driver."""

from typing import Annotated, TypeAlias, get_args

from lapcraft.io.schema import one_of
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.braitenberg import Braitenberg
from lapcraft.model.drivers.follow_the_gap import FollowTheGap
from lapcraft.model.drivers.linear import Linear
from lapcraft.model.drivers.network import Network
from lapcraft.model.drivers.pure_pursuit import PurePursuit
from lapcraft.model.drivers.trees import Trees
from lapcraft.model.drivers.waypoint import Waypoint

AnyKind: TypeAlias = (
    Network | Linear | Braitenberg | Waypoint | PurePursuit | FollowTheGap | Trees | Ace
)
OneKind: TypeAlias = Annotated[AnyKind, one_of("kind", *get_args(AnyKind))]

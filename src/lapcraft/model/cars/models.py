"""The table of dynamics models."""

from typing import Annotated, TypeAlias, get_args

from lapcraft.io.schema import one_of
from lapcraft.model.cars.arcade import Arcade
from lapcraft.model.cars.bicycle import Bicycle

AnyModel: TypeAlias = Bicycle | Arcade
Car: TypeAlias = Annotated[AnyModel, one_of("model", *get_args(AnyModel))]

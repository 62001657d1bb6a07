"""What every kind of driver has. A new one is a subclass, which `kinds.py` lists."""

from collections.abc import Mapping, Sequence
from typing import Annotated, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field

from lapcraft.compiler.lanes import Array, Lanes, Record
from lapcraft.compiler.stages import Stage
from lapcraft.io.schema import Schema
from lapcraft.model.cars.body import Body
from lapcraft.model.drivers.tunables import Knob, UsualGene
from lapcraft.model.sensors.nearby import NO_LOOKOUT, Lookout
from lapcraft.model.sensors.sensor import Mirror
from lapcraft.model.tracks.track import Track

ACCELERATING, BRAKING, REVERSING, IDLE = range(1, 5)
"""What a car's `state` can be, besides 0 for a driver that does not say."""
MAX_WEIGHTS = 200_000
Weight = Annotated[float, Field(ge=-1e6, le=1e6)]


class DecisionInputs(NamedTuple):
    """All that the decisions of sixteen cars are made from."""

    shape: Array
    """(any,) int64, from `DriverKind.shape`."""
    table: Array
    """(any,) float32, from `DriverKind.table`."""
    parameters: Array
    """(parameters, 16) float32: every number of the cars, sensors and drivers."""
    row: int
    """The first of `DriverKind.PARAMETERS`."""
    readings: Array
    """(sensors, 16) float32."""
    signals: Array
    """(signals, 16) float32: the inputs, and then working space."""
    memory: Array
    """(`DriverKind.MEMORY`, 16) float32, all zero when a run starts."""
    rivals: Array
    """The list that `sensors.nearby` describes, as `DriverKind.lookout` asks for it."""
    cars: Record
    """The engine's record of the cars. A driver may read it, and set its `state`."""
    due: Lanes
    """The cars that are deciding. The memory and state of the others must stay as they are."""
    period_s: float
    """Between decisions."""


class DriverKind(Schema):
    PARAMETERS: ClassVar[tuple[str, ...]]
    """The numbers of which each car has its own copy, in the order of their rows."""
    DECIDE: ClassVar[Stage]
    """From a `DecisionInputs` to steering and pedal, which the engine then keeps within −1..1."""
    TACTICS: ClassVar[Stage | None] = None
    """It is given the same before each decision among rivals. A kind with this has the dials."""
    LONE_TACTICS: ClassVar[tuple[str, ...]] = ()
    """The parameters that need that stage even with no rivals, unless they are 0."""
    GENES: ClassVar[tuple[UsualGene, ...]]
    KNOBS: ClassVar[tuple[Knob, ...]] = ()
    """With none, the studio offers its pace."""
    MEMORY: ClassVar[int] = 0
    """The numbers that each car keeps between decisions."""
    FINDS_ITS_WAY: ClassVar[bool] = False
    """It reads its pose and speeds from `DecisionInputs.cars`, besides its sensors."""
    PACES_ITSELF: ClassVar[bool] = False
    """It reads its `pace` from the parameters, so the engine does not slow its time."""
    TRAINS_ON_GPU: ClassVar[bool] = False
    """`--device cuda` takes it. Its shape is written out in the kernel, so that must be short."""

    def fitted_to(self, car: Body) -> Self:
        """This driver with what it left out filled in. Raises ValueError if `car` does not suit."""
        return self

    def prepared_for(self, tracks: Sequence[Track], car: Body) -> Self:
        """This driver with whatever it keeps of each track that it is to learn."""
        return self

    @property
    def follows_route(self) -> bool:
        """False if it has a way of its own, which recovery would turn it from."""
        return True

    def shape(self, car: Body, rows: Mapping[str, slice]) -> list[int]:
        """What a decision needs to know besides the parameters, whose `rows` are given by name."""
        raise NotImplementedError

    def table(self, car: Body, track: Track | None, origin: tuple[float, float]) -> ArrayLike:
        """Numbers that all its cars share. The engine measures places from `origin`.

        Raises ValueError if it needs a track and has none.
        """
        return ()

    def lookout(self, car: Body) -> Lookout:
        """Which rivals the engine must list for it."""
        return NO_LOOKOUT

    def signal_count(self, car: Body) -> int:
        """The rows of working space that a decision needs, the inputs included."""
        return len(car.input_names)

    def mirror(self, car: Body) -> Mirror | None:
        """Of the weights, in a driver that treats left and right alike; None if there is none."""
        return None

    def input_weights(self, car: Body) -> NDArray[np.int64] | None:
        """(sums of the inputs, 1 + inputs): where in `weights` their bias and weights are."""
        return None

    def pedal_weights(self, car: Body) -> slice:
        """Those of `weights` that may be searched in larger steps, since they set the pedal."""
        return slice(0)


def filled(weights: tuple[float, ...], count: int) -> tuple[float, ...]:
    """`weights`, or zeros if there are none. Raises ValueError if there are not `count`."""
    if count > MAX_WEIGHTS:
        raise ValueError(f"{count} weights; the limit is {MAX_WEIGHTS}. Use smaller layers.")
    if weights and len(weights) != count:
        raise ValueError(
            f"{len(weights)} weights, but these sensors and layers need {count}. "
            "Restore the sensors and layers that it was trained with, or train it again."
        )
    return weights or (0.0,) * count

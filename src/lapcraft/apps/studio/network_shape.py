"""A driver's network, as the page's `network.js` draws it."""

from collections.abc import Iterable

from lapcraft.apps.studio.world.topics import Shown
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.drivers.linear import Linear
from lapcraft.model.drivers.network import Network


class NetworkShape(Shown):
    inputs: list[str]
    hidden: list[int]
    outputs: list[str]
    direct_links: bool
    shared_biases: bool
    weights: list[float]


def network_shape(driver: Driver, weights: Iterable[float] | None = None) -> NetworkShape | None:
    """With `weights` in place of the driver's own. None for a kind that has no layers."""
    kind = driver.driver
    if not isinstance(kind, Network | Linear):
        return None
    layers = kind if isinstance(kind, Network) else Network(hidden=())
    split = isinstance(kind, Linear) and kind.split
    return NetworkShape(
        inputs=list(driver.car.input_names),
        hidden=list(layers.hidden),
        outputs=["drive", "brake", "left", "right"] if split else ["steering", "pedal"],
        direct_links=layers.direct_links,
        shared_biases=layers.shared_biases,
        weights=list(kind.weights if weights is None else weights),
    )

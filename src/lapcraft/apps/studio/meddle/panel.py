"""The `driver` topic: all that the page can change of one driver."""

import math

from lapcraft.apps.studio.meddle.tuning import Tuning
from lapcraft.apps.studio.network_shape import NetworkShape, network_shape
from lapcraft.apps.studio.world.frame import IDLE_RAY_M
from lapcraft.apps.studio.world.topics import Point, Shown
from lapcraft.model.cars.body import rays_in_use
from lapcraft.model.drivers.braitenberg import TOTALS, Braitenberg
from lapcraft.model.tracks.track import Floats


class DriverSlider(Shown):
    key: str
    label: str
    value: float
    low: float
    high: float
    step: float
    hint: str
    unit: str


class Ray(Shown):
    sensor: int
    ahead_m: float
    left_m: float
    angle_deg: float
    range_m: float


class Wires(Shown):
    totals: list[str]
    steering: list[float]
    """A weight for each of the totals."""
    pedal: list[float]


class Panel(Shown):
    car: int | None
    """Whose it is. With none, it shows the first car's, and a change is made to every car."""
    name: str
    kind: str
    changed: bool
    sliders: list[DriverSlider]
    rays: list[Ray]
    shortest_ray_m: float
    longest_ray_m: float
    network: NetworkShape | None
    wires: Wires | None
    nodes: list[Point]
    """Of its path, to drag."""


def panel_of(tuning: Tuning, car: int | None, changed: bool, origin: Floats) -> Panel:
    driver, kind, wires = tuning.driver, tuning.driver.driver, None
    if isinstance(kind, Braitenberg):
        wires = Wires(totals=list(TOTALS), steering=list(kind.steering), pedal=list(kind.pedal))
    sensors, mounts = rays_in_use(driver.car)
    return Panel(
        car=car,
        name=tuning.name,
        kind=kind.kind,
        changed=changed,
        sliders=[
            DriverSlider(value=tuning.value_of(key), **knob._asdict())
            for key, knob in tuning.knobs.items()
        ],
        rays=[
            Ray(sensor=n, ahead_m=x, left_m=y, angle_deg=round(math.degrees(a), 4), range_m=range_m)
            for n, (x, y, a, range_m) in zip(sensors, mounts.tolist(), strict=True)
            if range_m > IDLE_RAY_M
        ],
        shortest_ray_m=tuning.shortest_ray_m,
        longest_ray_m=tuning.longest_ray_m,
        network=network_shape(driver),
        wires=wires,
        nodes=(tuning.path.nodes - origin).round(3).tolist()
        if tuning.path and car is not None
        else [],
    )

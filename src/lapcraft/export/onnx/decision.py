"""A decision from a game's raw readings to its controls. It runs only once translated."""

from typing import Any

from lapcraft.compiled.lanes import load, store
from lapcraft.drivers.driver import Driver
from lapcraft.engine.controls import holding_pedal
from lapcraft.engine.decide import choose
from lapcraft.engine.sense import feeler_ratio, respond
from lapcraft.engine.setup import FEELER_RATIO, NOT_FED, RAY
from lapcraft.export.onnx.wiring import SPEEDS, Wiring
from lapcraft.export.recovery import RECKONING, recover
from lapcraft.export.stand_ins import stand_ins
from lapcraft.export.translate.functions import translate
from lapcraft.export.translate.program import Function, Given, Known

MISSED = 1 - 1e-6
"""A ray that reads this share of its range met nothing: a change of units may have rounded it."""


def translated_decision(driver: Driver, wiring: Wiring) -> Function:
    """It takes the wiring's inputs in the engine's units, and gives steering and pedal."""
    places = {column.means: at for at, column in enumerate(wiring.inputs)}
    sensors, speeds = (
        tuple(Known(places.get(name, -1)) for name in names)
        for names in (driver.car.sensor_names, SPEEDS)
    )
    flags = Known(driver.has_car), Known(driver.recovery and driver.has_car)
    arguments = (*stand_ins(driver), RECKONING, sensors, speeds, *flags, Given("given"))
    return translate({_decide: arguments}).functions[0]


def _decide(
    setup: Any,
    block: Any,
    reckoning: Any,
    sensors: Any,
    speeds: Any,
    has_car: bool,
    recovers: bool,
    given: Any,
) -> tuple[Any, Any]:
    """`sensors` and `speeds` are their places in `given`, or −1."""
    cars, inputs = block.cars, 0
    store(_finite(given, speeds[0]), cars.speed_mps)
    store(_finite(given, speeds[1]), cars.sideways_mps)
    store(_finite(given, speeds[2]), cars.yaw_rate_radps)
    for number in range(len(sensors)):
        sensor, place = setup.sensors[number], sensors[number]
        scale, reading = load(block.parameters, sensor.scale_row), _finite(given, place)
        if has_car and sensor.reads == RAY:
            reading = reading if place >= 0 and 0.0 <= given[place] < scale * MISSED else scale
        elif sensor.reads == FEELER_RATIO:
            reading = feeler_ratio(setup.sensors, block.readings)
        store(reading, block.readings, number)
        if sensor.response != NOT_FED:
            store(respond(sensor, reading / scale), block.signals, inputs)
            inputs += 1
    if recovers:  # noqa: SIM102 (the translator decides this one, and leaves the next)
        if recover(setup, block, reckoning):
            return load(cars.steering), load(cars.pedal)
    steering, pedal = choose(setup, block, True)  # type: ignore[arg-type]
    if setup.hold.speed_mps:
        pedal = holding_pedal(setup, block)
    return steering, pedal


def _finite(given: Any, place: int) -> Any:
    return given[place] if place >= 0 and abs(given[place]) < 1e38 else 0.0

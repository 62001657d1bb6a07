"""What is too large to attempt, and is refused before any work is done."""

from lapcraft.io.errors import InputError
from lapcraft.sim.engine.group import LAPS_KEPT
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.engine.state import AIM

MAX_CARS = 1_000_000
MAX_RACE_SIZE = 4096
MAX_DRIVERS = 256
MAX_BATCH_BYTES = 4 * 2**30
MAX_TRACE_NUMBERS = 25_000_000

_BYTES_PER_RUN = 400
"""Its start, state and result."""
_BYTES_PER_FAN = AIM.itemsize


def check_simulation(cars: int, parameters: Parameters) -> None:
    check_memory(
        cars * lane_bytes(parameters), f"{cars:,} cars", "Use fewer cars, rays or weights."
    )


def lane_bytes(parameters: Parameters) -> int:
    """Each car has a lane of its own, and perhaps a row of values and a copy of it besides."""
    driver = parameters.driver
    numbers = 3 * len(parameters.defaults) + 3 * driver.driver.signal_count(driver.car)
    numbers += 4 * int(driver.car.delay_s / driver.car.step_s)
    return 4 * numbers + _BYTES_PER_FAN * len(driver.car.rays) + run_bytes(parameters)


def run_bytes(parameters: Parameters) -> int:
    return _BYTES_PER_RUN + 8 * (parameters.driver.rules.laps or LAPS_KEPT)


def check_memory(size: int, what: str, remedy: str) -> None:
    if size > MAX_BATCH_BYTES:
        raise InputError(
            f"{what} would take about {size / 2**30:,.1f} GB of memory; the limit is "
            f"{MAX_BATCH_BYTES // 2**30} GB. {remedy}",
            code="too_large",
        )

"""What is too large to attempt, and is refused before any work is done."""

from collections.abc import Sequence

from lapcraft.compiler.lanes import LANES
from lapcraft.io.errors import InputError
from lapcraft.learn.evolution.opponent import LoadedOpponent
from lapcraft.sim.engine.bodies import BODIES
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
    _check(cars * _lane_bytes(parameters), f"{cars:,} cars", "Use fewer cars, rays or weights.")


def _lane_bytes(parameters: Parameters) -> int:
    """Each car has a lane of its own, and perhaps a row of values and a copy of it besides."""
    driver = parameters.driver
    numbers = 3 * len(parameters.defaults) + 3 * driver.driver.signal_count(driver.car)
    numbers += 4 * int(driver.car.delay_s / driver.car.step_s)
    return 4 * numbers + _BYTES_PER_FAN * len(driver.car.rays) + _run_bytes(parameters)


def check_generation(
    genomes: int,
    starts: int,
    parameters: Parameters,
    rivals: Sequence[LoadedOpponent],
    *,
    varied: bool,
) -> None:
    """A genome is held several times over in float64, as it is bred and turned into values.

    If its car is `varied`, each start has a copy of those values too. Among rivals, every race
    is under way at once.
    """
    each = (6 * 8 + 4 * starts * varied) * len(parameters.defaults) + starts * _run_bytes(
        parameters
    )
    what = f"{genomes:,} genomes on {starts:,} starts"
    if rivals:
        race = sum(rival.cars * _lane_bytes(rival.parameters) for rival in rivals)
        cars = sum(rival.cars for rival in rivals)
        each += starts * (race + _lane_bytes(parameters) + BODIES.itemsize * (1 + cars // LANES))
        what += f" among {cars} opponents"
    remedy = f"Use fewer genomes at once, or fewer starts{', opponents' * bool(rivals)} or weights."
    _check(genomes * each, what, remedy)


def _run_bytes(parameters: Parameters) -> int:
    return _BYTES_PER_RUN + 8 * (parameters.driver.rules.laps or LAPS_KEPT)


def _check(size: int, what: str, remedy: str) -> None:
    if size > MAX_BATCH_BYTES:
        raise InputError(
            f"{what} would take about {size / 2**30:,.1f} GB of memory; the limit is "
            f"{MAX_BATCH_BYTES // 2**30} GB. {remedy}",
            code="too_large",
        )

"""Refusing a generation that would not fit in memory, before any work is done."""

from collections.abc import Sequence

from lapcraft.compiler.lanes import LANES
from lapcraft.learn.evolution.opponent import LoadedOpponent
from lapcraft.sim.engine.bodies import BODIES
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.limits import check_memory, lane_bytes, run_bytes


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
    each = (6 * 8 + 4 * starts * varied) * len(parameters.defaults)
    each += starts * run_bytes(parameters)
    what = f"{genomes:,} genomes on {starts:,} starts"
    if rivals:
        race = sum(rival.cars * lane_bytes(rival.parameters) for rival in rivals)
        cars = sum(rival.cars for rival in rivals)
        each += starts * (race + lane_bytes(parameters) + BODIES.itemsize * (1 + cars // LANES))
        what += f" among {cars} opponents"
    remedy = f"Use fewer genomes at once, or fewer starts{', opponents' * bool(rivals)} or weights."
    check_memory(genomes * each, what, remedy)

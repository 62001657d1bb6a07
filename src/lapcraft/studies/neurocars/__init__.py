"""NeuroCars: a tiny network, bred by a genetic algorithm. See docs/systems/neurocars.md."""

from functools import partial

from lapcraft.learn.training.search import InMemoryTraining
from lapcraft.studies.findings import Findings
from lapcraft.studies.lab import Lab
from lapcraft.studies.neurocars.claims import judge, smallest_population
from lapcraft.studies.neurocars.exhibits import figures, population_table
from lapcraft.studies.neurocars.experiments import RECIPE, run_experiments

CARS_IN_CODE = 12
_OTHER_POPULATIONS = (16, 20, 32)
_AFTER_CHANGE = 15


def run(lab: Lab) -> Findings:
    recipe = InMemoryTraining(RECIPE).recipe
    cars = recipe.optimiser.population
    sizes = sorted({cars, CARS_IN_CODE, *lab.size(_OTHER_POPULATIONS, ())}, reverse=True)
    job = partial(
        run_experiments,
        generations=lab.size(recipe.generations, 3),
        after_change=lab.size(_AFTER_CHANGE, 2),
    )
    results = lab.run({size: partial(job, cars=size) for size in sizes})
    verdicts = {size: judge(seeds) for size, seeds in results.items()}
    return Findings(
        f"NeuroCars, with {cars} cars",
        "The NeuroCars project, github.com/profK/NeuroCars",
        [*verdicts[cars].values(), smallest_population(verdicts, CARS_IN_CODE)],
        [population_table(results, verdicts)],
        figures(results, cars),
    )

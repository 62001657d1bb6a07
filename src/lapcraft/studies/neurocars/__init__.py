"""NeuroCars: a tiny network, bred by a genetic algorithm. See docs/systems/neurocars.md."""

from functools import partial

from lapcraft.learn.training.search import InMemoryTraining
from lapcraft.studies.findings import Findings
from lapcraft.studies.lab import Lab
from lapcraft.studies.neurocars.claims import calibrated_claims, judge
from lapcraft.studies.neurocars.exhibits import figures, population_table
from lapcraft.studies.neurocars.experiments import NATURAL, RECIPE, CarPopulation, run_experiments

_OTHER_POPULATIONS = (16, 20, 32)
_AFTER_CHANGE = 15


def run(lab: Lab) -> Findings:
    recipe = InMemoryTraining(RECIPE).recipe
    chosen = CarPopulation(recipe.optimiser.population)
    sizes = {chosen.cars, NATURAL.cars, *lab.size(_OTHER_POPULATIONS, ())}
    populations = sorted([NATURAL, *map(CarPopulation, sizes)], reverse=True)
    job = partial(
        run_experiments,
        generations=lab.size(recipe.generations, 3),
        after_change=lab.size(_AFTER_CHANGE, 2),
    )
    results = lab.run({each: partial(job, population=each) for each in populations})
    verdicts = {each: judge(seeds) for each, seeds in results.items()}
    return Findings(
        "NeuroCars",
        "The NeuroCars project, github.com/profK/NeuroCars",
        calibrated_claims(verdicts, chosen),
        [population_table(results, verdicts)],
        figures(results, chosen),
    )

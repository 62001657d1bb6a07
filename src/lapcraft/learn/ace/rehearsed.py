"""A short rehearsal of a track that an `ace` has no plan for, which needs nothing from the user."""

from weakref import WeakKeyDictionary

from threadpoolctl import threadpool_limits

from lapcraft.learn.evolution.evolution import Evolution, UnchangingPlan
from lapcraft.learn.evolution.genes import Genes
from lapcraft.learn.evolution.probes import failed
from lapcraft.learn.evolution.trials import Trials
from lapcraft.learn.recipes.builtin import FILES
from lapcraft.learn.recipes.load import load_job
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.track import Track
from lapcraft.sim.engine.threads import thread_count

_RECIPE = FILES["ace"]
_SETTINGS = {
    "trials.margin": 0.06,
    "optimiser.least_sigma": 0.4,
    "trials.probes.rounds": [{"count": 48, "seconds": 60}],
}
_GENERATIONS, _MOST_ROUNDS = 20, 10
"""It stops after the first round of so many generations that leaves it clean in its probes."""
_JOINING_BEATS = 12

_done: WeakKeyDictionary[Track, dict[Driver, Ace]] = WeakKeyDictionary()


def rehearsed(driver: Driver, track: Track, threads: int | None = None) -> Driver:
    """Any other kind of driver is passed through, as is an `ace` that knows the track."""
    ace = driver.driver
    if not isinstance(ace, Ace) or ace.plan_number(track, driver.car) is not None:
        return driver
    blank = ace.model_copy(update={"plans": (), "offsets": (), "speeds": ()})
    learner = Driver(car=driver.car, driver=blank, decision_steps=driver.decision_steps)
    known = _done.setdefault(track, {})
    if learner not in known:
        known[learner] = _rehearse(learner, track, thread_count(threads))
    return driver.model_copy(update={"driver": known[learner]})


def _rehearse(driver: Driver, track: Track, threads: int) -> Ace:
    recipe = load_job(_RECIPE, track, None, _SETTINGS, start_from=driver).recipe
    genes, varied = Genes(recipe.first_driver([track]), recipe.genes), recipe.randomised_figures()
    trials = Trials(
        [track], genes, recipe.rules, recipe.trials, recipe.seed, threads, recipe.variety, varied
    )
    evolution, tried = Evolution(UnchangingPlan(trials, recipe.optimiser)), []
    for number in range(_MOST_ROUNDS):
        with threadpool_limits(1, "blas"):
            for _ in range(_GENERATIONS):
                evolution.breed()
        [outcome], drills = trials.probe(evolution.members[0], 0, number)
        evolution.drilling = evolution.drilling.after_check(drills, 1)
        # No note can mend a start that fails before the car has reached the line.
        late = outcome.steps * driver.car.step_s > _JOINING_BEATS * driver.car.response.beat_s
        tried.append((int((failed(outcome) & late).sum()), -number, evolution.members[0]))
        if not tried[-1][0]:
            break
    ace = genes.driver(min(tried)[2]).driver
    assert isinstance(ace, Ace)
    return ace

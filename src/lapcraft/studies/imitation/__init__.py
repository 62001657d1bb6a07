"""Learning from a recording, and driving with latency. See docs/systems/imitation.md."""

from functools import partial

from lapcraft.learn.imitation.models import MODELS, fitter
from lapcraft.studies.findings import Findings
from lapcraft.studies.imitation.claims import judge
from lapcraft.studies.imitation.exhibits import figures, tables
from lapcraft.studies.imitation.experiments import Budget, run_experiments
from lapcraft.studies.lab import Lab

_FULL = Budget(minutes=(1, 5, 25, 60), usual_minutes=25, exam_minutes=10, generated_minutes=10)
_TINY = Budget(
    minutes=(0.1, 3), usual_minutes=3, exam_minutes=1, generated_minutes=0.3, converges=False
)


def run(lab: Lab) -> Findings:
    for model in MODELS:
        fitter(model)  # If its library is missing, say so before any work.
    budget = lab.size(_FULL, _TINY)
    seeds = lab.run({"all": partial(run_experiments, budget=budget)})["all"]
    return Findings(
        "Learning to drive from a scripted teacher's log",
        'The article "Can Azure Drive Your Car"',
        judge(seeds),
        tables(seeds, budget),
        figures(seeds),
    )

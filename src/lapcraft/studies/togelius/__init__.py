"""Togelius and Lucas: general and specialised drivers. See docs/systems/togelius.md."""

from collections.abc import Sequence
from functools import partial

from lapcraft.studies.findings import Findings
from lapcraft.studies.lab import Lab
from lapcraft.studies.togelius.claims import judge
from lapcraft.studies.togelius.exhibits import figures, tables
from lapcraft.studies.togelius.experiments import (
    Effort,
    GeneralRuns,
    ScratchRuns,
    from_scratch,
    general,
)
from lapcraft.studies.togelius.measures import Fitness

_TINY = Effort(from_scratch=2, general=2, further=2, specialising=1, trials=2, gap_trials=1)


def run(lab: Lab) -> Findings:
    effort = lab.size(Effort(), _TINY)
    scratch = lab.run({"a, b": partial(from_scratch, effort=effort)}, share=0.55)["a, b"]
    generals = lab.run({"c to f": partial(general, effort=effort)}, share=0.45)["c to f"]
    return findings(scratch, generals, effort)


def findings(
    scratch: Sequence[ScratchRuns], generals: Sequence[GeneralRuns], effort: Effort
) -> Findings:
    fitness = Fitness.of(scratch, generals)
    return Findings(
        "Togelius and Lucas: general and specialised drivers",
        'Togelius and Lucas, "Evolving robust and specialized car racing skills", CEC 2006',
        judge(fitness),
        tables(fitness, generals, effort),
        figures(scratch, generals, fitness),
    )

"""The studies by name. Each is imported only when it is run."""

from importlib import import_module
from typing import TYPE_CHECKING

from lapcraft.io.errors import InputError, suggest
from lapcraft.learn.recipes import builtin

if TYPE_CHECKING:
    from lapcraft.studies.findings import Findings
    from lapcraft.studies.lab import Lab

STUDIES = {
    "neurocars": "lapcraft.studies.neurocars",
    "braitenberg": "lapcraft.studies.braitenberg",
    "togelius": "lapcraft.studies.togelius",
    "imitation": "lapcraft.studies.imitation",
    "traffic": "lapcraft.studies.traffic",
}


def study_name(given: str) -> str:
    name = given.strip().lower()
    if name not in STUDIES:
        raise InputError(
            f'No study is called "{given}". {suggest(name, STUDIES)}', code="not_found"
        )
    return name


def reproduce(name: str, lab: "Lab") -> "Findings":
    """Run a study's experiments, and judge its claims. Its recipes' names start with its own."""
    name = study_name(name)
    module = import_module(STUDIES[name])
    lab.recipes = [recipe for recipe in builtin.FILES if recipe.startswith(name)]
    with lab:
        findings: Findings = module.run(lab)
    return findings

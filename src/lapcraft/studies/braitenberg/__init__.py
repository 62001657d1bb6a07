"""Braitenberg vehicles evolved in Godot: the write-up's six claims, and its author's wishes."""

from lapcraft.studies.braitenberg import claims, exhibits, extensions
from lapcraft.studies.braitenberg.experiments import conditions
from lapcraft.studies.findings import Findings
from lapcraft.studies.lab import Lab


def run(lab: Lab) -> Findings:
    runs = lab.run(conditions(lab))
    gained = extensions.gains(runs)
    return Findings(
        "Wired reflexes, and a car that evolves",
        "A hobbyist's write-up of Braitenberg vehicles evolved in Godot",
        claims.judge(runs),
        extensions.tables(gained),
        exhibits.draw(runs, gained),
    )

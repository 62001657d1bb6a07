"""Figures of what evolved besides a driver's weights: sensors, other genes, and colours."""

from collections.abc import Mapping

import numpy as np

from lapcraft.learn.evolution.lineage import QUANTILES, GeneHistory, Lineage
from lapcraft.model.cars.body import Body, rays_in_use
from lapcraft.view.reports.figures import Colours, Curve, Figure, Plot, Plots, Sensors

_COLOUR = "car.hue_deg"


def what_evolved(lineage: Lineage, cars: Mapping[str, Body]) -> list[Figure]:
    """Those of the figures that have something to show.

    `cars` are by label, such as the first generation's best and then the saved driver's.
    """
    figures: list[Figure] = []
    layouts = [rays_in_use(car)[1] for car in cars.values()]
    if any(not np.array_equal(layout, layouts[0]) for layout in layouts):
        figures.append(Sensors("Sensors", cars, note="Each ray is drawn to its full range."))
    if not len(lineage.generations):
        return figures
    plots = [_plot(lineage, gene) for gene in lineage.genes if gene.trait.name != _COLOUR]
    if plots:
        note = "The band holds the middle half of the population. Each axis spans a gene's bounds."
        figures.append(Plots("Genes", plots, note=note))
    for gene in lineage.genes:
        if gene.trait.name == _COLOUR and gene.population is not None:
            note = "Colour is inherited and does nothing else, so it shows whose line survives."
            hues = {"The population, sorted by hue": gene.population}
            figures.append(Colours("Colours", hues, lineage.generations, note=note))
    return figures


def _plot(lineage: Lineage, gene: GeneHistory) -> Plot:
    spread = (gene.quantiles[:, QUANTILES.index(share)] for share in (0.5, 0.25, 0.75))
    return Plot(
        gene.trait.name,
        [Curve("Median", *spread), Curve("Best car", gene.best)],
        x=lineage.generations,
        including=(gene.trait.low, gene.trait.high),
    )

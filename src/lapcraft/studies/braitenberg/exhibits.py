"""The study's pictures. Those of single runs are of the first seeds, not the best."""

import numpy as np

from lapcraft.learn.evolution.gene import COLOUR
from lapcraft.learn.recipes.load import load_job
from lapcraft.studies.braitenberg import experiments
from lapcraft.studies.braitenberg.experiments import Runs
from lapcraft.studies.braitenberg.extensions import Gains
from lapcraft.studies.braitenberg.layouts import layout
from lapcraft.studies.findings import BANDS_NOTE
from lapcraft.view.reports.figures import Colours, Curve, Figure, Lines, Plot, Plots, Sensors

_SEEDS_SHOWN = 4
_GENE_TITLES = {
    "car.rays.0.count": "Rays to each side",
    "car.rays.0.range_m": "Ray length (m)",
    "car.drive_mps2": "Acceleration (m/s²)",
    "car.brake_mps2": "Braking (m/s²)",
    "car.turning_degps2": "Turning power (°/s²)",
    "car.linear_friction_per_s": "Linear friction (1/s)",
    "car.angular_friction_per_s": "Rotational friction (1/s)",
    COLOUR: "Hue (°)",
}


def draw(runs: Runs, gained: Gains) -> list[Figure]:
    first = runs[experiments.PUBLISHED][:_SEEDS_SHOWN]
    shown = (
        experiments.PUBLISHED,
        f"Linear, {experiments.LINE}",
        experiments.YARD_RAW,
        experiments.BLOCKED_USUAL,
    )
    return [
        _learning(runs),
        _genes(runs),
        Colours("Colours converging", {f"Seed {run.seed}": run.genes[COLOUR] for run in first}),
        Sensors("The rays that evolved", {f"Seed {run.seed}": run.best.car for run in first}),
        Lines(
            f"The best cars of seed {first[0].seed}",
            [
                (layout(runs[name][0].track), experiments.best_drive(name, runs[name][0]))
                for name in shown
            ],
        ),
        _round_the_lap(gained),
    ]


def _learning(runs: Runs) -> Plots:
    kinds = [f"{kind}, {experiments.LINE}" for kind in experiments.RECIPES]
    pitfalls = (
        experiments.PUBLISHED,
        experiments.JUST_TOO_SHORT,
        experiments.FAR_TOO_SHORT,
        experiments.BLOCKED_USUAL,
        experiments.BLOCKED_COSTLY,
    )
    lapping = [Curve.over(name, [100 * run.lapped for run in runs[name]]) for name in kinds]
    furthest = [Curve.over(name, [run.furthest_m for run in runs[name]]) for name in pitfalls]
    plots = [
        Plot("Cars that finish (%)", lapping, including=(0, 100)),
        Plot("The median car's furthest (m)", furthest, including=(0,)),
    ]
    return Plots("Learning to lap", plots, note=BANDS_NOTE)


def _genes(runs: Runs) -> Plots:
    plots = [
        Plot(
            _GENE_TITLES[gene.key],
            [
                Curve.over(name, [run.genes[gene.key].mean(axis=1) for run in runs[condition]])
                for name, condition in (
                    ("Bred", experiments.PUBLISHED),
                    ("By chance", experiments.AVERAGING),
                )
            ],
            including=(gene.low, gene.high),
        )
        for gene in load_job(experiments.RECIPES["Reflex"]).recipe.genes
    ]
    note = f"Each population's mean, beside one whose parents are chosen by chance. {BANDS_NOTE}"
    return Plots("Genes over the generations", plots, note=note)


def _round_the_lap(gained: Gains) -> Plots:
    shares = 100 * (np.arange(experiments.TRIAL_STARTS) + 0.5) / experiments.TRIAL_STARTS
    plots = [
        Plot(
            f"{kind}: metres gained in {experiments.TRIAL_S:g} s",
            [
                Curve.over(regime, [each.elsewhere_m for each in gained[f"{kind}, {regime}"]])
                for regime in experiments.REGIMES
            ],
            x=shares,
            x_name="Roughly where it starts (% of the lap)",
            including=(0,),
        )
        for kind in experiments.RECIPES
    ]
    return Plots("Round the lap, by how the cars were bred", plots, note=BANDS_NOTE)

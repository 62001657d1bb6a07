"""A fit as a picture: the logged path, and the fitted car's over each held-out second."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lapcraft.learn.fitting.fit import CarFit
from lapcraft.learn.fitting.replay import Complexes
from lapcraft.view.pictures.figure import NOTE_COLOUR, figure_with_notes

_REST, _LOGGED, _FITTED = "#c8c8c8", "#222222", "#e6550d"
_RANKS = {"A typical second": 0.5, "Worse than nine in ten": 0.9, "The worst": 1.0}
_PLOTS_IN = 7.5


def draw(fit: CarFit) -> Figure:
    notes = [f"Never exercised, {name}: {text}" for name, text in fit.never_exercised.items()]
    figure = figure_with_notes(_PLOTS_IN, [(note, NOTE_COLOUR) for note in notes + fit.notes[:8]])
    grid = figure.add_gridspec(len(_RANKS), 2, width_ratios=[8, 3.4])

    best, starts = fit.best, fit.held_out.starts
    logged, fitted = (np.pad(p, ((0, 0), (1, 0))) for p in (fit.held_out.places, best.paths))
    plan = figure.add_subplot(grid[:, 0])
    _lines(plan, [piece.places for piece in fit.drive.pieces], _REST, 0.8, "the whole log")
    _both(plan, *(starts[:, :1] + starts[:, 1:] * paths for paths in (logged, fitted)))
    plan.set(xlabel="x (m)", ylabel="y (m)")
    plan.legend(frameon=False, fontsize=9)
    plan.set_title(
        f"{best.car.name} ({best.car.model}): {best.drift.median_m:.2g} m adrift after a second, "
        f"{best.drift.share:.2%} of the way",
        parse_math=False,
    )
    off_m = np.abs(logged - fitted)[:, -1]
    for row, (title, rank) in enumerate(_RANKS.items()):
        at = np.argsort(off_m)[round(rank * (len(off_m) - 1))]
        axes = figure.add_subplot(grid[row, 1])
        _both(axes, logged[at : at + 1], fitted[at : at + 1])
        axes.set_title(f"{title}: {off_m[at]:.2g} m", fontsize=9)
        axes.tick_params(labelsize=8)
    return figure


def _both(axes: Axes, logged: Complexes, fitted: Complexes) -> None:
    _lines(axes, list(logged), _LOGGED, 2.4, "held out")
    _lines(axes, list(fitted), _FITTED, 1.0, "the fitted car, for a second from each start")
    axes.plot(fitted[:, -1].real, fitted[:, -1].imag, ".", color=_FITTED, markersize=4)
    axes.set_aspect("equal", adjustable="datalim")


def _lines(axes: Axes, paths: list[Complexes], colour: str, width: float, label: str) -> None:
    joined = np.concatenate([np.append(path, complex(np.nan, np.nan)) for path in paths])
    axes.plot(joined.real, joined.imag, color=colour, linewidth=width, label=label)

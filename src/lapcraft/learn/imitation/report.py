"""The report on models fitted to a log: how they drive, what they predict, and what they go by."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from lapcraft.learn.imitation.dataset import Dataset
from lapcraft.learn.imitation.tree_figure import first_tree
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.drivers.trees import Trees
from lapcraft.model.tracks.track import Floats, Track
from lapcraft.view.reports.figures import Curve, Figure, Lines, Plot, Plots
from lapcraft.view.reports.replay import ReplayedDrive
from lapcraft.view.web.page import render_page

_ROWS_SHOWN = 1200
_INPUTS_SHOWN = 20
_BANDS = 15
_LEAST_IN_A_BAND = 5


class ModelShown(NamedTuple):
    """One model."""

    name: str
    driver: Driver
    predicted: Floats
    """(held-out rows, targets)."""
    importances: dict[str, float]
    drive: ReplayedDrive | None


def imitation_page(
    title: str,
    facts: Sequence[tuple[str, str]],
    verdict: str,
    chosen: Sequence[str],
    warnings: Sequence[str],
    table: tuple[list[str], list[list[str]]],
    dataset: Dataset,
    models: Sequence[ModelShown],
    track: Track | None,
) -> str:
    """The `ImitationData` of `view/web/js/imitation-page.js`, as one offline page."""
    figures: list[Figure] = [_in_time(dataset, models), _against_recorded(dataset, models)]
    note = "Errors are root mean squares on the rows held out, in the log's units."
    if track:
        drives = [(track, each.drive) for each in models if each.drive]
        colour: Literal["slip", "speed"] = "slip" if dataset.pupil.held_speed_mps else "speed"
        about = f"Every lap that it drove, coloured by {colour}"
        figures.insert(0, Lines("Each model's line", drives, colour, note=about))
        note += " Weaving is steering travel a second; lock to lock is 2."
    header, rows = table
    trees = (each.driver.driver for each in models if isinstance(each.driver.driver, Trees))
    data = {
        "title": title,
        "facts": facts,
        "verdict": verdict,
        "chosen": chosen,
        "warnings": warnings,
        "table": {"title": "Models", "note": note, "header": header, "rows": rows, "heat": None},
        "figures": [figure.data() for figure in figures],
        "importance": _importance(dataset, models),
        "tree": next((first_tree(each, dataset) for each in trees), None),
    }
    return render_page(f"Imitation of {title}", "imitation-page.js", data)


def _in_time(dataset: Dataset, models: Sequence[ModelShown]) -> Plots:
    """In the held-out stretch whose first target is liveliest, lest it be a straight."""
    parts = [each[:_ROWS_SHOWN] for each in dataset.split.held_out]
    rows = max(parts, key=lambda part: float(dataset.recorded[part.start : part.stop, 0].std()))
    first = int(np.searchsorted(dataset.split.held_rows, rows.start))
    plots = []
    for target, column in enumerate(dataset.columns.outputs):
        recorded = Curve("recorded", dataset.recorded[rows.start : rows.stop, target])
        answers = np.array([each.predicted[first : first + len(rows), target] for each in models])
        plots += [
            Plot(
                f"{column.name}: {each.name}",
                [Curve("predicted", own), recorded],
                x=np.array(rows) + 1,
                x_name="Row",
                including=(answers.min(), answers.max()),
            )
            for each, own in zip(models, answers, strict=True)
        ]
    return Plots("Predicted and recorded", plots, note="Part of a stretch that no model saw")


def _against_recorded(dataset: Dataset, models: Sequence[ModelShown]) -> Plots:
    """The rows are sorted into bands by what was recorded."""
    name, recorded = dataset.columns.outputs[0].name, dataset.recorded[dataset.split.held_rows, 0]
    edges = np.linspace(float(recorded.min()), float(recorded.max()), _BANDS + 1)
    numbers = np.digitize(recorded, edges[1:-1])
    counts = np.bincount(numbers)
    bands = [numbers == n for n in np.flatnonzero(counts >= min(_LEAST_IN_A_BAND, counts.max()))]
    x = [float(recorded[band].mean(dtype=float)) for band in bands]
    spreads = np.array(
        [[np.percentile(each.predicted[b, 0], (50, 10, 90)) for b in bands] for each in models]
    )
    plots = [
        Plot(
            f"{name}: {each.name}",
            [Curve("predicted", *own.T), Curve("exact", x)],
            x=x,
            x_name=f"Recorded {name}",
            including=(spreads.min(), spreads.max()),
        )
        for each, own in zip(models, spreads, strict=True)
    ]
    note = "The median over all the rows held out, within a band that holds 80% of them"
    return Plots("Predicted against recorded", plots, note=note)


def _importance(dataset: Dataset, models: Sequence[ModelShown]) -> dict[str, object]:
    """The `ImportanceData` of `view/web/js/importance.js`."""
    names = sorted(
        models[0].importances, key=lambda name: -sum(each.importances[name] for each in models)
    )
    shown, rest = names[:_INPUTS_SHOWN], names[_INPUTS_SHOWN:]
    groups = [[name] for name in shown] + [rest] * bool(rest)
    return {
        "target": dataset.columns.outputs[0].name,
        "inputs": [group[0] if len(group) == 1 else f"the other {len(group)}" for group in groups],
        "models": [
            {
                "name": each.name,
                "shares": [sum(each.importances[name] for name in group) for group in groups],
            }
            for each in models
        ],
    }

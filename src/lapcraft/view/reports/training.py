"""A training run's report: how it learned, the lap that it drives, and a replay."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from lapcraft.io.files import write_text
from lapcraft.model.tracks.track import Track
from lapcraft.view.reports.figures import Figure
from lapcraft.view.reports.replay import ReplayedDrive, replay_data
from lapcraft.view.web.page import render_page

_CURVE_POINTS = 600

_CURVE_COLUMNS = {
    "generation": "generation",
    "seconds": "seconds",
    "bestScore": "best_score",
    "medianScore": "median_score",
    "bestLapS": "best_lap_s",
}


def write_report(
    path: Path,
    track: Track,
    drives: Sequence[ReplayedDrive],
    history: Sequence[Mapping[str, float | None]],
    facts: Sequence[tuple[str, str]],
    figures: Sequence[Figure] = (),
) -> None:
    """Write the report as one offline page.

    The last of `drives` is the saved driver's, and the others are from earlier generations.
    `history` has a row per generation, and `facts` are labels and values for the page's head.
    `figures` follow the learning curves.
    """
    data = replay_data(track, drives) | {
        "history": _curves(history),
        "facts": list(facts),
        "figures": [figure.data() for figure in figures],
    }
    write_text(path, render_page(f"Training on {track.name}", "report-page.js", data))


def _curves(history: Sequence[Mapping[str, float | None]]) -> dict[str, list[float | None]]:
    """The `History` of `view/web/js/learning.js`."""
    rows = [history[index] for index in _kept_rows(history)]
    return {name: [_rounded(row.get(key)) for row in rows] for name, key in _CURVE_COLUMNS.items()}


def _kept_rows(history: Sequence[Mapping[str, float | None]]) -> list[int]:
    """Enough rows to draw on a linear or a logarithmic axis, and the one with the first lap."""
    count = len(history)
    if count <= 2 * _CURVE_POINTS:
        return list(range(count))
    spread = np.append(np.linspace(1, count, _CURVE_POINTS), np.geomspace(1, count, _CURVE_POINTS))
    first_lap = next((i for i, row in enumerate(history) if row.get("best_lap_s") is not None), 0)
    return sorted({round(place) - 1 for place in spread} | {first_lap})


def _rounded(value: float | None) -> float | None:
    return round(float(value), 3) if value is not None and math.isfinite(value) else None

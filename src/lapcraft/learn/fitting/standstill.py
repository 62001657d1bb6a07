"""What a game does with a car that is nearly at rest, where least squares finds no slope."""

import numpy as np

from lapcraft.learn.fitting.clock import Flags
from lapcraft.learn.fitting.replay import Complexes
from lapcraft.model.tracks.track import Floats

_SLOW, _STILL = 0.12, 0.002
"""Shares of the log's usual top speed."""
_HELD_S = 0.5


def standstill_figures(
    times: Floats, places: Complexes, headings: Floats, pedal: Floats, touching: Flags
) -> dict[str, float]:
    """Those of `least_speed_mps` and a `reverse_speed_mps` of 0 that a log's own rows show."""
    steps = np.diff(times)
    moves = np.diff(places) * np.exp(-1j * headings[1:]) / np.where(steps > 0, steps, np.inf)
    speeds, clear, pedal = np.abs(moves), ~(touching[1:] | touching[:-1]) & (steps > 0), pedal[:-1]
    top_mps, figures = float(np.quantile(speeds, 0.95)), {}
    still = clear & (speeds < _STILL * top_mps)

    # A pause stops a car too, but at any speed, and it then goes on as fast as before.
    stops = np.flatnonzero(clear[:-2] & still[1:-1] & (pedal[1:-1] == 0) & (speeds[1:-1] == 0))
    stops = stops[(speeds[stops] > 5 * _STILL * top_mps) & (speeds[stops] < _SLOW * top_mps)]
    moving = np.append(np.flatnonzero(speeds > 0), len(speeds) - 1)
    stops = stops[speeds[moving[np.searchsorted(moving, stops + 2)]] < 0.7 * speeds[stops]]
    # Rolling friction alone takes no more in the last step than in the one before.
    stops = stops[speeds[stops] > 2 * np.abs(speeds[stops - 1] - speeds[stops])]
    if len(stops):
        figures["least_speed_mps"] = float(speeds[stops].max())

    backing = clear & (pedal < -0.5)
    # In a game that rounds its places, a slow car is still in most rows, but not for long at once.
    held = backing & still
    spells_s = np.bincount(np.cumsum(~held), steps * held)
    refused_s = spells_s[spells_s > _HELD_S].sum()
    reversed_s = steps[
        backing & (moves.real < -5 * _STILL * top_mps) & (speeds < _SLOW * top_mps)
    ].sum()
    if reversed_s < 0.25 * refused_s:
        figures["reverse_speed_mps"] = 0.0
    return figures

"""Minimising a quadratic with a cyclic banded Hessian, within bounds on each unknown."""

import numpy as np

from lapcraft.model.tracks.track import Floats

_MOST_STEPS = 60
_CENTRING = 0.1
_TO_THE_BOUND = 0.95


def minimise(bands: Floats, slope: Floats, low: Floats, high: Floats, gap: float) -> Floats:
    """The x within low < x < high that minimises ½ xᵀHx + slope·x, to `gap` per unknown.

    `bands[k, i]` is H[i, i + k] for k up to 2, with indices that wrap round. This is the
    primal–dual interior-point method, whose every step is one banded Cholesky solve.
    """
    from scipy.linalg import solveh_banded

    # Numbered 0, n − 1, 1, n − 2, …, a ring's neighbours are all within four places of each other.
    count = len(slope)
    index = np.arange(count)
    rank = np.minimum(2 * index, 2 * (count - index) - 1)
    order = np.argsort(rank)
    matrix = np.zeros((5, count))
    for apart, band in enumerate(bands):
        other = np.roll(rank, -apart)
        matrix[np.abs(rank - other), np.minimum(rank, other)] = band
    diagonal, slope, low, high = matrix[0].copy(), slope[order], low[order], high[order]

    x = (low + high) / 2
    signs = np.array([[1.0], [-1.0]])
    slack = np.array([x - low, high - x])
    gradient = slope + diagonal * x
    for apart in range(1, 5):
        gradient[apart:] += matrix[apart, :-apart] * x[:-apart]
        gradient[:-apart] += matrix[apart, :-apart] * x[apart:]
    force = (np.abs(gradient * slack[0]).mean() + gap) / slack
    unbalanced = 1.0
    for _ in range(_MOST_STEPS):
        mean_gap = float((force * slack).mean())
        if mean_gap < gap and unbalanced < 1e-6:
            break
        barrier, stiffness = _CENTRING * max(mean_gap, gap) / slack, force / slack
        matrix[0] = diagonal + stiffness[0] + stiffness[1]
        pull = barrier[0] - barrier[1] - gradient
        step = solveh_banded(matrix, pull, lower=True, check_finite=False)
        slack_step = signs * step
        force_step = barrier - force - stiffness * slack_step
        fastest = max(-(slack_step / slack).min(), -(force_step / force).min(), _TO_THE_BOUND)
        share = _TO_THE_BOUND / fastest
        gradient += share * (pull - (stiffness[0] + stiffness[1]) * step)
        slack += share * slack_step
        force += share * force_step
        unbalanced *= 1 - share
    return np.asarray((low + slack[0])[rank])

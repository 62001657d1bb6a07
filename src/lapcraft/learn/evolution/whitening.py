"""Searching for weights as if a driver's inputs were centred, alike and uncorrelated.

Neighbouring rays read nearly the same, and what matters is their small differences. The optimiser
would learn that in the end, but it takes thousands of generations.
"""

import numpy as np

from lapcraft.model.tracks.track import Floats

_LEAST_SPREAD = 0.03
"""Whitening magnifies no input as if it varied less than this."""
_UNSEEN_SPREAD = 0.25
"""For inputs that are the same at every start, such as the yaw rate."""
_WHITE_SPREAD = 0.6
"""The spread that every input is brought to."""


def whitening_matrix(inputs: Floats) -> Floats:
    """From a unit's bias and weights on whitened inputs to those on (samples, inputs) as given."""
    covariance = np.atleast_2d(np.cov(inputs.T))
    covariance += np.diag(np.where(np.diag(covariance) < 1e-12, _UNSEEN_SPREAD**2, 0))
    spreads, axes = np.linalg.eigh(covariance)
    scaling = (axes / np.sqrt(spreads.clip(min=0) + _LEAST_SPREAD**2)) @ axes.T * _WHITE_SPREAD
    matrix = np.eye(1 + len(scaling))
    matrix[1:] = np.column_stack([-scaling @ inputs.mean(axis=0), scaling])
    return matrix

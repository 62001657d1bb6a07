"""The network driver, as its file's description reads."""

import numpy as np


def weight_count(inputs, hidden, direct_links):
    sizes = [inputs, *hidden, 2]
    layered = sum((sizes[at] + 1) * sizes[at + 1] for at in range(len(sizes) - 1))
    return layered + (2 * inputs if direct_links and hidden else 0)


def decide(inputs, weights, hidden, direct_links=False, taper=0.0, speed_input=0.0):
    """Steering and pedal for one car."""
    unread = iter(np.asarray(weights, float))

    def layer(units, sources):
        return [
            np.tanh(next(unread) + sum(next(unread) * source for source in sources))
            for _ in range(units)
        ]

    signals = inputs = [float(value) for value in inputs]
    for units in hidden:
        signals = layer(units, signals)
    steering, pedal = layer(2, signals + inputs if direct_links and hidden else signals)
    assert next(unread, None) is None
    return steering / (1 + taper * speed_input**2), pedal

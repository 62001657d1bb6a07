"""The reflexes of `ace`, as a plain network whose hidden units are written out one by one."""

import numpy as np


def react(inputs, weights, odd):
    """Turn, slide and push for one car. The first `odd` inputs change sign in a mirror."""
    inputs, weights = np.asarray(inputs, float), np.asarray(weights, float)
    turn, slide, push, pairs = np.split(weights, [odd, 2 * odd, odd + len(inputs)])
    outputs = np.array([turn @ inputs[:odd], slide @ inputs[:odd], push @ inputs[odd:]])
    for pair in pairs.reshape(-1, len(inputs) + 3):
        for way in (1, -1):
            seen = np.r_[way * inputs[:odd], inputs[odd:]]
            outputs += max(pair[:-3] @ seen, 0) * pair[-3:] * [way, way, 1]
    return outputs

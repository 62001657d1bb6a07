"""A level for each seed: a ring of random corners, rounded off."""

import numpy as np


def circuit(seed, size, width):
    """A middle line about the origin, within `size` of it each way. It runs from +x towards +y."""
    random = np.random.default_rng(seed)
    while True:
        count = random.integers(10, 15)
        angles = (np.arange(count) + random.uniform(-0.3, 0.3, count)) * 2 * np.pi / count
        reach = random.uniform(0.35, 1, count)
        points = reach * (size[0] * np.cos(angles) + 1j * size[1] * np.sin(angles))
        for _ in range(5):  # Chaikin's corner cutting.
            step = np.roll(points, -1) - points
            points = np.column_stack([points + step / 4, points + 3 * step / 4]).ravel()
        step = np.roll(points, -1) - points
        curvature = np.abs(np.angle(step / np.roll(step, 1)) / step)
        along = np.cumsum(np.abs(step))
        apart = np.abs(along - along[:, None])
        distant = np.minimum(apart, along[-1] - apart) > 3 * width
        gap = np.abs(points - points[:, None])[distant].min()
        if curvature.max() < 1 / (0.65 * width) and gap > 1.4 * width:
            bends = sum(np.roll(curvature, shift) for shift in range(-20, 21))
            points = np.roll(points, -bends.argmin())  # The start is on the straightest part.
            return np.column_stack([points.real, points.imag])

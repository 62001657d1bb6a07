"""Whether a game turns the controls that it is given into keys, which are full or off."""

from dataclasses import replace

import numpy as np

from lapcraft.learn.fitting.drive import LoggedDrive, Piece
from lapcraft.model.tracks.track import Floats

_SPAN_S = 0.08
_COARSE, _FINE = np.arange(0, 0.96, 0.05), np.arange(-0.04, 0.045, 0.01)


def as_keys(drive: LoggedDrive) -> tuple[LoggedDrive, float] | None:
    """The drive with each control full or off, and the steering's threshold, if that explains
    the steering's effect better. It takes a fit of each to be sure."""
    whole = Piece(*map(np.concatenate, zip(*drive.pieces, strict=True)))
    span, speeds = max(round(_SPAN_S / drive.step_s), 2), whole.velocities.real
    piece = np.repeat(np.arange(len(drive.pieces)), [len(each.places) for each in drive.pieces])
    at = np.flatnonzero(piece[span:] == piece[:-span])

    def unexplained(control: Floats, effect: Floats) -> float:
        """By a straight line in the control's mean over the span, for each of its two signs."""
        sums = np.cumsum([np.append(0, np.maximum(sign * control, 0)) for sign in (1, -1)], axis=1)
        means = sums[:, at + span] - sums[:, at]
        causes = np.vstack([means, means * speeds[at], effect[at], speeds[at], np.ones(len(at))])
        weights = np.linalg.lstsq(causes @ causes.T, causes @ effect[at + span])[0]
        return float(np.abs(effect[at + span] - weights @ causes).mean())

    def threshold(control: Floats, effect: Floats) -> float:
        def cost(limit: float) -> float:
            return unexplained(_keyed(control, limit), effect)

        return round(float(min((min(_COARSE, key=cost) + _FINE).clip(0), key=cost)), 2)

    steering, pedal = whole.controls.T
    limit = threshold(steering, whole.yaw_rates)
    if unexplained(_keyed(steering, limit), whole.yaw_rates) >= unexplained(
        steering, whole.yaw_rates
    ):
        return None
    limits = np.array([limit, threshold(pedal, speeds)])
    pieces = [each._replace(controls=_keyed(each.controls, limits)) for each in drive.pieces]
    return replace(drive, pieces=pieces, on_off=True), limit


def _keyed(controls: Floats, limits: Floats | float) -> Floats:
    return np.asarray(np.sign(controls) * (np.abs(controls) > limits))

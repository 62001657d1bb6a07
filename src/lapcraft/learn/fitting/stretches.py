"""A drive cut into stretches of a second, some to fit to and some held out."""

from typing import NamedTuple

import numpy as np

from lapcraft.learn.fitting.drive import LoggedDrive
from lapcraft.learn.fitting.replay import Complexes
from lapcraft.model.tracks.track import Floats

STRETCH_S = 1.0
LEAD_S = 0.4
EARLIEST_S, LATEST_S = -0.15, 0.4
"""The bounds of the time from a logged control to its effect. Below 0, it was logged late."""
_APART_S = 0.4
_PART_S, _HELD_OUT_EVERY = 4.0, 4
_MOST = 320
_STILL = 0.02


class Stretches(NamedTuple):
    """Each in the frame of its own start."""

    places: Complexes
    """(stretches, steps): after each step."""
    headings: Floats
    velocities: Complexes
    """(stretches, steps): before each step."""
    yaw_rates: Floats
    controls: Floats
    """(stretches, any, 2), which reach further both ways. The first step's are at `first`."""
    starts: Complexes
    """(stretches, 2): where each lies on the map, and the way that it faces."""
    first: int
    step_s: float

    def only(self, kept: np.ndarray) -> "Stretches":
        arrays = {name: getattr(self, name)[kept] for name in self._fields[:6]}
        return self._replace(**arrays)

    @property
    def own_controls(self) -> Floats:
        return self.controls[:, self.first : self.first + self.places.shape[1]]

    @property
    def accelerations(self) -> Complexes:
        """The acceleration, forwards + i leftwards, over each fifth of a second."""
        span = max(1, round(0.2 / self.step_s))
        turned = self.velocities * np.exp(1j * self.headings)
        change = (turned[:, span:] - turned[:, :-span]) / (span * self.step_s)
        middle = (self.headings[:, span:] + self.headings[:, :-span]) / 2
        return np.asarray(change * np.exp(-1j * middle))


def cut(drive: LoggedDrive) -> tuple[Stretches, Stretches]:
    """Those to fit to, and those held out: every fourth part of the drive. They share no step."""
    step_s = drive.step_s
    steps, apart, part = (round(each / step_s) for each in (STRETCH_S, _APART_S, _PART_S))
    before = round((LEAD_S + LATEST_S) / step_s) + 3
    after = round(-EARLIEST_S / step_s) + 3
    places, headings, velocities, yaw_rates, controls = map(
        np.concatenate, zip(*drive.pieces, strict=True)
    )
    lengths = [len(piece.places) for piece in drive.pieces]
    piece = np.repeat(np.arange(len(lengths)), lengths)
    held = np.arange(len(places)) // part % _HELD_OUT_EVERY == _HELD_OUT_EVERY - 2
    at = np.arange(0, len(places) - steps, apart)
    at = at[(piece[at] == piece[at + steps]) & (held[at] == held[at + steps])]
    # A car that is parked, or stuck against a wall, shows nothing.
    moved = np.abs(places[at + steps] - places[at])
    at = at[moved > _STILL * np.quantile(np.abs(velocities), 0.9) * STRETCH_S]

    def taken(at: np.ndarray) -> Stretches:
        at = at[np.linspace(0, len(at) - 1, min(len(at), _MOST)).astype(int)]
        rows, facing = at[:, None] + np.arange(steps), np.exp(1j * headings[at])
        ends = np.cumsum(lengths)[piece[at], None]
        begins = ends - np.array(lengths)[piece[at], None]
        return Stretches(
            places=(places[rows + 1] - places[at, None]) / facing[:, None],
            headings=headings[rows + 1] - headings[at, None],
            velocities=velocities[rows],
            yaw_rates=yaw_rates[rows],
            controls=controls[
                np.clip(at[:, None] + np.arange(-before, steps + after), begins, ends - 1)
            ],
            starts=np.column_stack([places[at], facing]),
            first=before,
            step_s=step_s,
        )

    return taken(at[~held[at]]), taken(at[held[at]])

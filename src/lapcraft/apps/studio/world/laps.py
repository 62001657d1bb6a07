"""A car's lap times, in bounded memory."""

from collections import deque

_KEPT = 10


class LapTimes:
    def __init__(self) -> None:
        self.count = 0
        self.best_s: float | None = None
        self.recent_s: deque[float] = deque(maxlen=_KEPT)
        """The latest is last."""

    def add(self, lap_s: float) -> None:
        self.count += 1
        self.best_s = min(lap_s, self.best_s or lap_s)
        self.recent_s.append(lap_s)

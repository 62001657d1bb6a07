"""Keeping a race to real time, for a controller that answers in it."""

import logging
import time

_NOTABLE_SLIP = 0.1

_log = logging.getLogger("lapcraft")


class RealTimeClock:
    """Time that this process loses is not made up, since a service would have none to answer in."""

    def __init__(self) -> None:
        _log.info("Racing in real time. Ctrl-C stops.")
        self._began = self._due = time.perf_counter()
        self._slipped_s = 0.0

    def wait(self, step_s: float) -> None:
        """Until a step of this length is over."""
        self._due += step_s
        time.sleep(max(0.0, self._due - time.perf_counter()))
        if (late_s := time.perf_counter() - self._due) > step_s / 2:
            self._due += late_s
            self._slipped_s += late_s

    @property
    def slip(self) -> float:
        """The share of real time that was lost."""
        return self._slipped_s / (self._due - self._began) if self._slipped_s else 0.0

    def warn_if_slow(self) -> None:
        if self.slip > _NOTABLE_SLIP:
            said = "This machine ran the race at %.0f%% of real time, which flatters a service."
            _log.warning(said, 100 * (1 - self.slip))

"""Asking without waiting: a thread keeps one request in flight, and leaves its answer here."""

import threading
import time
from collections import deque
from collections.abc import Mapping
from queue import SimpleQueue
from typing import NamedTuple

import numpy as np

from lapcraft.sim.remote.client import Client
from lapcraft.sim.remote.latency import PATIENCE_S, Latency, check_patience
from lapcraft.sim.remote.no_answer import NoAnswer

_TIMEOUT_PATIENCES = 2
"""A request outlives its use, so that a slow service can be told from a silent one."""
_TIMES_KEPT = 20_000
"""Percentiles are of the latest answers, since a race in the studio has no end."""


class _Question(NamedTuple):
    moment: Mapping[str, float]
    car_id: str | None
    asked: float


class _Reply(NamedTuple):
    asked: float
    taken_s: float
    content: tuple[float, float] | Exception


class Mailbox:
    """No method blocks. It takes the client over, and closes it."""

    def __init__(self, client: Client, patience_s: float = PATIENCE_S) -> None:
        """An answer to a moment that is more than `patience_s` ago is stale."""
        self.client, self.patience_s = client, check_patience(patience_s)
        self.busy = False
        """From `post` until `collect` has seen what came of it."""
        self.faults = 0
        """Requests in a row that failed, or whose answers were stale."""
        self.fault = ""
        """What was wrong with the last of them."""
        self.answers = self._stale = self._failures = 0
        self._taken_s: deque[float] = deque(maxlen=_TIMES_KEPT)
        self._car_id, self._unwanted = client.new_car(), False
        self._questions: SimpleQueue[_Question | None] = SimpleQueue()
        self._replies: SimpleQueue[_Reply] = SimpleQueue()
        # A daemon, so that a request that hangs cannot keep the program from ending.
        threading.Thread(target=self._carry, name="lapcraft-mailbox", daemon=True).start()

    def post(self, moment: Mapping[str, float]) -> None:
        """Ask about this moment, unless a request is in flight."""
        if not self.busy:
            self.busy = True
            self._questions.put(_Question(moment, self._car_id, time.perf_counter()))

    def collect(self) -> tuple[float, float] | None:
        """Steering and pedal, if a fresh answer has come."""
        if self._replies.empty():
            return None
        asked, taken_s, content = self._replies.get()
        unwanted, self._unwanted, self.busy = self._unwanted, False, False
        if isinstance(content, Exception) and not isinstance(content, NoAnswer):
            raise content
        if unwanted:
            return None
        if isinstance(content, NoAnswer):
            self._failures += 1
            self.faults, self.fault = self.faults + 1, str(content)
            return None
        self._taken_s.append(taken_s)
        if (age_s := time.perf_counter() - asked) > self.patience_s:
            self._stale += 1
            self.faults += 1
            self.fault = f"its answer took {age_s:.2f} s, and was stale. Raise --patience-s."
            return None
        self.answers += 1
        self.faults, self.fault = 0, ""
        return content

    def restart(self) -> None:
        """For a car that begins a new run. An answer that is on its way will be dropped."""
        self._car_id, self._unwanted = self.client.new_car(), self.busy
        self.faults, self.fault = 0, ""

    def latency(self) -> Latency:
        p50_s, p99_s = (
            np.percentile(self._taken_s, [50, 99]).tolist() if self._taken_s else [None] * 2
        )
        return Latency(self.answers, self._stale, self._failures, p50_s, p99_s)

    def close(self) -> None:
        self._questions.put(None)

    def _carry(self) -> None:
        timeout_s = _TIMEOUT_PATIENCES * self.patience_s
        while question := self._questions.get():
            content: tuple[float, float] | Exception
            try:
                content = self.client.ask(question.moment, question.car_id, timeout_s)
            except Exception as error:
                content = error
            self._replies.put(_Reply(question.asked, time.perf_counter() - question.asked, content))
        self.client.close()

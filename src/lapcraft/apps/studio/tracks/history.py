"""Undo and redo."""

from collections import deque
from typing import Generic, TypeVar

MAX_UNDOS = 200

T = TypeVar("T")


class UndoHistory(Generic[T]):
    def __init__(self, first: T) -> None:
        self.now = first
        self.past: deque[T] = deque(maxlen=MAX_UNDOS)
        self.future: list[T] = []
        self._gesture: str | None = None

    def push(self, state: T, gesture: str | None = None) -> None:
        """Changes in a row that name the same gesture, such as one drag, are undone as one."""
        if gesture is None or gesture != self._gesture:
            self.past.append(self.now)
        self.now, self.future, self._gesture = state, [], gesture

    def undo(self) -> None:
        if self.past:
            self.future.append(self.now)
            self.now, self._gesture = self.past.pop(), None

    def redo(self) -> None:
        if self.future:
            self.past.append(self.now)
            self.now, self._gesture = self.future.pop(), None

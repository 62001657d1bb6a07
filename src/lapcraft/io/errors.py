"""The error that users' input can cause, and the wording that such errors share."""

import difflib
import operator
import reprlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

_LONGEST_LINE = 1500


class InputError(ValueError):
    """A file, flag or argument cannot be used. The message names the place and the remedy."""

    def __init__(self, message: str, *, code: str = "bad_input") -> None:
        super().__init__("\n".join(map(_shortened, message.split("\n"))))
        self.code = code


def _shortened(line: str) -> str:
    """A very long line quotes something huge, between its place and its remedy."""
    return f"{line[:600]} … {line[-400:]}" if len(line) > _LONGEST_LINE else line


@contextmanager
def naming(label: str | None) -> Iterator[None]:
    """Meanwhile, an InputError begins with the file or the driver that it is about, if any."""
    try:
        yield
    except InputError as error:
        if label is None or str(error).startswith((f"{label}:", f"{label},")):
            raise
        raise InputError(f"{label}: {error}", code=error.code) from error


def whole_number(name: str, value: Any, low: int, high: int | None = None) -> int:
    """An argument as an int, or an InputError if it is not one from `low` to `high`."""
    number = operator.index(value) if hasattr(value, "__index__") else None
    if number is None or number < low or (high is not None and number > high):
        span = f"{low:,} or more" if high is None else f"from {low:,} to {high:,}"
        raise InputError(f"{name}: got {reprlib.repr(value)}; expected a whole number, {span}.")
    return number


def suggest(wrong: str, valid: Iterable[str]) -> str:
    """A sentence that names the valid word nearest to `wrong`, or all of them if none is near."""
    by_folded = {word.casefold(): word for word in valid}
    folded = wrong.casefold()
    nearest = difflib.get_close_matches(folded, by_folded, n=1, cutoff=0.6) or [
        word for word in by_folded if folded and folded in word
    ]
    if nearest:
        return f'Did you mean "{by_folded[nearest[0]]}"?'
    return f"Choose from: {', '.join(by_folded.values())}."

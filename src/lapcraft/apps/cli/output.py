"""How commands print. Results go to standard output, and all else to standard error."""

import json
import os
import sys
from collections.abc import Iterable, Sequence
from typing import Annotated, Any

import typer

JsonFlag = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]


class Interrupted(Exception):
    """Ctrl-C stopped a command. The message says what was kept."""


def emit(payload: dict[str, Any], text: str, as_json: bool) -> None:
    """Print a command's result, for a program or for a person."""
    print(json.dumps(payload, allow_nan=False, default=os.fspath) if as_json else printable(text))


def note(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """Text without the control characters by which a name in a file could steer a terminal."""
    return "".join(each if each.isprintable() or each == "\n" else " " for each in text)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Left-aligned columns of plain text."""
    lines = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(len(cell) for cell in column) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)

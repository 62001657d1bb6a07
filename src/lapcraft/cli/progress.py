"""Showing how training is going: a live bar on a terminal, and a line now and then elsewhere."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from lapcraft.cli.output import note

Row = Mapping[str, float | None]
_LINE_EVERY_S = 2.0


def _describe(row: Row) -> str:
    lap = f"best lap {row['best_lap_s']:.2f} s" if row["best_lap_s"] else "no lap yet"
    return f"generation {row['generation']:.0f}, {lap}"


@contextmanager
def training_progress() -> Iterator[Callable[[Row, float], None]]:
    """Gives the function to call with each row of history and the share that is done."""
    if not sys.stderr.isatty():
        next_line = 0.0

        def print_line(row: Row, share: float) -> None:
            nonlocal next_line
            if time.monotonic() >= next_line:
                next_line = time.monotonic() + _LINE_EVERY_S
                note(f"{share:4.0%}  {_describe(row)}")

        yield print_line
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    columns = BarColumn(), TaskProgressColumn(), TextColumn("{task.description}")
    with Progress(*columns, console=Console(stderr=True), refresh_per_second=5) as bar:
        task = bar.add_task("starting", total=1.0)
        yield lambda row, share: bar.update(task, completed=share, description=_describe(row))

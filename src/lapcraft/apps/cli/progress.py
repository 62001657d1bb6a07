"""Showing how long work is going: a live bar on a terminal, and a line now and then elsewhere."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from lapcraft.apps.cli.output import note

Row = Mapping[str, float | None]


def _describe(row: Row) -> str:
    lap = f"best lap {row['best_lap_s']:.2f} s" if row["best_lap_s"] else "no lap yet"
    return f"generation {row['generation']:.0f}, {lap}"


@contextmanager
def training_progress() -> Iterator[Callable[[Row, float], None]]:
    """Gives the function to call with each row of history and the share that is done."""
    with progress_bar() as show:
        yield lambda row, share: show(share, _describe(row))


@contextmanager
def progress_bar(line_every_s: float = 2.0) -> Iterator[Callable[[float, str], None]]:
    """Gives the function to call with the share that is done, and a few words to show."""
    if not sys.stderr.isatty():
        next_line = 0.0

        def print_line(share: float, words: str) -> None:
            nonlocal next_line
            if time.monotonic() >= next_line:
                next_line = time.monotonic() + line_every_s
                note(f"{share:4.0%}  {words}")

        yield print_line
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    columns = BarColumn(), TaskProgressColumn(), TextColumn("{task.description}")
    with Progress(*columns, console=Console(stderr=True), refresh_per_second=5) as bar:
        task = bar.add_task("starting", total=1.0)
        yield lambda share, words: bar.update(task, completed=share, description=words)

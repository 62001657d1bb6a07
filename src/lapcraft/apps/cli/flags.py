"""Flags that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

RUNS = Path("runs")
"""Where `train` and `imitate` make a folder when there is no --out."""

SetFlag = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change one setting, such as car.mass_kg=900."),
]
ClusterFlag = Annotated[
    str | None,
    Option("--cluster", metavar="ADDRESS", help="Work on a Dask scheduler's workers, or 'local'."),
]

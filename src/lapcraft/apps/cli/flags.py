"""Flags that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

RUNS = Path("runs")
"""Where `train` and `imitate` make a folder when there is no --out."""

SetFlag = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change one setting, such as car.mass_kg=900."),
]
DriverArgument = Annotated[
    str, Argument(metavar="DRIVER", help="A driver file, a run folder or a built-in driver.")
]
BuiltInCarFlag = Annotated[
    str | None,
    Option("--car", metavar="CAR", help="A preset or a car file, for a built-in driver."),
]
ClusterFlag = Annotated[
    str | None,
    Option(
        "--cluster", metavar="ADDRESS", help="A Dask scheduler to work on, or local to start one."
    ),
]

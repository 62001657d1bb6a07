"""The flag that `train`, `evaluate` and `reproduce` share."""

from typing import Annotated

from typer import Option

ClusterFlag = Annotated[
    str | None,
    Option("--cluster", metavar="ADDRESS", help="Work on a Dask scheduler's workers, or 'local'."),
]

"""The optimisers. Each has a file, and its settings have a `build` that makes it."""

from typing import Annotated, get_args

from lapcraft.io.schema import one_of
from lapcraft.learn.optimisers.cma import CmaSettings
from lapcraft.learn.optimisers.genetic import GeneticSettings
from lapcraft.learn.optimisers.plus import PlusSettings
from lapcraft.learn.optimisers.rehearsal import RehearsalSettings

OptimiserSettings = CmaSettings | GeneticSettings | PlusSettings | RehearsalSettings
OptimiserTable = Annotated[OptimiserSettings, one_of("kind", *get_args(OptimiserSettings))]

"""The primitives on lanes, typed for code that is only translated, where a lane is a number."""

from collections.abc import Callable
from typing import Any

from lapcraft.compiler import lanes

load: Callable[..., Any] = lanes.load
store: Callable[..., None] = lanes.store
gather: Callable[..., Any] = lanes.gather
clamp: Callable[..., Any] = lanes.clamp

DUE: Any = True
"""The mask of the cars that are deciding, of which there is one."""

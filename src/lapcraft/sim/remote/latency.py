"""How long an answer may take, and how long a service's did."""

from dataclasses import dataclass
from numbers import Real

from lapcraft.io.errors import InputError

PATIENCE_S, LEAST_PATIENCE_S, MOST_PATIENCE_S = 1.0, 0.01, 20.0


@dataclass(frozen=True)
class Latency:
    answers: int
    """That were used."""
    stale: int
    """That came too late, and were dropped."""
    failures: int
    """Requests that got no answer, or none that could be read."""
    p50_s: float | None
    """From asking to the answer, stale or not; None if there was none."""
    p99_s: float | None


def check_patience(patience_s: float) -> float:
    if not isinstance(patience_s, Real) or not LEAST_PATIENCE_S <= patience_s <= MOST_PATIENCE_S:
        span = f"{LEAST_PATIENCE_S:g} to {MOST_PATIENCE_S:g}"
        raise InputError(f"patience_s: got {patience_s!r}; expected {span} seconds.")
    return float(patience_s)

"""Where `ace`'s parts keep what they share."""

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import Lanes, load
from lapcraft.model.drivers.kind import DecisionInputs
from lapcraft.model.drivers.plan_table import ALONG

OFFSETS_ROW, SPEEDS_ROW, DIALS_ROW, TACTICS_ROW, FIRST_INPUT, THREE_WAY = range(6)
"""The entries of its shape."""

LAST_TURN, LAST_PUSH, OVERSTEP = range(ALONG + 1, ALONG + 4)
"""The reflexes' rows of memory. `OVERSTEP` sums how far the body has been beyond the plan's room,
in car widths × seconds. A rehearsal learns from that, with the walls taken away."""
LANE, LANE_RATE, SWERVE_MPS2 = range(OVERSTEP + 1, OVERSTEP + 4)
MORE_SPEED, LIMITED, MOST_MPS, GIVING_WAY = range(SWERVE_MPS2 + 1, SWERVE_MPS2 + 5)
"""What the tactics ask for; all zero is a clear road. `LANE_RATE` is for each second, and
`MORE_SPEED` is a share. `MOST_MPS` holds if `LIMITED` is 1, and below 0 it backs the car up.
`GIVING_WAY` is 1 while a car that is being recovered should keep still."""
WANTED_LANE, ACROSS_MPS, ABLE_MPS = range(GIVING_WAY + 1, GIVING_WAY + 4)
"""The lane that the tactics want, how fast the car is moving left to it, and how fast it could."""
WEAVING_MPS, RACED_S, STOPPED_S, SQUEEZING = range(ABLE_MPS + 1, ABLE_MPS + 5)
"""The mean drift of the car ahead, the time since the start, the time held at rest, and 1 while it
creeps round what held it."""
TO_APEX, CORNERS, MISTAKE, DEFENCE = range(SQUEEZING + 1, SQUEEZING + 5)
"""Of the corner ahead. The last two are 0 until it errs or defends there."""
NAMED_KNOWN, NAMED_AHEAD_M, STATION_S, EASED, MEMORY_ROWS = range(DEFENCE + 1, DEFENCE + 6)
"""For catching up."""

LIMIT_BEATS = 0.25
"""A car's speed lags a falling `MOST_MPS` by about this long, which its headway allows for."""


@inlined
def dial(given: DecisionInputs, which: int) -> Lanes:
    return load(given.parameters, given.shape[DIALS_ROW] + which)


@inlined
def tactic(given: DecisionInputs, which: int) -> Lanes:
    return load(given.parameters, given.shape[TACTICS_ROW] + which)

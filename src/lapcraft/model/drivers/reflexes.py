"""Reflexes: the small network with which `ace` follows its plan. It is its own mirror image.

An *odd* input changes sign in a mirror, and an *even* one does not. Hidden units come in pairs,
relu(even + odd) and relu(even − odd). Steering is made of their differences and of direct links
from the odd inputs, and acceleration of their sums and of links from the even ones.
"""

import json
from functools import cache
from pathlib import Path

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import Array, Lanes, every, fma, load, maximum

OFFSET, DRIFT, SLIDE, YAW, LAST_TURN, WALL, WALL_AHEAD, BEND = range(8)
"""The odd inputs. `BEND` is the first of several, ever further ahead."""
BEND_BEATS = (0.15, 0.35, 0.7)
ODD = BEND + 1 + len(BEND_BEATS)
BIAS, SPEED, GRIP_USED, LAST_PUSH, LAG, NEEDED = range(ODD, ODD + 6)
"""The even inputs. `NEEDED` is the first of several accelerations that would meet the plan."""
NEEDED_BEATS = (0.15, 0.4, 1.0)
INPUTS = NEEDED + len(NEEDED_BEATS)

PAIRS = 8
TURN_LINKS, SLIDE_LINKS, PUSH_LINKS, FIRST_PAIR = 0, ODD, 2 * ODD, ODD + INPUTS
"""Where each output's direct links begin among the weights. Each pair then has a weight for every
input, and one for each of the three outputs."""
PAIR_SIZE = INPUTS + 3
WEIGHTS = FIRST_PAIR + PAIRS * PAIR_SIZE

TRAINED_FILE = Path(__file__).with_name("reflexes.json")


@inlined
def react(parameters: Array, row: int, signals: Array, first: int) -> tuple[Lanes, Lanes, Lanes]:
    """The turn and the push that are wanted, in units of grip, and steering to set the tyres' slip.

    The weights begin at `row` of the parameters, and the inputs at `first` of the signals.
    """
    turn, slide, push = every(0.0), every(0.0), every(0.0)
    for at in range(ODD):
        signal = load(signals, first + at)
        turn = fma(load(parameters, row + TURN_LINKS + at), signal, turn)
        slide = fma(load(parameters, row + SLIDE_LINKS + at), signal, slide)
    for at in range(ODD, INPUTS):
        push = fma(load(parameters, row + PUSH_LINKS + at - ODD), load(signals, first + at), push)
    for pair in range(PAIRS):
        own, odd, even = row + FIRST_PAIR + pair * PAIR_SIZE, every(0.0), every(0.0)
        for at in range(ODD):
            odd = fma(load(parameters, own + at), load(signals, first + at), odd)
        for at in range(ODD, INPUTS):
            even = fma(load(parameters, own + at), load(signals, first + at), even)
        one, other = maximum(even + odd, 0.0), maximum(even - odd, 0.0)
        turn = fma(load(parameters, own + INPUTS), one - other, turn)
        slide = fma(load(parameters, own + INPUTS + 1), one - other, slide)
        push = fma(load(parameters, own + INPUTS + 2), one + other, push)
    return turn, slide, push


@cache
def trained_weights(model: str) -> tuple[float, ...]:
    """The built-in reflexes for a dynamics model."""
    return tuple(json.loads(TRAINED_FILE.read_bytes())[model])

"""One decision as a function of tensors. What it must remember goes in and comes out again."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from lapcraft.compiler.translate.program import Function
from lapcraft.exports.onnx.terms import Scalar, Term, Terms, in_order, is_bool, same
from lapcraft.exports.onnx.unroll import Replacement, Slot, Unroller, initial

READINGS, MEMORY, CONTROLS, NEXT_MEMORY = "readings", "memory", "controls", "next_memory"


class Step(NamedTuple):
    inputs: dict[str, int]
    """The number of columns of each."""
    outputs: dict[str, list[Scalar]]

    @property
    def memory(self) -> int:
        return self.inputs.get(MEMORY, 0)


def one_step(
    terms: Terms,
    decide: Function,
    arguments: list[Any],
    readings: int,
    replacements: Mapping[str, Replacement],
) -> Step:
    """The memory is only what a decision changes and a later one's controls depend on.

    It holds differences from the first values, so a car starts with zeros.
    """
    unroller = Unroller(terms, replacements)
    changing: dict[Slot, Term] = {}
    while True:
        before = {slot: _recalled(terms, slot, term) for slot, term in changing.items()}
        controls, after = unroller.run(decide, arguments, before)
        found = [s for s in after if s not in changing and not same(after[s], initial(s))]
        if not found:
            break
        changing |= {slot: Term("input") for slot in found}

    slots = {term: slot for slot, term in changing.items()}
    needed = in_order(controls, lambda t: [after[slots[t]]] if t in slots else t.operands)
    remembered = [term for term in needed if term in slots]
    if not remembered:
        return Step({READINGS: readings}, {CONTROLS: controls})
    for column, term in enumerate(remembered):
        term.detail = MEMORY, column
    kept = [_kept(terms, slots[term], after[slots[term]]) for term in remembered]
    return Step({READINGS: readings, MEMORY: len(kept)}, {CONTROLS: controls, NEXT_MEMORY: kept})


def _recalled(terms: Terms, slot: Slot, column: Term) -> Scalar:
    first = initial(slot)
    value = terms.of("+", column, np.float32(first)) if first else column
    return terms.of(">", value, 0.5) if is_bool(first) else value


def _kept(terms: Terms, slot: Slot, value: Scalar) -> Scalar:
    first = initial(slot)
    value = terms.of("?", value, 1, 0) if is_bool(first) else value
    return terms.of("-", value, np.float32(first)) if first else value

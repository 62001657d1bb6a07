"""Moving numbers between lanes. As in `lanes`, each signature is followed by its instructions."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from lapcraft.compiler.lanes import Array, Lanes, pointer_to_row
from lapcraft.compiler.vector_type import (
    FLOATS,
    INTS,
    LANES,
    LLVM_TYPES,
    call_llvm,
    define,
    shuffle,
    spread,
)

_HALF = LANES // 2


def _features(context: Any) -> list[str]:
    return str(context.codegen().magic_tuple()[2]).split(",")


def _halves(builder: Any, whole: Any) -> list[Any]:
    return [shuffle(builder, whole, whole, range(at, at + _HALF)) for at in (0, _HALF)]


def counting() -> Lanes:
    """The integers 0 to 15."""
    raise NotImplementedError


define(counting, lambda: INTS, lambda *_: ir.Constant(LLVM_TYPES[INTS], list(range(LANES))))


def previous(x: Lanes) -> Lanes:
    """In each lane, what the lane before holds. The first gets the last."""
    raise NotImplementedError


define(
    previous,
    lambda x: x,
    lambda context, builder, called, values: shuffle(
        builder, values[0], values[0], [(lane - 1) % LANES for lane in range(LANES)]
    ),
)


def pick(x: Lanes, lanes: Lanes) -> Lanes:
    """In each lane, the float that `x` has in the lane named by the lowest four bits of `lanes`."""
    raise NotImplementedError


def _pick(context: Any, builder: Any, called: Any, values: Any) -> Any:
    """LLVM has no such shuffle of its own, and would make slow code of the last way."""
    (x, lanes), features = values, _features(context)
    if "+avx512f" in features:
        return call_llvm(builder, "x86.avx512.permvar.sf.512", x.type, values)
    if "+avx2" in features:
        return _pick_by_halves(builder, x, lanes)
    lanes, picked = builder.and_(lanes, lanes.type([LANES - 1] * LANES)), x
    for lane in map(ir.IntType(32), range(LANES)):
        number = builder.extract_element(x, builder.extract_element(lanes, lane))
        picked = builder.insert_element(picked, number, lane)
    return picked


def _pick_by_halves(builder: Any, x: Any, lanes: Any) -> Any:
    halves, picked = _halves(builder, x), []
    for own in _halves(builder, lanes):
        low, high = (call_llvm(builder, "x86.avx2.permps", h.type, [h, own]) for h in halves)
        flags = builder.shl(own, own.type([28] * _HALF))
        picked.append(builder.select(builder.icmp_signed("<", flags, own.type(None)), high, low))
    return shuffle(builder, picked[0], picked[1], range(LANES))


define(pick, lambda *given: FLOATS if given == (FLOATS, INTS) else None, _pick)


def greater_bits(row: Array, x: Lanes) -> Lanes:
    """In each lane, a bit for each of the sixteen integers in `row` that is greater than its own.

    No difference may overflow. The bits above those sixteen mean nothing.
    """
    raise NotImplementedError


def _greater_bits(context: Any, builder: Any, called: Any, values: Any) -> Any:
    """The sign of each difference is shifted in, which is one instruction on some CPUs."""
    row, x = context.make_array(called.args[0])(context, builder, values[0]).data, values[1]
    loaded = (builder.load(builder.gep(row, [cgutils.intp_t(lane)])) for lane in range(LANES))
    others = [spread(context, builder, other, types.int32, INTS) for other in loaded]
    if "+avx2" in _features(context) and "+avx512vbmi2" not in _features(context):
        return _greater_bits_by_halves(builder, others, x)
    found, one = x.type(None), x.type([1] * LANES)
    for other in reversed(others):
        found = call_llvm(builder, f"fshl.v{LANES}i32", x.type, [found, builder.sub(x, other), one])
    return found


def _greater_bits_by_halves(builder: Any, others: list[Any], x: Any) -> Any:
    """The mean of sixteen bits and a mask, rounded up, shifts the mask in from the top."""
    words, found = ir.VectorType(ir.IntType(16), LANES), []
    for half, own in enumerate(_halves(builder, x)):
        mean = words(None)
        for other in others:
            mask = builder.icmp_signed(">", _halves(builder, other)[half], own)
            mask = builder.bitcast(builder.sext(mask, own.type), words)
            mean = call_llvm(builder, "x86.avx2.pavg.w", words, [mean, mask])
        found.append(builder.bitcast(mean, own.type))
    return shuffle(builder, found[0], found[1], range(LANES))


define(
    greater_bits,
    lambda row, x: INTS if (row.dtype, x) == (types.int32, INTS) else None,
    _greater_bits,
)


def transpose(square: Array) -> None:
    """Transpose a (16, 16) array in place."""
    raise NotImplementedError


def _transpose(context: Any, builder: Any, called: Any, values: Any) -> Any:
    pointers = [
        pointer_to_row(context, builder, (*called.args, types.intp), (*values, cgutils.intp_t(row)))
        for row in range(LANES)
    ]
    rows = [builder.load(pointer, align=4) for pointer in pointers]
    # Each pass swaps one bit of the row number with the same bit of the column number.
    for bit in (1, 2, 4, 8):
        low = [LANES + column - bit if column & bit else column for column in range(LANES)]
        high = [LANES + column if column & bit else column + bit for column in range(LANES)]
        rows = [
            shuffle(builder, rows[row & ~bit], rows[row | bit], high if row & bit else low)
            for row in range(LANES)
        ]
    for row, pointer in zip(rows, pointers, strict=True):
        builder.store(row, pointer, align=4)
    return context.get_dummy_value()


define(transpose, lambda square: types.none, _transpose)

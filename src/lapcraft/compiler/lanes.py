"""What compiled code can do with `Lanes`: sixteen float32s, int32s or booleans at once.

Each function here is a signature for the reader and the type checker, followed by the LLVM
instructions that it stands for. None can be called from plain Python.
"""

from typing import Any, Protocol, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils

from lapcraft.compiler.vector_type import (
    FLOATS,
    INTS,
    LLVM_TYPES,
    MASK,
    VectorType,
    call_llvm,
    common_type,
    define,
    define_lanewise,
    shuffle,
    spread,
)
from lapcraft.compiler.vector_type import LANES as LANES

Operand: TypeAlias = "Lanes | float"
Array: TypeAlias = Any
"""A NumPy array inside compiled code. Its shape and type are given where it is made."""
Record: TypeAlias = Any
"""One element of a structured array inside compiled code; its fields are attributes."""


class Lanes(Protocol):
    """Integers wrap round, `>>` fills with zeros, and a scalar operand applies to every lane."""

    def __add__(self, other: Operand) -> "Lanes": ...
    def __radd__(self, other: float) -> "Lanes": ...
    def __sub__(self, other: Operand) -> "Lanes": ...
    def __rsub__(self, other: float) -> "Lanes": ...
    def __mul__(self, other: Operand) -> "Lanes": ...
    def __rmul__(self, other: float) -> "Lanes": ...
    def __truediv__(self, other: Operand) -> "Lanes": ...
    def __rtruediv__(self, other: float) -> "Lanes": ...
    def __and__(self, other: Operand) -> "Lanes": ...
    def __or__(self, other: Operand) -> "Lanes": ...
    def __xor__(self, other: Operand) -> "Lanes": ...
    def __rshift__(self, other: int) -> "Lanes": ...
    def __lt__(self, other: Operand) -> "Lanes": ...
    def __le__(self, other: Operand) -> "Lanes": ...
    def __gt__(self, other: Operand) -> "Lanes": ...
    def __ge__(self, other: Operand) -> "Lanes": ...
    def __eq__(self, other: Operand) -> "Lanes": ...  # type: ignore[override]
    def __neg__(self) -> "Lanes": ...
    def __invert__(self) -> "Lanes": ...
    def __abs__(self) -> "Lanes": ...


_VECTOR_OF = {types.float32: FLOATS, types.int32: INTS}
_BITS = ir.IntType(LANES)


def _vector_of(context: Any, array_type: Any) -> Any:
    return ir.VectorType(context.get_data_type(array_type.dtype), LANES)


def pointer_to_row(context: Any, builder: Any, given: Any, values: Any) -> Any:
    """The address of `array[*indices]` as a vector, for arguments `(array, *indices)`."""
    model = context.data_model_manager[given[0]]
    row = cgutils.intp_t(0)
    for axis, (value, kind) in enumerate(zip(values[1:], given[1:], strict=True)):
        size = builder.extract_value(values[0], [model.get_field_position("shape"), axis])
        row = builder.add(builder.mul(row, size), context.cast(builder, value, kind, types.intp))
    data = model.get(builder, values[0], "data")
    vectors = builder.bitcast(data, _vector_of(context, given[0]).as_pointer())
    return builder.gep(vectors, [row], inbounds=True)


def load(array: Array, *indices: int) -> Lanes:
    """`array[*indices]`, of a contiguous array whose last axis is 16. Nothing is checked."""
    raise NotImplementedError


def _load(context: Any, builder: Any, called: Any, values: Any) -> Any:
    return builder.load(pointer_to_row(context, builder, called.args, values), align=4)


define(
    load,
    lambda array, *indices: _VECTOR_OF[array.dtype] if array.ndim == len(indices) + 1 else None,
    _load,
)


def store(value: Operand, array: Array, *indices: int) -> None:
    """`array[*indices] = value`."""
    raise NotImplementedError


def _store(context: Any, builder: Any, called: Any, values: Any) -> Any:
    vector = spread(context, builder, values[0], called.args[0], _VECTOR_OF[called.args[1].dtype])
    builder.store(vector, pointer_to_row(context, builder, called.args[1:], values[1:]), align=4)
    return context.get_dummy_value()


def _stored_type(value: Any, array: Any, *indices: Any) -> Any:
    fits = common_type(value, _VECTOR_OF[array.dtype]) and array.ndim == len(indices) + 1
    return types.none if fits else None


define(store, _stored_type, _store)


def update(mask: Lanes, value: Operand, array: Array, *indices: int) -> None:
    """Like `store`, for the lanes in `mask` alone."""
    raise NotImplementedError


def _update(context: Any, builder: Any, called: Any, values: Any) -> Any:
    vector = spread(context, builder, values[1], called.args[1], _VECTOR_OF[called.args[2].dtype])
    pointer = pointer_to_row(context, builder, called.args[2:], values[2:])
    builder.store(builder.select(values[0], vector, builder.load(pointer, align=4)), pointer, 4)
    return context.get_dummy_value()


define(update, lambda mask, *rest: _stored_type(*rest) if mask == MASK else None, _update)


def store_at(value: Lanes, array: Array, place: int) -> None:
    """`array[place : place + 16] = value`."""
    raise NotImplementedError


def _store_at(context: Any, builder: Any, called: Any, values: Any) -> Any:
    data = context.make_array(called.args[1])(context, builder, values[1]).data
    first = builder.gep(data, [context.cast(builder, values[2], called.args[2], types.intp)])
    builder.store(values[0], builder.bitcast(first, values[0].type.as_pointer()), align=4)
    return context.get_dummy_value()


define(store_at, lambda value, array, place: _stored_type(value, array), _store_at)


def gather(array: Array, places: Lanes) -> Lanes:
    """`array.flat[places]`, of a contiguous array. Nothing is checked."""
    raise NotImplementedError


def _gather(context: Any, builder: Any, called: Any, values: Any) -> Any:
    data = context.make_array(called.args[0])(context, builder, values[0]).data
    vector = LLVM_TYPES[called.return_type]
    # llvmlite cannot type an address with a vector of indices, so they are put in afterwards.
    addresses = builder.gep(data, [ir.IntType(32)(0)], inbounds=True)
    addresses.indices, addresses.type = [values[1]], ir.VectorType(data.type, LANES)
    everywhere = ir.Constant(LLVM_TYPES[MASK], [1] * LANES)
    name = f"masked.gather.v{LANES}{'f' if called.return_type == FLOATS else 'i'}32.v{LANES}p0"
    alignment = ir.IntType(32)(4)
    return call_llvm(builder, name, vector, [addresses, alignment, everywhere, vector(None)])


define(gather, lambda array, places: _VECTOR_OF[array.dtype] if places == INTS else None, _gather)


def load_own(array: Array, rows: Lanes) -> Lanes:
    """In each lane, that lane's number from a row of its own of a (rows, 16) array."""
    raise NotImplementedError


def _load_own(context: Any, builder: Any, called: Any, values: Any) -> Any:
    places = builder.mul(values[1], ir.Constant(LLVM_TYPES[INTS], [LANES] * LANES))
    places = builder.add(places, ir.Constant(LLVM_TYPES[INTS], list(range(LANES))))
    return _gather(context, builder, called, [values[0], places])


define(load_own, lambda array, rows: _VECTOR_OF[array.dtype] if rows == INTS else None, _load_own)


def every(value: float) -> Lanes:
    """A float, or an integer, in every lane."""
    raise NotImplementedError


define(
    every,
    lambda value: INTS if isinstance(value, types.Integer) else FLOATS,
    lambda context, builder, called, values: spread(
        context, builder, values[0], called.args[0], called.return_type
    ),
)


def where(mask: Lanes, chosen: Operand, otherwise: Operand) -> Lanes:
    """`chosen` in the lanes of `mask`, `otherwise` in the rest. Two scalars give floats."""
    raise NotImplementedError


def _where(context: Any, builder: Any, called: Any, values: Any) -> Any:
    pairs = zip(values[1:], called.args[1:], strict=True)
    return builder.select(
        values[0], *(spread(context, builder, *pair, called.return_type) for pair in pairs)
    )


def _where_type(mask: Any, *choices: Any) -> Any:
    scalars = not any(isinstance(choice, VectorType) for choice in choices)
    return None if mask != MASK else FLOATS if scalars else common_type(*choices)


define(where, _where_type, _where)


def minimum(a: Operand, b: Operand) -> Lanes:
    """The lesser; `b` if either is NaN."""
    raise NotImplementedError


def maximum(a: Operand, b: Operand) -> Lanes:
    """The greater; `b` if either is NaN."""
    raise NotImplementedError


def _extreme(sign: str) -> dict[VectorType, Any]:
    return {
        FLOATS: lambda builder, a, b: builder.select(builder.fcmp_ordered(sign, a, b), a, b),
        INTS: lambda builder, a, b: builder.select(builder.icmp_signed(sign, a, b), a, b),
    }


define_lanewise(minimum, _extreme("<"))
define_lanewise(maximum, _extreme(">"))


def clamp(x: Lanes, low: Operand, high: Operand) -> Lanes:
    """`x` kept between two bounds; `low` if it is NaN."""
    raise NotImplementedError


define_lanewise(
    clamp,
    {
        FLOATS: lambda builder, x, low, high: _extreme("<")[FLOATS](
            builder, _extreme(">")[FLOATS](builder, x, low), high
        )
    },
)


def _on_floats(name: str) -> dict[VectorType, Any]:
    return {FLOATS: lambda builder, *xs: call_llvm(builder, f"{name}.v{LANES}f32", xs[0].type, xs)}


def fma(a: Operand, b: Operand, c: Operand) -> Lanes:
    """`a * b + c`, in one instruction where the CPU has it. Nothing else is ever fused."""
    raise NotImplementedError


def sqrt(x: Lanes) -> Lanes:
    raise NotImplementedError


def rounded(x: Lanes) -> Lanes:
    """The nearest whole number, as a float."""
    raise NotImplementedError


define_lanewise(fma, _on_floats("fmuladd"))
define_lanewise(sqrt, _on_floats("sqrt"))
define_lanewise(rounded, _on_floats("rint"))


def to_int(x: Lanes) -> Lanes:
    """Floats cut towards zero. A lane out of range gets some integer, and harms no other."""
    raise NotImplementedError


def to_float(x: Lanes) -> Lanes:
    raise NotImplementedError


def _to_int(builder: Any, x: Any) -> Any:
    whole = builder.fptosi(x, LLVM_TYPES[INTS])
    frozen = ir.Instruction(builder.block, whole.type, "freeze", [whole])
    builder._insert(frozen)
    return frozen


define_lanewise(to_int, {FLOATS: _to_int}, INTS)
define_lanewise(to_float, {INTS: lambda builder, x: builder.sitofp(x, LLVM_TYPES[FLOATS])}, FLOATS)


def below(a: Operand, b: Operand) -> Lanes:
    """`a < b`, with the integers read as unsigned."""
    raise NotImplementedError


define_lanewise(below, {INTS: lambda builder, a, b: builder.icmp_unsigned("<", a, b)}, MASK)


def as_ints(x: Lanes) -> Lanes:
    """The bits of floats."""
    raise NotImplementedError


def as_floats(x: Lanes) -> Lanes:
    raise NotImplementedError


define_lanewise(as_ints, {FLOATS: lambda builder, x: builder.bitcast(x, LLVM_TYPES[INTS])}, INTS)
define_lanewise(
    as_floats, {INTS: lambda builder, x: builder.bitcast(x, LLVM_TYPES[FLOATS])}, FLOATS
)


def least(x: Lanes) -> float:
    """The least of the sixteen floats."""
    raise NotImplementedError


def _least(context: Any, builder: Any, called: Any, values: Any) -> Any:
    x = values[0]
    for bit in (8, 4, 2, 1):
        partners = shuffle(builder, x, x, [lane ^ bit for lane in range(LANES)])
        x = _extreme("<")[FLOATS](builder, x, partners)
    return builder.extract_element(x, ir.IntType(32)(0))


define(least, lambda x: types.float32 if x == FLOATS else None, _least)


def bits(mask: Lanes) -> int:
    """A mask as an integer, lane 0 lowest.

    To visit its lanes: `while left: lane = lowest(left); left &= left - 1`.
    """
    raise NotImplementedError


define(
    bits,
    lambda mask: types.int64 if mask == MASK else None,
    lambda context, builder, called, values: builder.zext(
        builder.bitcast(values[0], _BITS), ir.IntType(64)
    ),
)


def lowest(set_bits: int) -> int:
    """The place of the lowest bit of an integer that is not zero."""
    raise NotImplementedError


def _lowest(context: Any, builder: Any, called: Any, values: Any) -> Any:
    return builder.cttz(values[0], cgutils.true_bit)


define(lowest, lambda set_bits: types.int64 if set_bits == types.int64 else None, _lowest)


def take_ticket(counter: Array) -> int:
    """`counter[0]`, which goes up by one. No two threads get the same number."""
    raise NotImplementedError


def _take_ticket(context: Any, builder: Any, called: Any, values: Any) -> Any:
    counter = context.make_array(called.args[0])(context, builder, values[0])
    return builder.atomic_rmw("add", counter.data, ir.IntType(64)(1), "monotonic")


define(take_ticket, lambda counter: types.int64, _take_ticket)

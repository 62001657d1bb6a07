"""Teaches Numba an LLVM vector of `LANES` numbers, with Python's operators.

Code on these vectors is SIMD by construction: nothing is left to the auto-vectoriser, a float64
constant cannot halve its width, and a lane's result never depends on its place in a loop. LLVM
splits a vector into whatever registers the CPU has.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin, models, register_model

LANES = 16


class VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(name=f"lanes({element})")


FLOATS = VectorType(types.float32)
INTS = VectorType(types.int32)
MASK = VectorType(types.boolean)
LLVM_TYPES = {
    FLOATS: ir.VectorType(ir.FloatType(), LANES),
    INTS: ir.VectorType(ir.IntType(32), LANES),
    MASK: ir.VectorType(ir.IntType(1), LANES),
}


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: VectorType) -> None:
        super().__init__(manager, vector, LLVM_TYPES[vector])


def common_type(*operands: Any) -> VectorType | None:
    """The one vector type among the operands, if the others are scalars that fit it."""
    vectors = {operand for operand in operands if isinstance(operand, VectorType)}
    if len(vectors) != 1:
        return None
    vector = vectors.pop()
    fits = types.Number if vector == FLOATS else types.Integer if vector == INTS else types.Boolean
    return vector if all(each == vector or isinstance(each, fits) for each in operands) else None


def shuffle(builder: Any, first: Any, second: Any, picks: Sequence[int]) -> Any:
    places = ir.Constant(ir.VectorType(ir.IntType(32), len(picks)), list(picks))
    return builder.shuffle_vector(first, second, places)


def spread(context: Any, builder: Any, value: Any, given: Any, vector: Any) -> Any:
    """`value` as a `vector`: a scalar is rounded to the element type and copied to every lane."""
    if isinstance(given, VectorType):
        return value
    empty = ir.Constant(LLVM_TYPES[vector], ir.Undefined)
    scalar = context.cast(builder, value, given, vector.element)
    return shuffle(
        builder, builder.insert_element(empty, scalar, ir.IntType(32)(0)), empty, [0] * LANES
    )


def call_llvm(builder: Any, name: str, returns: Any, arguments: Sequence[Any]) -> Any:
    function_type = ir.FunctionType(returns, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, function_type, f"llvm.{name}")
    return builder.call(function, arguments)


def define(
    function: Callable[..., Any],
    result_type: Callable[..., Any],
    emit: Callable[..., Any],
    patterns: Sequence[tuple[Any, ...]] = ((types.VarArg(types.Any),),),
) -> None:
    """Make `function` callable in compiled code.

    `result_type(*argument types)` gives its type, or None where it does not apply, and
    `emit(context, builder, signature, arguments)` writes its instructions.
    """

    class Template(AbstractTemplate):  # type: ignore[misc]
        key = staticmethod(function)

        def generic(self, arguments: Any, keywords: Any) -> Any:
            plain = [types.unliteral(argument) for argument in arguments]
            result = result_type(*plain)
            return None if result is None or keywords else signature(result, *plain)

    infer_global(function)(Template)
    for pattern in patterns:
        lower_builtin(function, *pattern)(emit)


def define_lanewise(
    function: Callable[..., Any],
    instructions: dict[VectorType, Callable[..., Any]],
    returns: VectorType | None = None,
    **options: Any,
) -> None:
    """Define a function whose scalar arguments spread to the type of its vector arguments."""

    def result_type(*operands: Any) -> Any:
        vector = common_type(*operands)
        return (returns or vector) if vector in instructions else None

    def emit(context: Any, builder: Any, called: Any, arguments: Any) -> Any:
        vector = common_type(*called.args)
        assert vector is not None
        pairs = zip(arguments, called.args, strict=True)
        return instructions[vector](
            builder, *(spread(context, builder, *pair, vector) for pair in pairs)
        )

    define(function, result_type, emit, **options)


def _define_operators() -> None:
    build = ir.IRBuilder
    binary = [(VectorType, VectorType), (VectorType, types.Number), (types.Number, VectorType)]
    for name, instructions in {
        "add": {FLOATS: build.fadd, INTS: build.add},
        "sub": {FLOATS: build.fsub, INTS: build.sub},
        "mul": {FLOATS: build.fmul, INTS: build.mul},
        "truediv": {FLOATS: build.fdiv},
        "and": {INTS: build.and_, MASK: build.and_},
        "or": {INTS: build.or_, MASK: build.or_},
        "xor": {INTS: build.xor, MASK: build.xor},
        "rshift": {INTS: build.lshr},
    }.items():
        for form in (f"__{name}__", f"__i{name}__"):
            define_lanewise(getattr(operator, form), instructions, patterns=binary)

    def comparison(sign: str) -> dict[VectorType, Callable[..., Any]]:
        return {
            FLOATS: lambda builder, a, b: builder.fcmp_ordered(sign, a, b),
            INTS: lambda builder, a, b: builder.icmp_signed(sign, a, b),
        }

    for name, sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
        define_lanewise(getattr(operator, name), comparison(sign), MASK, patterns=binary)

    unary = [(VectorType,)]
    define_lanewise(operator.neg, {FLOATS: build.fneg}, patterns=unary)
    define_lanewise(operator.invert, {MASK: build.not_}, patterns=unary)
    magnitude: dict[VectorType, Callable[..., Any]] = {
        FLOATS: lambda builder, x: call_llvm(builder, f"fabs.v{LANES}f32", x.type, [x]),
        INTS: lambda builder, x: call_llvm(
            builder, f"abs.v{LANES}i32", x.type, [x, cgutils.false_bit]
        ),
    }
    define_lanewise(abs, magnitude, patterns=unary)


_define_operators()

"""From Numba's typed code to LLVM's, in fewer instructions than Numba writes.

LLVM would remove the others, but each costs time in Python first.
"""

import hashlib
from collections import Counter
from typing import Any

from numba import types
from numba.core import analysis, cgutils, funcdesc, ir, lowering
from numba.extending import models, register_model


class _WholeTupleModel(models.TupleModel):  # type: ignore[misc]
    """Passed as one value. Numba would take it apart and rebuild it, word by word, at each call."""

    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return value

    from_argument = as_return = from_return = as_argument
    get_return_type = get_argument_type


def _model_of(manager: Any, named_tuple: Any) -> Any:
    """Other packages' tuples keep Numba's way, on which their cached code relies."""
    ours = named_tuple.instance_class.__module__.startswith("lapcraft.")
    return (_WholeTupleModel if ours else models.TupleModel)(manager, named_tuple)


register_model(types.NamedTuple)(_model_of)


def short_name(name: str, arguments: Any, *, abi_tags: Any = (), uid: int | None = None) -> Any:
    """A function's symbol. Numba's spells out the types, and the engine's run to pages."""
    digest = hashlib.sha256(str([[each.name for each in arguments], abi_tags]).encode())
    return funcdesc.default_mangler(name, (), abi_tags=[digest.hexdigest()[:24]], uid=uid)


class Lower(lowering.Lower):  # type: ignore[misc]
    def _find_singly_assigned_variable(self) -> None:
        """Choose the variables that need no memory: those set once, before every use.

        Numba stores any that outlives its block, and LLVM is slow to undo that for large tuples.
        """
        self._blk_local_varmap: dict[str, Any] = {}
        blocks = self.func_ir.blocks
        uses = analysis.compute_use_defs(blocks)
        dominators = analysis.compute_cfg_from_blocks(blocks).dominators()
        home = {name: label for label, names in uses.defmap.items() for name in names}
        assignments = Counter(
            each.target.name for block in blocks.values() for each in block.find_insts(ir.Assign)
        )
        self._singly_assigned_vars = {name for name, count in assignments.items() if count == 1} - {
            name
            for label, names in uses.usemap.items()
            for name in names
            # Blocks are lowered in the order of their labels.
            if home.get(name) not in dominators.get(label, ()) or home[name] >= label
        }

    def lower_expr(self, result: Any, expression: Any) -> Any:
        """An array in a record is a constant, but for its address."""
        if expression.op == "getattr" and isinstance(result, types.NestedArray):
            record = self.typeof(expression.value.name)
            if isinstance(record, types.Record):
                return self._array_in(record, expression, result)
        return super().lower_expr(result, expression)

    def _array_in(self, record: Any, expression: Any, array: Any) -> Any:
        model = self.context.data_model_manager[array]
        element = self.context.get_data_type(array.dtype)
        known = {
            "nitems": array.nitems,
            "itemsize": array.strides[-1],
            "shape": list(array.shape),
            "strides": list(array.strides),
        }
        constant = model.get_value_type()([known.get(field) for field in model._fields])
        start, offset = self.loadvar(expression.value.name), record.offset(expression.attr)
        address = cgutils.get_record_member(self.builder, start, offset, element)
        return model.set(self.builder, constant, address, "data")

    def lower_getitem(self, result: Any, expression: Any, array: Any, index: Any, call: Any) -> Any:
        address = self._element(array, index)
        if address is None:
            return super().lower_getitem(result, expression, array, index, call)
        item = self.context.unpack_value(self.builder, self.typeof(array.name).dtype, address)
        return self.context.cast(self.builder, item, call.return_type, result)

    def lower_setitem(self, array: Any, index: Any, value: Any, call: Any) -> Any:
        kind, given = self.typeof(array.name), self.typeof(value.name)
        address = self._element(array, index) if isinstance(given, types.Number) else None
        if address is None:
            return super().lower_setitem(array, index, value, call)
        item = self.context.cast(self.builder, self.loadvar(value.name), given, kind.dtype)
        return self.context.pack_value(self.builder, kind.dtype, item, address)

    def _element(self, array: Any, index: Any) -> Any:
        """The address of `array[index]`, if that is one element of a plain row."""
        kind, counter = self.typeof(array.name), self.typeof(index.name)
        is_row = isinstance(kind, types.Array) and (kind.ndim, kind.layout) == (1, "C")
        if not (is_row and kind.aligned and isinstance(counter, types.Integer)):
            return None
        if self.context.enable_boundscheck:
            return None
        model, row = self.context.data_model_manager[kind], self.loadvar(array.name)
        place = self.context.cast(self.builder, self.loadvar(index.name), counter, types.intp)
        if counter.signed:
            size = self.builder.extract_value(row, [model.get_field_position("shape"), 0])
            from_end = self.builder.icmp_signed("<", place, place.type(0))
            place = self.builder.select(from_end, self.builder.add(place, size), place)
        return self.builder.gep(model.get(self.builder, row, "data"), [place])

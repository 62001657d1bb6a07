"""Records and arrays of any shape that lie in flat arrays, which a program's caller supplies.

Every number is a float32 or an int32.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lapcraft.compiler.translate.arithmetic import worked
from lapcraft.compiler.translate.program import Element, Expression, Known, Storage, Type
from lapcraft.compiler.translate.values import Records, Strided, field_type

Arrays = dict[str, NDArray[Any]]
"""What the caller supplies, by the names that the program gives them."""

_ZERO = Known(0)


class Bundle:
    """Stands for a tuple whose numbers are read where they are used, and not passed down."""

    def __init__(self, **parts: Any) -> None:
        vars(self).update(parts)


def supplied(name: str, kind: Type = "float") -> Storage:
    return Storage(name, public=True, type=kind)


def strided(flat: Storage, *shape: int | Expression, first: Expression = _ZERO) -> Strided:
    """An array of this shape, in row order. Its length is 0 if nothing asks for that."""
    sizes = tuple(Known(size) if isinstance(size, int) else size for size in shape)
    strides: tuple[Expression, ...] = (Known(1),)
    for size in sizes[:0:-1]:
        strides = (worked("*", size, strides[0]), *strides)
    return Strided(flat, sizes, strides, first)


def named_numbers(name: str, keys: tuple[str, ...], kind: Type) -> Any:
    """The elements of one array, as attributes."""
    flat = supplied(name, kind)
    return Bundle(**{key: Element(flat, Known(at)) for at, key in enumerate(keys)})


class FlatRecords(Records):
    """Records with a number to a field, in two arrays of one layout: floats, and integers.

    With a `size`, which is that of each array, they are the program's own and are not supplied.
    """

    def __init__(
        self, name: str, dtype: np.dtype[Any], count: Expression = _ZERO, size: int | None = None
    ) -> None:
        fields = dtype.names or ()
        self.count, self.columns = count, {}
        for place, key in enumerate(fields):
            kind = field_type(dtype, key)
            flat = Storage(f"{name}_{kind}s", size, public=size is None, type=kind)
            self.columns[key] = Strided(flat, (count,), (Known(len(fields)),), Known(place))


def flat_records(name: str, records: NDArray[Any]) -> Arrays:
    """The arrays of a `FlatRecords`. Each lane of a record becomes a record of its own."""
    keys = records.dtype.names or ()
    shape = records[keys[0]].size, len(keys)
    arrays: Arrays = {"float": np.zeros(shape, np.float32), "int": np.zeros(shape, np.int32)}
    for place, key in enumerate(keys):
        arrays[field_type(records.dtype, key)][:, place] = records[key].ravel()
    return {f"{name}_{kind}s": array.ravel() for kind, array in arrays.items()}


def read_records(name: str, arrays: Arrays, records: NDArray[Any]) -> None:
    """Fill in `records` from the arrays of a `FlatRecords`."""
    keys = records.dtype.names or ()
    for place, key in enumerate(keys):
        records[key] = arrays[f"{name}_{field_type(records.dtype, key)}s"][place :: len(keys)]

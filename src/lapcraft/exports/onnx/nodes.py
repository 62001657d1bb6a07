"""The nodes and constants of an ONNX graph, as plain data."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray


class OnnxNode(NamedTuple):
    operator: str
    inputs: tuple[str, ...]
    output: str
    attributes: dict[str, Any]


class NodeList:
    """Each method gives the name of a tensor, and adds nothing that is there already."""

    def __init__(self) -> None:
        self.nodes: list[OnnxNode] = []
        self.constants: dict[str, NDArray[Any]] = {}
        self._names: dict[object, str] = {}

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        key = operator, inputs, *attributes.items()
        if key not in self._names:
            name = self._names[key] = f"{operator.lower()}_{len(self.nodes)}"
            self.nodes.append(OnnxNode(operator, inputs, name, attributes))
        return self._names[key]

    def constant(self, values: ArrayLike, dtype: DTypeLike = np.float32) -> str:
        array = np.asarray(values, dtype)
        key = array.dtype, array.shape, array.tobytes()
        if key not in self._names:
            name = self._names[key] = f"constant_{len(self.constants)}"
            self.constants[name] = array
        return self._names[key]

"""Running a user's ONNX file, which may use nothing but itself and ONNX's standard operators."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lapcraft.io.errors import InputError
from lapcraft.io.extras import missing_extra
from lapcraft.io.files import read_bytes

MAX_MODEL_BYTES = 256 * 2**20
MEMORY, NEXT_MEMORY = "memory", "next_memory"
_MOST_MEMORY = 2**16
_STANDARD_DOMAINS = ("", "ai.onnx", "ai.onnx.ml")
"""A runtime's own operators can load files and libraries."""
_ACTIONS = ("controls", "actions", "action")
_FLOATS = {"tensor(float)": "f4", "tensor(double)": "f8", "tensor(float16)": "f2"}


class _Ports(NamedTuple):
    session: Any
    observation: Any
    memory: Any | None
    outputs: list[str]


class OnnxFile:
    """It holds the file's bytes, so it can be pickled and sent to another machine."""

    def __init__(self, path: Path) -> None:
        self.path = path
        model = _parsed(path)
        _check_self_contained(model, path)
        self.metadata: dict[str, str] = {each.key: each.value for each in model.metadata_props}
        self._data = model.SerializeToString()  # So the runtime gets what was checked.
        shape, memory = self._ports.observation.shape, self._ports.memory
        self.width: int | None = shape[-1] if isinstance(shape[-1], int) else None
        """The numbers that it takes for each car, if it says."""
        self.memory_width: int = memory.shape[-1] if memory else 0
        self._one_at_a_time = len(shape) == 1 or shape[0] == 1

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_ports"}

    def run(self, observations: NDArray[Any], memory: NDArray[np.float32]) -> Any:
        """The actions for (cars, width) observations. `memory` is brought up to date in place."""
        if not self._one_at_a_time:
            return self._run(observations, memory)
        rows = (slice(row, row + 1) for row in range(len(observations)))
        return np.vstack([np.ravel(self._run(observations[row], memory[row])) for row in rows])

    def _run(self, observations: NDArray[Any], memory: NDArray[np.float32]) -> Any:
        ports, feed = self._ports, {}
        for port, values in ((ports.observation, observations), (ports.memory, memory)):
            if port is not None:
                given = values[0] if len(port.shape) == 1 else values
                feed[port.name] = np.ascontiguousarray(given, _FLOATS[port.type])
        actions, *remembered = ports.session.run(ports.outputs, feed)
        if remembered:
            memory[:] = remembered[0]
        return actions

    @cached_property
    def _ports(self) -> _Ports:
        session = self._session()
        inputs = {port.name: port for port in session.get_inputs()}
        outputs = [port.name for port in session.get_outputs()]
        memory = inputs.pop(MEMORY, None) if NEXT_MEMORY in outputs else None
        actions = [name for name in (*_ACTIONS, *outputs) if name in set(outputs) - {NEXT_MEMORY}]
        if len(inputs) != 1 or not actions:
            raise InputError(
                f"{self.path}: takes {_listed(inputs)} and gives {_listed(outputs)}; expected one "
                f'input, the observations, and actions. Name any state "{MEMORY}" and '
                f'"{NEXT_MEMORY}".'
            )
        (observation,) = inputs.values()
        for port in filter(None, (observation, memory)):
            self._check(port, sized=port is memory)
        return _Ports(session, observation, memory, [actions[0], *[NEXT_MEMORY] * bool(memory)])

    def _check(self, port: Any, *, sized: bool) -> None:
        *rows, width = port.shape or [None, None, None]
        fixed = any(isinstance(count, int) and count != 1 for count in rows)
        unsized = sized and not (isinstance(width, int) and 0 < width <= _MOST_MEMORY)
        if port.type not in _FLOATS or len(rows) > 1 or fixed or unsized:
            columns = f"at most {_MOST_MEMORY:,} columns" if sized else "sensors"
            raise InputError(
                f'{self.path}: its input "{port.name[:60]}" is a {port.type} of shape '
                f"{port.shape}; expected floats, (cars, {columns}), for one car or any number. "
                "Export it again in that shape."
            )

    def _session(self) -> Any:
        try:
            import onnxruntime
        except ImportError as error:
            raise _missing(error) from None
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # For the same rounding.
        options.log_severity_level = 4  # Its errors are raised as well as printed.
        options.add_session_config_entry("session.load_model_format", "ONNX")
        try:
            # A fallback would be announced on standard output.
            return onnxruntime.InferenceSession(
                self._data, options, ["CPUExecutionProvider"], enable_fallback=False
            )
        except Exception as error:  # Its exceptions share no other base.
            raise InputError(
                f"{self.path}: onnxruntime cannot load it ({' '.join(str(error).split())[:300]}). "
                "Export it again, perhaps with an older opset."
            ) from None


def _listed(names: Any) -> str:
    return ", ".join(f'"{name[:40]}"' for name in list(names)[:8]) or "nothing"


def _missing(error: ImportError) -> InputError:
    return missing_extra("onnx", "Racing an ONNX model", error)


def _parsed(path: Path) -> Any:
    data = read_bytes(path, MAX_MODEL_BYTES)
    try:
        import onnx
    except ImportError as error:
        raise _missing(error) from None
    try:
        model = onnx.ModelProto.FromString(data)
    except Exception:  # Protobuf's own, whose package is not ours to import.
        model = None
    if model is None or not model.HasField("graph") or any(map(_garbled, _parts(model))):
        raise InputError(f"{path}: not an ONNX model, or cut short. Export or download it again.")
    return model


def _garbled(message: Any) -> bool:
    """Protobuf gives bytes for a name that is not UTF-8."""
    return any(
        isinstance(text, bytes)
        for field, value in message.ListFields()
        if field.type == field.TYPE_STRING
        for text in ([value] if isinstance(value, str | bytes) else value)
    )


def _check_self_contained(model: Any, path: Path) -> None:
    own = {(function.domain, function.name) for function in model.functions}
    for part in _parts(model):
        kind = part.DESCRIPTOR.name
        if kind == "TensorProto" and (part.external_data or part.data_location == part.EXTERNAL):
            raise InputError(
                f"{path}: keeps weights in another file, which is not read. Export it as one "
                "file; in PyTorch, pass external_data=False."
            )
        if kind != "NodeProto":
            continue
        # A function that took a runtime's own name would be replaced by that operator.
        defined = (part.domain, part.op_type) in own and not part.domain.startswith("com.")
        if part.domain not in _STANDARD_DOMAINS and not defined:
            raise InputError(
                f"{path}: uses {part.domain[:60]}.{part.op_type[:60]}, which is not one of ONNX's "
                "standard operators. Export it without a runtime's own optimisations."
            )
        if part.op_type == "Loop":
            raise InputError(f"{path}: has a Loop, which might never end. Export it unrolled.")


def _parts(message: Any) -> Iterator[Any]:
    """Every message in it, since tensors and nodes also lie in attributes, branches and functions.

    Protobuf limits the depth.
    """
    yield message
    for field, value in message.ListFields():
        if field.message_type is not None:
            for part in [value] if hasattr(value, "ListFields") else value:
                yield from _parts(part)

"""One simple driver, as a function, as a `linear` driver and as ONNX models."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper

import lapcraft as lc
from lapcraft.model.cars.load import build_car

CAR = {
    "preset": "gt",
    "rays": [{"angles_deg": [-40, 40], "range_m": 50}],
    "gauges": [{"reads": "speed_mps", "full_scale": 16}],
}
WEIGHTS, BIAS = np.array([[-1, 0], [1, 0], [0, -1]], "f4"), np.array([0, 1], "f4")
TRACK = lc.load_track("oval", length_m=300)
QUICK = {"decision_steps": 5}
GEMM = helper.make_node("Gemm", ["obs", "w", "b"], ["out"])


def centre(inputs):
    return inputs @ WEIGHTS + BIAS


def linear(car=CAR, **keys):
    weights = np.column_stack([BIAS, WEIGHTS.T]).ravel().tolist()
    kind = {"kind": "linear", "weights": weights}
    return lc.Driver(car=build_car(car, None, "car"), driver=kind, **keys)


def model(nodes=(GEMM,), shape=("cars", 3), out=TensorProto.FLOAT, **constants):
    constants = {"w": WEIGHTS, "b": BIAS} | constants
    graph = helper.make_graph(
        nodes,
        "policy",
        [helper.make_tensor_value_info("obs", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("out", out, None)],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 15)])


def saved(proto, path):
    path.write_bytes(proto.SerializeToString())
    return path

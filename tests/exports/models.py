"""Runs an ONNX model for real, in onnxruntime."""

import json

import numpy as np
import onnx
import onnxruntime

from lapcraft.exports.onnx.model import onnx_model

SENTIS = set(
    """Abs Add And Atan Concat Cos Div Equal Floor Gather GatherElements Greater GreaterOrEqual
    Identity Less LessOrEqual MatMul Max Min Mul Neg Not Or Round Sign Sin Sqrt Sub Tanh
    Where""".split()  # noqa: SIM905
)
"""Each is listed for all three back ends in "Supported ONNX operators", in the manual of
com.unity.sentis. Look there before adding one."""


def check_layers(graph):
    """Sentis joins a MatMul and the Add of a constant into one layer, whose bias has rank 1."""
    shapes = {each.name: list(each.dims) for each in graph.initializer}
    for product in (node for node in graph.node if node.op_type == "MatMul"):
        users = [node for node in graph.node if product.output[0] in node.input]
        biases = [shapes[x] for n in users if n.op_type == "Add" for x in n.input if x in shapes]
        if biases:
            assert (len(users), biases) == (1, [shapes[product.input[1]][1:]])


class Running:
    """A model that keeps its cars' memory, as a game would."""

    def __init__(self, driver, game=None):
        data, wiring = onnx_model(driver, game)
        self.model, self.wiring = onnx.load_from_string(data), json.loads(wiring)
        onnx.checker.check_model(self.model, full_check=True)
        assert {node.op_type for node in self.model.graph.node} <= SENTIS
        check_layers(self.model.graph)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session, self.memory = onnxruntime.InferenceSession(data, options), None

    def __call__(self, readings):
        inputs = {"readings": np.array(readings, np.float32)}
        if not self.wiring["memory"]:
            return self.session.run(["controls"], inputs)[0]
        if self.memory is None:
            self.memory = np.zeros((len(readings), self.wiring["memory"]), np.float32)
        controls, self.memory = self.session.run(None, inputs | {"memory": self.memory})
        return controls

    def columns(self, readings, velocities):
        """Its input, from what the engine read."""
        rays = len(self.wiring["ray_angles"])
        return np.column_stack([readings[:, :rays], velocities])


def model_errors(recording):
    """For each decision, how far the model's steering or pedal is from the engine's."""
    model = Running(recording.driver)
    rows = zip(recording.readings.swapaxes(0, 1), recording.velocities.swapaxes(0, 1), strict=True)
    decided = np.stack([model(model.columns(*row)) for row in rows], axis=1)
    return np.abs(decided - recording.controls).max(axis=2).ravel()

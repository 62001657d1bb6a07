"""A driver as an ONNX model that Unity's Sentis can run."""

import json
from typing import NamedTuple

import numpy as np

from lapcraft.compiler.translate.program import Program
from lapcraft.exports.driver_class import class_of
from lapcraft.exports.game_terms import side_sign
from lapcraft.exports.onnx.forest import forest_controls
from lapcraft.exports.onnx.graph import Graph
from lapcraft.exports.onnx.step import READINGS, Step, one_step
from lapcraft.exports.onnx.terms import Scalar, Term, Terms
from lapcraft.exports.onnx.unroll import Replacement
from lapcraft.exports.onnx.wiring import described, reading_names
from lapcraft.exports.request import ExportRequest
from lapcraft.exports.targets import target_names
from lapcraft.io.errors import InputError
from lapcraft.io.extras import missing_extra
from lapcraft.model.cars.game import Game
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.drivers.trees import Trees
from lapcraft.sim.controllers.exported import METADATA_KEY, Exported

OPSET, IR_VERSION = 15, 8
_ALL_BUT = 1 - 1e-6
"""A ray that reads this share of its range met nothing. In float32, a range that is converted to
metres may otherwise fall just short of itself."""


class OnnxModel(NamedTuple):
    data: bytes
    wiring: str
    """JSON, which is also the model's doc string. Sentis does not hand that to a script."""


def onnx_files(request: ExportRequest) -> tuple[bytes, bytes]:
    model = onnx_model(request.driver, request.game)
    return model.data, model.wiring.encode()


def _check_exportable(driver: Driver) -> None:
    if driver.driver.FINDS_ITS_WAY:
        raise InputError(
            f"This {driver.driver.kind} driver cannot be an ONNX model, since it searches for its "
            f"place on a line. Export it with --to {target_names(without='onnx')}.",
            code="not_exportable",
        )


def onnx_model(driver: Driver, game: Game | None = None) -> OnnxModel:
    """In the units and signs of `game`, or else of the game that its car was fitted to.

    Recovery needs memory, so only a driver that has it gets it.
    """
    _check_exportable(driver)
    try:
        from onnx import TensorProto, helper, numpy_helper
    except ImportError as error:
        raise missing_extra("onnx", "Writing ONNX", error) from None

    game = game or driver.car.game or Game()
    program = class_of(driver, game, recovery=driver.recovery)
    step = _step(driver, program)
    graph = Graph(*step)
    nodes = [
        helper.make_node(each.operator, each.inputs, [each.output], each.output, **each.attributes)
        for each in graph.nodes
    ]
    constants = [numpy_helper.from_array(array, name) for name, array in graph.constants.items()]
    inputs, outputs = (
        [helper.make_tensor_value_info(n, TensorProto.FLOAT, ["batch", w]) for n, w in each.items()]
        for each in (step.inputs, {name: len(row) for name, row in step.outputs.items()})
    )
    wiring = json.dumps(described(driver, game, program, step.memory), indent=1) + "\n"
    model = helper.make_model(
        helper.make_graph(nodes, "driver", inputs, outputs, constants),
        ir_version=IR_VERSION,
        opset_imports=[helper.make_opsetid("", OPSET)],
        producer_name="lapcraft",
        doc_string=wiring,
    )
    made_for = Exported.of(driver, game, side_sign(game), reading_names(driver, program))
    helper.set_model_props(model, {METADATA_KEY: made_for.as_text()})
    return OnnxModel(model.SerializeToString(), wiring)


def _step(driver: Driver, program: Program) -> Step:
    terms, kind, decide = Terms(), driver.driver, program.functions[0]
    count = len(reading_names(driver, program))
    columns: list[Scalar] = [Term("input", detail=(READINGS, at)) for at in range(count)]
    ranges = next((fact.value for fact in program.facts if fact.name == "ray_ranges"), ())
    for at, reach in enumerate(np.asarray(ranges)):
        hit = terms.of("<", columns[at], np.float32(reach * _ALL_BUT))
        columns[at] = terms.of("?", hit, columns[at], np.float32(-1))
    listed = count - (len(decide.parameters) - 1)
    replacements: dict[str, Replacement] = {"eased_pace": lambda _: [np.float32(driver.pace)]}
    if isinstance(kind, Trees):
        replacements["decide_trees"] = lambda stored: forest_controls(kind, stored("readings"))
    return one_step(terms, decide, [columns[:listed], *columns[listed:]], count, replacements)

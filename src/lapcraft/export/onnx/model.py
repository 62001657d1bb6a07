"""A driver as an ONNX model that Unity's Sentis can run."""

import json
from typing import NamedTuple

import numpy as np

from lapcraft.cars.game import Game
from lapcraft.drivers.columns import Column
from lapcraft.drivers.driver import Driver
from lapcraft.drivers.trees import Trees
from lapcraft.errors import InputError
from lapcraft.export.onnx.decision import translated_decision
from lapcraft.export.onnx.forest import forest_controls
from lapcraft.export.onnx.step import CONTROLS, READINGS, Step, one_step
from lapcraft.export.onnx.terms import Scalar, Term, Terms
from lapcraft.export.onnx.wiring import described, wiring_of

OPSET, IR_VERSION = 15, 8
_OTHERS = "Export it with --to gdscript, csharp, js or html."


class Model(NamedTuple):
    data: bytes
    wiring: str
    """JSON, which is also the model's doc string. Sentis does not hand that to a script."""


def check_exportable(driver: Driver) -> None:
    if driver.driver.FINDS_ITS_WAY:
        raise InputError(
            f"A {driver.driver.kind} driver cannot be an ONNX model, since it searches a path that "
            f"it is given at run time. {_OTHERS}",
            code="not_exportable",
        )
    if not wiring_of(driver, Game()).inputs:
        raise InputError(
            f"This driver reads nothing, and an ONNX model needs an input. {_OTHERS}",
            code="not_exportable",
        )


def onnx_model(driver: Driver, game: Game | None = None) -> Model:
    """In the units and signs of `game`, or else of the game that its car was fitted to."""
    check_exportable(driver)
    try:
        from onnx import TensorProto, helper
    except ImportError as error:
        raise InputError(
            f'Writing ONNX needs onnx ({error}). Install it with:\npip install "lapcraft[onnx]"',
            code="missing_extra",
        ) from None
    from lapcraft.export.onnx.graph import Graph

    game = game or driver.car.game or Game()
    step = _step(driver, game)
    graph = Graph(*step)
    inputs, outputs = (
        [helper.make_tensor_value_info(n, TensorProto.FLOAT, ["batch", w]) for n, w in each.items()]
        for each in (step.inputs, {name: len(row) for name, row in step.outputs.items()})
    )
    wiring = json.dumps(described(driver, game, step.memory), indent=1) + "\n"
    model = helper.make_model(
        helper.make_graph(graph.nodes, "driver", inputs, outputs, graph.constants),
        ir_version=IR_VERSION,
        opset_imports=[helper.make_opsetid("", OPSET)],
        producer_name="lapcraft",
        doc_string=wiring,
    )
    return Model(model.SerializeToString(), wiring)


def _step(driver: Driver, game: Game) -> Step:
    wiring, terms, kind = wiring_of(driver, game), Terms(), driver.driver
    given = [
        _meant(terms, column, Term("input", detail=(READINGS, at)))
        for at, column in enumerate(wiring.inputs)
    ]
    replacements = {}
    if isinstance(kind, Trees):
        replacements["decide_trees"] = lambda stored: forest_controls(kind, stored("readings"))
    step = one_step(terms, translated_decision(driver, wiring), given, replacements)
    step.outputs[CONTROLS] = [_held(terms, c, *step.outputs[CONTROLS]) for c in wiring.outputs]
    return step


def _meant(terms: Terms, column: Column, value: Scalar) -> Scalar:
    value = terms.of("-", value, np.float32(column.offset)) if column.offset else value
    return value if column.scale == 1 else terms.of("/", value, np.float32(column.scale))


def _held(terms: Terms, column: Column, steering: Scalar, pedal: Scalar) -> Scalar:
    value = {
        "steering": steering,
        "pedal": pedal,
        "throttle": terms.of("max", pedal, 0),
        "brake": terms.of("max", terms.of("neg", pedal), 0),
    }[column.means]
    value = value if column.scale == 1 else terms.of("*", value, np.float32(column.scale))
    return terms.of("+", value, np.float32(column.offset)) if column.offset else value

"""Packs terms into ONNX nodes.

Terms that do the same thing, equally far from the inputs, become the columns of one tensor. So a
network's layer is one MatMul however wide it is, which matters where each node is a GPU dispatch.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from lapcraft.compiler.translate.values import Untranslatable
from lapcraft.exports.onnx.forest import leaves_reached
from lapcraft.exports.onnx.nodes import NodeList, OnnxNode
from lapcraft.exports.onnx.terms import Scalar, Term, as_term, in_order, weighted_sum

OPERATORS = {
    "+": "Add",
    "-": "Sub",
    "*": "Mul",
    "/": "Div",
    "<": "Less",
    "<=": "LessOrEqual",
    ">": "Greater",
    ">=": "GreaterOrEqual",
    "==": "Equal",
    "?": "Where",
    "rounded": "Round",
    **{
        name: name.capitalize()
        for name in ("and", "or", "not", "neg", "abs", "min", "max", "sign", "floor")
    },
    **{name: name.capitalize() for name in ("sqrt", "sin", "cos", "atan", "tanh")},
}


class Graph(NodeList):
    def __init__(self, inputs: Mapping[str, int], outputs: Mapping[str, Sequence[Scalar]]) -> None:
        """Each input has so many columns, and each output has these."""
        super().__init__()
        self._widths = dict(inputs)
        self._places: dict[Term, tuple[str, int]] = {}
        """The tensor and column of each term."""
        self._operands: dict[Term, Sequence[Scalar]] = {}
        anything = Term("input", detail=(next(iter(inputs)), 0))
        columns = {name: [as_term(x, anything) for x in each] for name, each in outputs.items()}
        for group in self._groups([term for terms in columns.values() for term in terms]):
            tensor = self._worked(group)
            self._widths[tensor] = len(group)
            self._places |= {term: (tensor, column) for column, term in enumerate(group)}
        for name, terms in columns.items():
            self.nodes.append(OnnxNode("Identity", (self._columns(terms),), name, {}))

    def _needs(self, term: Term) -> Sequence[Scalar]:
        if term not in self._operands:
            self._operands[term] = weighted_sum(term) or term.operands
        return self._operands[term]

    def _groups(self, wanted: list[Term]) -> list[list[Term]]:
        depths: dict[Scalar, int] = {}
        groups: dict[object, list[Term]] = defaultdict(list)
        for term in in_order(wanted, self._needs):
            operands = self._needs(term)
            depths[term] = 1 + max((depths.get(each, 0) for each in operands), default=0)
            if term.name == "input":
                self._places[term] = term.detail
            elif term.name in ("dot", "leaf"):
                groups[term.name, term.operands].append(term)
            else:
                varying = tuple(isinstance(each, Term) for each in operands)
                groups[term.name, depths[term], varying].append(term)
        return sorted(groups.values(), key=lambda group: depths[group[0]])

    def _worked(self, group: list[Term]) -> str:
        name, details = group[0].name, [term.detail for term in group]
        if name == "dot":
            weights = self.constant(np.transpose(details))
            return self.node("MatMul", self._columns(group[0].operands), weights)
        if name == "leaf":
            return leaves_reached(self, self._columns(group[0].operands), details)
        if name not in OPERATORS:
            raise Untranslatable(f'Sentis has no operator for "{name}"')
        operands = zip(*map(self._needs, group), strict=True)
        return self.node(OPERATORS[name], *map(self._columns, operands))

    def _columns(self, values: Sequence[Scalar]) -> str:
        """A tensor of these, which are either all terms or all known."""
        if not isinstance(values[0], Term):
            return self.constant(values)  # Unity's importer takes a layer's bias to be of rank 1.
        places = [self._places[term] for term in values]
        starts, width = {}, 0
        for tensor in dict.fromkeys(tensor for tensor, _ in places):
            starts[tensor], width = width, width + self._widths[tensor]
        whole = self.node("Concat", *starts, axis=1) if len(starts) > 1 else places[0][0]
        wanted = [starts[tensor] + column for tensor, column in places]
        if wanted == list(range(width)):
            return whole
        return self.node("Gather", whole, self.constant(wanted, np.int64), axis=1)

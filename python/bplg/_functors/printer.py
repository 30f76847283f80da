"""Prints a graph of traced values as C++.

All text comes from the tables here and from numbers. No name or string of the user's reaches it.
"""

import operator
from collections.abc import Sequence

from .._arguments import REAL_OF
from .dtypes import COMPLEX, INDEX, INTEGER, SPELLINGS, category
from .values import Trace, Value, graph_of

_SIGNS = {
    **{"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "floor_divide": "/", "remainder": "%"},
    **{"left_shift": "<<", "right_shift": ">>", "bitwise_and": "&", "bitwise_or": "|", "bitwise_xor": "^"},
    **{
        "equal": "==",
        "not_equal": "!=",
        "less": "<",
        "less_equal": "<=",
        "greater": ">",
        "greater_equal": ">=",
    },
    **{"negative": "-", "invert": "~"},
}
_LOGIC = {"bitwise_and": "&&", "bitwise_or": "||", "bitwise_xor": "!=", "invert": "!"}
_NAMES = {"isnan": "is_nan", "isfinite": "is_finite", "power": "pow", "arctan2": "atan2"}
_SUFFIXES = {"float32": "F", "int64": "L", "uint32": "U", "uint64": "UL"}
_WRAPPING = ("add", "subtract", "multiply", "negative")
_POSITIVE_POSITIONS = ("length", "span", "cut.left", "cut.right")

_LONGEST_INLINED = 48  # a longer expression gets a line of its own


def _bounds_of(graph: Sequence[Value], index_type: str) -> dict[Value, tuple[int, int]]:
    """The least and the greatest value of each integer that is known not to overflow."""
    most_position, limit = (2**48, 2**63) if index_type == "int64" else (2**29, 2**31)
    bounds: dict[Value, tuple[int, int]] = {}
    for value in graph:
        args = [bounds.get(each) for each in value.args]
        if value.op == "literal" and category(value.type) == INTEGER:
            bounds[value] = value.detail, value.detail
        elif value.op == "position":
            name = value.detail.name
            most = 64 if name == "stage" else limit - 1 if name == "step" else most_position
            bounds[value] = int(name.startswith(_POSITIVE_POSITIONS)), most
        elif value.type == INDEX and len(args) == 2 and args[0] and args[1]:
            if value.op in ("add", "subtract", "multiply"):
                ends = [getattr(operator, value.op[:3])(a, b) for a in args[0] for b in args[1]]
                if -limit <= min(ends) <= max(ends) < limit:
                    bounds[value] = min(ends), max(ends)
            elif (
                value.op in ("floor_divide", "remainder", "right_shift") and min(args[0][0], args[1][0]) >= 0
            ):
                bounds[value] = 0, args[0][1]
    return bounds


class Body:
    """The statements of one member function, in which `V` has the lanes of the data."""

    def __init__(self, trace: Trace, results: Sequence[Value]) -> None:
        self._trace = trace
        self._graph = graph_of(results)
        self._bounds = _bounds_of(self._graph, trace.index_type)
        # Each call checks that these do not overflow. They must stay plain, so that a CPU needs no gather.
        linear = (each.args[0] for each in self._graph if each.op == "load" and each.detail.is_linear)
        self._checked = set(graph_of(linear))
        self._texts: dict[Value, tuple[str, bool]] = {}  # each with whether it needs parentheses
        self.lines: list[str] = []
        uses = dict.fromkeys(self._graph, 0)
        for used in *results, *(each for value in self._graph for each in value.args):
            uses[used] += 1
        for value in self._graph:
            text, is_compound = self._expression(value)
            if value.args and (uses[value] > 1 or len(text) > _LONGEST_INLINED):
                text, is_compound = self.named(text), False
            self._texts[value] = text, is_compound

    def named(self, text: str) -> str:
        name = f"t{len(self.lines)}"
        self.lines.append(f"const auto {name} = {text};")
        return name

    def packed(self, fields: Sequence[Value]) -> str:
        """A state or a result. Each field must be a pack, and not a scalar or a ramp."""
        texts = [
            self._texts[x][0]
            if x.varies and x.type != INDEX
            else self._spread(x, self._trace.held_in(x.type))
            for x in fields
        ]
        return texts[0] if len(texts) == 1 else f"bplg::tuple({', '.join(texts)})"

    def _spread(self, value: Value, dtype: str) -> str:
        return f"bplg::numpy::spread<V, {SPELLINGS[dtype]}>({self._texts[value][0]})"

    def _spelling(self, dtype: str) -> str:
        return (
            "bplg::Size"
            if dtype == INDEX and self._trace.index_type == "int64"
            else SPELLINGS[self._trace.held_in(dtype)]
        )

    def _term(self, value: Value) -> str:
        text, is_compound = self._texts[value]
        return f"({text})" if is_compound else text

    def _expression(self, value: Value) -> tuple[str, bool]:
        op, detail = value.op, value.detail
        if op == "literal":
            return self._literal(value), False
        if op in ("argument", "position"):
            return detail.text, False
        if op in ("number", "scalar"):
            return f"p{detail[0]}" if op == "number" else f"table{detail}.data()[0]", False
        if op in _SIGNS and not self._needs_care(value):
            sign = _LOGIC[op] if value.type == "bool" and op in _LOGIC else _SIGNS[op]
            terms = [self._term(each) for each in value.args]
            if op in ("add", "subtract") and value.args[0].type != value.args[-1].type:
                # The sum of a complex number and a real one has the lanes of the former.
                terms = [
                    self._spread(x, x.type) if category(x.type) == COMPLEX and not x.varies else term
                    for x, term in zip(value.args, terms)
                ]
            return (sign + terms[0] if len(terms) == 1 else f" {sign} ".join(terms)), True
        if op in ("real", "imag"):
            return f"{self._term(value.args[0])}.{op[:2]}", False
        return self._call(value, ", ".join(self._texts[each][0] for each in value.args)), False

    def _call(self, value: Value, arguments: str) -> str:
        op = value.op
        if op == "convert":
            return f"bplg::convert<{self._spelling(REAL_OF.get(value.type, value.type))}>({arguments})"
        if op == "sample":
            return f"bplg::convert<{SPELLINGS[value.type]}>(x({arguments}))"
        if op == "load":
            call = "bplg::numpy::load_or_zero(at, " if value.detail.is_guarded else "at.load("
            return f"{call}table{value.detail.table}, {arguments})"
        if op in ("log2", "log10"):
            return f"bplg::numpy::logarithm<{op[3:]}>({arguments})"
        if op in _SIGNS or op == "complex" or (op == "abs" and category(value.args[0].type) == COMPLEX):
            return f"bplg::numpy::{op}({arguments})"
        return f"bplg::{_NAMES.get(op, op)}({arguments})"

    def _literal(self, value: Value) -> str:
        held = self._trace.held_in(value.type)
        suffix = "LL" if value.type == INDEX and held == "int64" else _SUFFIXES.get(held, "")
        number = value.detail
        if category(held) == INTEGER and number < 0:  # the least one has no literal of its own
            return f"({number + 1}{suffix} - 1)" if -number in (2**31, 2**63) else f"({number}{suffix})"
        return f"({number!r}{suffix})" if repr(number).startswith("-") else f"{number!r}{suffix}"

    def _needs_care(self, value: Value) -> bool:
        """Whether C++'s own operator could differ from NumPy's, or be undefined."""
        if category(value.type) != INTEGER:
            return False
        first, last = value.args[0], value.args[-1]
        is_unsigned = value.type.startswith("uint")
        if value.op in _WRAPPING:
            return not (is_unsigned or value in self._bounds or value in self._checked)
        if value.op in ("floor_divide", "remainder"):
            least = [self._bounds.get(each, (0 if is_unsigned else -1,))[0] for each in (first, last)]
            return least[0] < 0 or least[1] < 1
        if value.op in ("left_shift", "right_shift"):
            is_short = last.op == "literal" and 0 <= last.detail < 32
            return not (is_short and (is_unsigned or value.op == "right_shift"))
        return False

"""A call as data, which binding/traced_steps.cpp plans, and what gathers that from its operators."""

import inspect
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from .._arguments import REAL_OF
from .._errors import ArgumentError
from .._functors.calls import Nested, leaves_of
from .._functors.dtypes import Widths, seen_as, value_type
from .._functors.functor import Functor, traced
from .._functors.line_members import write_line_members
from .._functors.members import Members
from .._functors.networks import (
    Map,
    Mirror,
    Network,
)
from .._functors.values import graph_of, type_of
from .._functors.volume_members import write_volume_members
from .._kind import Array, Shape
from .request import Request
from .steps import Apply, Transform

_MOST_ARRAYS = 23  # of a plan
_WIDENED_ON_LOAD = ("float16", "bfloat16", "complex32")
_NARROW = ("bool", "uint8", "int16", "uint16")  # which only a network on volumes reads


class TracedStep(NamedTuple):
    """What the gradient of a user's operator needs of it."""

    network: Network
    identity: Nested
    functor: Functor
    tables: Sequence[int]  # their places among the call's
    extras: int


@dataclass(frozen=True)
class Program:
    """A call as data, with none of the user's functions or arrays. Axes count from the end."""

    description: str
    axes: tuple[int, ...]
    shape: Shape  # of each result
    dtypes: tuple[str, ...]  # in which the library writes them
    inputs: int
    tables: int
    on_volumes: bool
    reads_problem: bool = field(compare=False)
    stages: Sequence[Apply | Transform | TracedStep] = field(compare=False)
    lacks_gradient: str | None = field(compare=False)  # the name of the first step that has none
    threads: int = 0
    device: int | None = None


class Prepared(NamedTuple):
    program: Program
    result: Nested  # the types that the user gets
    tables: list[Array]
    reads: list[str]  # the type that the operators see in each array, the tables last
    conversions: list[tuple[int, str]]  # the places among those that the library cannot read as they are
    conditions: list[int]  # the places of the results that are bool


def held(types: Sequence[str]) -> list[str]:
    return ["int32" if name == "bool" else name for name in types]


def widths_of(types: Sequence[str], integer: str, real: str) -> Widths:
    return Widths(max((REAL_OF[name] for name in types if name in REAL_OF), default=real), integer)


def functor_of(
    op: Members, types: Sequence[str], widths: Widths, rank: int = 0
) -> tuple[Functor, list[Array]]:
    if op.network.rank == 0:
        return traced(lambda draft: write_line_members(draft, op, types), widths, "int64")
    return traced(lambda draft: write_volume_members(draft, op, types, rank), widths, "int32")


def source_of(op: Members, dtypes: Sequence[Array]) -> str:
    types = [seen_as(str(x)[6:] if str(x).startswith("torch.") else np.dtype(x).name) for x in dtypes]
    if not types:
        first = op.node if isinstance(op.network, Map) else op.enter
        needed = (
            ()
            if first is None or isinstance(first, np.ufunc)
            else inspect.signature(first).parameters.values()
        )
        types = ["float32"] * max(1, sum(each.default is each.empty and each.name != "at" for each in needed))
    rank = op.network.rank if op.network.rank >= 0 else 3
    return functor_of(op, types, widths_of(types, "int64", "float64"), rank)[0].source


def cpu_program(functor: Functor, header: str, *statements: str, neighbour: str = "") -> str:
    """What the C++ compiler is given for the CPU."""
    lines = [
        "using namespace bplg::detail;",
        f"using Op = {functor.spelling};",
        "loops.type = &typeid(Op);",
        *statements,
    ]
    body = "".join(f"  {line}\n" for line in lines)
    fill = f"static void fill(bplg::python::CompiledLoops& loops) {{\n{body}}}\n"
    return f"#include <bplg/cpu/kernels/{header}.hpp>\n{neighbour}{functor.source}{fill}"


class Builder:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.types = list(map(seen_as, request.types))
        self.widths = widths_of(self.types, request.integer, request.real)
        self.tables: list[Array] = []
        self.table_types: list[str] = []
        self.stages: list[Apply | Transform | TracedStep] = []
        self.lacks_gradient: str | None = None
        self.reads_problem = False
        self.result: Nested = None

    def describe(
        self, op: Members, types: Sequence[str], rank: int = 0
    ) -> tuple[Functor, list[Array], dict[str, Any]]:
        functor, tables = functor_of(op, types, self.widths, rank)
        places = []
        for table, name in zip(tables, functor.table_types):
            if 0 in table.shape:
                raise ArgumentError(f"a table of {op.name} is empty")
            if not any(table is known for known in self.tables):
                self.tables.append(table)
                self.table_types.append(name)
            places.append(next(i for i, known in enumerate(self.tables) if known is table))
        self.result = functor.result
        positions = [
            x.detail.name for x in graph_of(leaves_of(list(functor.graphs.values()))) if x.op == "position"
        ]
        self.reads_problem |= "problem" in positions
        step = {
            **functor.facts,
            "kind": "route" if isinstance(op.network, Mirror) else op.network.kind,
            "name": op.name,
            "spelling": functor.spelling,
            "header": f"{functor.spelling.partition(':')[0]}.hpp",
            "source": functor.source,
            "numbers": list(functor.numbers),
            "tables": places,
            "output": value_type(held(leaves_of(functor.result))),
        }
        return functor, tables, step

    def prepared(
        self, description: dict[str, Any], axes: Sequence[int], shape: Shape, inputs: int
    ) -> Prepared:
        dtypes = tuple(held(leaves_of(self.result)))
        if len(self.types) + len(self.tables) + len(dtypes) > _MOST_ARRAYS:
            raise ArgumentError(
                f"a call takes at most {_MOST_ARRAYS} arrays, its tables and results among them"
            )
        text = json.dumps({**description, "inputs": inputs, "tables": len(self.tables)})
        from_end = tuple(axis - len(shape) for axis in axes)
        program = Program(
            text,
            from_end,
            shape,
            dtypes,
            inputs,
            len(self.tables),
            "reversed" not in description,
            self.reads_problem,
            self.stages,
            self.lacks_gradient,
        )
        reads = [*held(self.types), *self.table_types]
        widened = _WIDENED_ON_LOAD + _NARROW * program.on_volumes
        given = [seen if name in widened else name for name, seen in zip(self.request.types, reads)]
        given += map(type_of, self.tables)
        conversions = [(place, name) for place, name in enumerate(reads) if name != given[place]]
        conditions = [place for place, name in enumerate(leaves_of(self.result)) if name == "bool"]
        return Prepared(program, self.result, self.tables, reads, conversions, conditions)

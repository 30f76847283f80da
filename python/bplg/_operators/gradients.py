"""A program as PyTorch's or JAX's own arithmetic, which they differentiate, and how they batch one.

The forward pass runs the fused program. A derivative is that of the networks' plain definitions, with the
traced expressions at their nodes and bplg's transforms between them. So it compiles nothing, and has any
order.
"""

import dataclasses
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import ops
from .._functors.calls import Nested, leaves_of
from .._functors.dtypes import INDEX
from .._functors.members import Members
from .._functors.networks import Map
from .._functors.values import Value, graph_of
from .._kind import NUMPY, Array, Kind
from .._traced import Traced
from .definitions import run_steps
from .library import Library
from .program import Program, TracedStep
from .steps import Apply

_OPERATORS: dict[str, Callable[..., Array]] = {
    **{"add": operator.add, "subtract": operator.sub, "multiply": operator.mul, "divide": operator.truediv},
    **{"floor_divide": operator.floordiv, "remainder": operator.mod, "power": operator.pow},
    **{"left_shift": operator.lshift, "right_shift": operator.rshift, "negative": operator.neg},
    **{"bitwise_and": operator.and_, "bitwise_or": operator.or_, "bitwise_xor": operator.xor},
    **{"equal": operator.eq, "not_equal": operator.ne, "less": operator.lt, "less_equal": operator.le},
    **{"greater": operator.gt, "greater_equal": operator.ge, "invert": operator.invert},
    "fma": lambda a, b, c: a * b + c,
    "complex": lambda re, im: re + 1j * im,
}


def refuse_gradient(program: Program) -> None:
    if program.lacks_gradient is not None:
        raise TypeError(
            f"{program.lacks_gradient} has no gradient, but one is being recorded. Only maps, a "
            "pipeline's transforms and moves, and a Merge or a Split of one radix that reads a table "
            "have them; pass tensor.detach() in PyTorch, or jax.lax.stop_gradient(x) in JAX"
        )


class _Framework(Library):
    def __init__(self, kind: Traced, tables: Sequence[Array]) -> None:
        self.kind, self.xp, self._tables = kind, kind.xp, tables

    def adopt(self, x: object) -> Array:
        return x if self.kind.owns(x) else self.kind.adopt(np.asarray(x))

    def moved(self, x: Array, source: int, destination: int) -> Array:
        return self.kind.moved(x, source, destination)

    def full(self, value: complex, like: Array) -> Array:
        return self.kind.full((), value, self.kind.type_of(like))

    def step(self, traced: TracedStep) -> Apply:
        graphs = traced.functor.graphs

        def member(name: str) -> Callable[..., Nested]:
            return lambda *x, at: tuple(
                self._evaluate(graphs[name], traced.tables, list(map(leaves_of, x)), at)
            )

        def node(*states: Nested, at: object) -> Nested:
            fields, count = member(f"node{len(states)}")(*states, at=at), len(states[0])
            return tuple(fields[first : first + count] for first in range(0, len(fields), count))

        if isinstance(traced.network, Map):
            return Apply(Members(traced.network, member("node"), ""), traced.extras)
        return Apply(Members(traced.network, node, "", member("enter"), member("leave"), traced.identity))

    def _evaluate(
        self,
        results: Sequence[Value],
        tables: Sequence[int],
        arguments: Sequence[Sequence[Array]],
        at: object,
    ) -> list[Array]:
        found: dict[Value, Array] = {}
        for value in graph_of(results):
            op, detail, args = value.op, value.detail, [found[each] for each in value.args]
            if op == "argument":
                found[value] = arguments[detail.place][detail.field]
            elif op == "position":
                found[value] = np.asarray(getattr(at, detail.name))
            elif op in ("literal", "number"):
                found[value] = np.array(detail if op == "literal" else detail[1], _type_in(NUMPY, value))
            elif op == "scalar":
                found[value] = self._tables[tables[detail]].reshape(())
            elif op == "load":
                found[value] = self.load(self._tables[tables[detail.table]], args[0])
            elif any(map(self.kind.owns, args)):
                found[value] = _computed(self.kind, value, *map(self.adopt, args))
            else:  # of positions and numbers alone, for which NumPy has all the integers that a kernel has
                with np.errstate(all="ignore"):
                    found[value] = np.asarray(_computed(NUMPY, value, *args), _type_in(NUMPY, value))
        return [found[value] for value in results]


def _type_in(kind: Kind, value: Value) -> str:
    return kind.widest_integer if value.type in (INDEX, "int64") else value.type


def _computed(kind: Kind, value: Value, *args: Array) -> Array:
    op, xp = value.op, kind.xp
    if op == "convert":
        return kind.convert(args[0], _type_in(kind, value))
    if op == "conj":
        return kind.conjugate(args[0])
    if op in ("min", "max"):
        return xp.where(args[1] < args[0] if op == "min" else args[0] < args[1], args[1], args[0])
    if op == "round":
        whole = xp.trunc(args[0])
        return xp.where(xp.abs(args[0] - whole) >= 0.5, whole + xp.sign(args[0]), whole)
    if op in ("floor_divide", "remainder"):
        is_zero = args[1] == 0
        return _OPERATORS[op](args[0], xp.where(is_zero, xp.ones_like(args[1]), args[1])) * ~is_zero
    if op == "mul_high":
        if kind is not NUMPY:
            raise TypeError("a function that calls mul_high on its data has no gradient")
        return ops.mul_high(*args)
    return (_OPERATORS.get(op) or getattr(xp, "where" if op == "select" else op))(*args)


def unfused(kind: Traced, program: Program, *arrays: Array) -> list[Array]:
    """What the program gives for its inputs, extra arrays and tables."""
    refuse_gradient(program)
    first_table = len(arrays) - program.tables
    library = _Framework(kind, arrays[first_table:])
    steps = [library.step(each) if isinstance(each, TracedStep) else each for each in program.stages]
    return leaves_of(run_steps(library, steps, arrays[:first_table], program.inputs, program.axes))


def is_differentiable(name: str) -> bool:
    return "float" in name or "complex" in name


def with_only(
    places: Sequence[int], kind: Traced, program: Program, arrays: Sequence[Array]
) -> Callable[..., Any]:
    """The program as a function of the arrays at those places, which gives its results of floating point."""

    def function(*chosen: Array) -> tuple[Array, ...]:
        given = dict(zip(places, chosen))
        results = unfused(kind, program, *(given.get(place, x) for place, x in enumerate(arrays)))
        return tuple(y for y, name in zip(results, program.dtypes) if is_differentiable(name))

    return function


def batched(
    kind: Traced,
    program: Program,
    arrays: Sequence[Array],
    places: Sequence[int | None],
    loop: Callable[..., Any],
) -> Sequence[Array]:
    """For vmap. Results have the batch first. `loop(f, xs)` stacks what f gives for each example of xs."""
    moved = [x if place is None else kind.moved(x, place, 0) for x, place in zip(arrays, places)]
    mapped = [i for i, place in enumerate(places) if place is not None]
    first_table = len(arrays) - program.tables
    if program.reads_problem or mapped[-1] >= first_table:

        def one(example: Sequence[Array]) -> Sequence[Array]:
            given = dict(zip(mapped, example))
            return kind.run_program(program, *(given.get(i, x) for i, x in enumerate(moved)))

        return list(loop(one, [moved[i] for i in mapped]))
    whole = dataclasses.replace(program, shape=(moved[mapped[0]].shape[0], *program.shape))
    return kind.run_program(
        whole, *(x if i in mapped or i >= first_table else x[None] for i, x in enumerate(moved))
    )

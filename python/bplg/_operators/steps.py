"""What a pipeline lists, and the steps that the package itself writes as operators."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from .. import ops
from .._errors import ArgumentError
from .._functors.calls import Member, Nested, checked, each_leaf, invoke, leaves_of, one_or_tuple, rebuilt
from .._functors.dtypes import BOOLEAN, COMPLEX, INTEGER, category
from .._functors.members import Members, identity_like
from .._functors.networks import Halves, Map, Merge, Port, Route, Tree, Wiring
from .._functors.values import as_result

_Given: TypeAlias = Any  # a traced value or an array, or a state or a position


@dataclass(frozen=True)
class Apply:
    op: Members
    extras: int = 0  # the arrays of a Map
    length: int | None = None  # to which a Map pads or truncates
    only_moves: bool = False


@dataclass(frozen=True)
class Transform:
    name: str
    inverse: bool = False
    norm: str = "backward"
    type: int = 0
    length: int = 0  # of an irfft
    scale: float = 1.0


@dataclass(frozen=True)
class Scan:
    function: Member | None


Step: TypeAlias = Apply | Transform | Scan


def functions_of(steps: Sequence[Step]) -> list[Member]:
    scans = [step.function for step in steps if isinstance(step, Scan) and step.function]
    return scans + [each for step in steps if isinstance(step, Apply) for each in step.op.functions()]


def resize(length: int) -> Apply:
    return Apply(Members(Map(), lambda *x: one_or_tuple(x), "resize"), length=length, only_moves=True)


def move(name: str, direction: int, wiring: Member) -> Apply:
    network = Route([Port(direction)], [Port()])
    return Apply(Members(network, lambda x: x, name, wiring=wiring), only_moves=True)


def conversion(dtype: str) -> Apply:
    return Apply(Members(Map(), lambda x: ops.convert(x, dtype), "convert"))


def _held(value: complex, name: str) -> complex:
    """An identity stands for an input, so it must fit the input's type."""
    if category(name) == COMPLEX:
        return value
    fits = value.imag == 0
    if category(name) <= INTEGER:
        least, most = (0, 1) if category(name) == BOOLEAN else (np.iinfo(name).min, np.iinfo(name).max)
        fits = fits and least <= value.real <= most and value.real == int(value.real)
    if not fits:
        raise ArgumentError(f"the identity is {value}, which an input of {name} does not hold")
    return value.real


def padding_values(op: Members, types: Sequence[str]) -> list[complex]:
    """A Merge's or a Split's identity, with a number for each input."""
    return list(map(_held, leaves_of(identity_like(op.identity, one_or_tuple(types))), types))


def padding(length: int, padded: int, values: Sequence[complex]) -> Apply:
    def node(x: _Given, at: _Given) -> Nested:
        fill = [ops.convert(value, field.type) for value, field in zip(values, leaves_of(x))]
        return ops.select(at.index < length, x, one_or_tuple(fill))

    network = Route([Port()], [Port()])
    return Apply(Members(network, node, "pad", wiring=lambda _: Wiring(padded, padded, [0], [0])))


def _combining(function: Member | None) -> Member:
    def combine(earlier: Nested, later: Nested) -> Nested:
        if function is None:
            return one_or_tuple(list(map(operator.add, leaves_of(earlier), leaves_of(later))))
        return checked(function, "op", invoke(function, "op(earlier, later)", [earlier, later]), earlier)

    return combine


def _entering(like: Nested) -> Member:
    """`like` is the form of the user's arrays, if it is not a flat tuple."""
    return lambda *x: one_or_tuple(x) if like is None else rebuilt(like, x)


def reduction(function: Member, like: Nested) -> Members:
    return Members(Tree(), _combining(function), "reduce", enter=_entering(like))


def _in_type_of(value: complex, field: _Given) -> _Given:
    return ops.convert(_held(value, field.type), field.type)


def exclusive_scan(function: Member, like: Nested, identity: Nested) -> Members:
    """Blelloch's own: a range's context is all that comes before it."""
    combine = _combining(function)

    return Members(
        Tree(causal=True),
        combine,
        "scan",
        enter=_entering(like),
        root=lambda total: each_leaf(_in_type_of, identity_like(identity, total), total),
        split=lambda before, left, _: (before, combine(before, left)),
        leave=lambda _, before: before,
    )


def inclusive_scan(function: Member | None, like: Nested = None) -> Members:
    """A summary is a range's first element and all the rest. A context is the result at the first."""
    combine = _combining(function)

    def between(left: Nested, right: Nested, cut: _Given) -> Nested:
        return ops.select(cut.left == 1, right[0], combine(left[1], right[0]))

    def node(left: Nested, right: Nested, cut: _Given) -> Nested:
        middle = between(left, right, cut)
        return left[0], ops.select(cut.right == 1, middle, combine(middle, right[1]))

    return Members(
        Tree(causal=True),
        node,
        "scan",
        enter=_entering(like),
        start=lambda x: (x, x),
        root=lambda summary: summary[0],
        split=lambda first, left, right, cut: (first, combine(first, between(left, right, cut))),
        leave=lambda _, result: result,
    )


def merging_scan(function: Member | None) -> Members:
    """It can share any step's kernel. Each element knows its prefix in its part, and the part's total."""
    combine = _combining(function)

    def node(a: Nested, b: Nested) -> Nested:
        total = combine(a[1], b[1])
        return (a[0], total), (combine(a[1], b[0]), total)

    def enter(*x: _Given) -> Nested:
        return (one_or_tuple(x),) * 2

    return Members(Merge(Halves), node, "scan", enter=enter, leave=lambda state: state[0], identity=0)


def _is_map(step: Step) -> bool:
    return isinstance(step, Apply) and isinstance(step.op.network, Map) and step.length is None


def with_scans(steps: Sequence[Step]) -> list[Apply | Transform]:
    """A Tree shares its pass over memory with maps alone. Beside any other step, a scan is a Merge."""
    make = inclusive_scan if sum(not _is_map(step) for step in steps) == 1 else merging_scan
    return [Apply(make(step.function)) if isinstance(step, Scan) else step for step in steps]


def _through(maps: Sequence[Apply], x: Nested, extras: Sequence[_Given], at: _Given) -> Nested:
    rest = iter(extras)
    for step in maps:
        given = [*leaves_of(x), *(next(rest) for _ in range(step.extras))]
        usage = f"the function({', '.join(f'x{i}' for i in range(len(given)))}[, at])"
        x = each_leaf(
            as_result, checked(step.op.node, "the function", invoke(step.op.node, usage, given, at=at))
        )
    return x


def with_maps_in_tree(steps: Sequence[Apply | Transform], inputs: int) -> tuple[list[Apply | Transform], int]:
    """If they are one Tree and maps, its enter and leave run those. Also gives the number of inputs then."""
    others = [i for i, step in enumerate(steps) if not _is_map(step)]
    applies = [step for step in steps if isinstance(step, Apply)]
    if (
        len(others) != 1
        or len(applies) < max(len(steps), 2)
        or not isinstance(applies[others[0]].op.network, Tree)
    ):
        return list(steps), inputs
    tree = applies[others[0]].op
    before, after = applies[: others[0]], applies[others[0] + 1 :]
    fused = after if tree.leave else []
    entered = inputs + sum(step.extras for step in before)

    def enter(*x: _Given, at: _Given) -> Nested:
        values = leaves_of(_through(before, x[:inputs], x[inputs:entered], at))
        element = (
            invoke(tree.enter, "enter(x, …[, at])", values, at=at) if tree.enter else one_or_tuple(values)
        )
        return element, *x[entered:]

    def start(element: Nested) -> Nested:
        return invoke(tree.start, "start(element)", element[:1]) if tree.start else element[0]

    def leave(element: Nested, context: Nested, at: _Given) -> Nested:
        assert tree.leave is not None
        result = invoke(tree.leave, "leave(element, context[, at])", [element[0], context], at=at)
        return _through(fused, each_leaf(as_result, checked(tree.leave, "leave", result)), element[1:], at)

    whole = Members(
        tree.network,
        tree.node,
        tree.name,
        enter,
        tree.leave and leave,
        start=start,
        root=tree.root,
        split=tree.split,
    )
    return [Apply(whole), *after[len(fused) :]], entered + sum(step.extras for step in fused)

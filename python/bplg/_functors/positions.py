"""The `at` of a function that is traced, and the proof that its reads of a table stay inside it.

An index that is linear in each of the positions that vary takes its extremes at their ends. It is checked
there before a run, and is then read unguarded. Any other is guarded, and reads zero outside the table.
"""

import itertools
import math
import operator
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from .._errors import ArgumentError
from .._kind import Array
from .calls import LackingAttributeError, refuse
from .dtypes import COMPLEX, INDEX, INTEGER, category
from .networks import Butterfly, Network, Stencil, prime_factors, radices_for, stencil_stages
from .values import Operand, Value, active_trace, common_type, converted, graph_of, unpacked

# The values that the positions take together: some one, and the others any of a range.
Domain: TypeAlias = Mapping[str, int | range]

_VARYING = ("index", "group", "problem", "step")
_EXACT: dict[str, Callable[..., int]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "negative": operator.neg,
    "multiply": operator.mul,
    "left_shift": lambda a, n: a << n if 0 <= n < 64 else 0,
    "right_shift": lambda a, n: a >> (n if 0 <= n < 64 else 63),
    "floor_divide": lambda a, b: a // b if b else 0,
    "remainder": lambda a, b: a % b if b else 0,
}


class Position(NamedTuple):
    name: str
    text: str  # in C++


class Load(NamedTuple):
    table: int
    is_guarded: bool
    is_linear: bool
    place: str  # in the user's code


def position(name: str, text: str | None = None) -> Value:
    return Value("position", (), INDEX, Position(name, text or name))


def _is_linear(index: Value) -> bool:
    varying: dict[Value, set[str]] = {}
    for value in graph_of([index]):
        parts = [varying[each] for each in value.args]
        varying[value] = set().union(*parts)
        if value.type != INDEX or (
            value.op not in _EXACT and value.op not in ("position", "literal", "number")
        ):
            return False
        if value.op == "position":
            if value.detail.name.startswith("index("):  # a tile may reach past the end of a volume
                return False
            varying[value] = {value.detail.name} & {*_VARYING}
        elif value.op in ("multiply", "left_shift"):
            if parts[0] & parts[1] if value.op == "multiply" else parts[1]:
                return False
        elif value.op not in ("add", "subtract", "negative") and varying[value]:
            return False
    return True


class Tables:
    """The part of an `at` that all have. On the padding of a line, every read is guarded."""

    def __init__(self, *, has_padding: bool = False) -> None:
        self._has_padding = has_padding

    def load(self, table: Array, i: Operand) -> Value:
        trace = active_trace()
        number = trace.table(table)
        if category(dtype := common_type([i], INTEGER)) != INTEGER:
            refuse(f"a table's index must be an integer, not {dtype}; use bplg.ops.convert")
        if category(trace.table_types[number]) == COMPLEX and trace.index_type == "int32":
            refuse("a Window, a Gather or a Serial reads only real tables; give each part a table of its own")
        index = converted(i, dtype)
        is_linear, caller = _is_linear(index), sys._getframe(1)
        place = f"{caller.f_code.co_filename}, line {caller.f_lineno}"
        load = Load(number, self._has_padding or not is_linear, is_linear, place)
        return unpacked(Value("load", (index,), trace.table_types[number], load))


class LineAt(Tables):
    """Where a function is in a network on lines."""

    def __getattr__(self, name: str) -> Value:
        if name in ("length", "span", "stage", "index", "group", "problem"):
            return position(name, "bplg::Size{at.stage}" if name == "stage" else f"at.{name}")
        refuse(
            f"`at` has length, span, stage, index, group, problem and load, but no {name}",
            LackingAttributeError,
        )


class VolumeAt(Tables):
    """Where it is in a volume."""

    def __init__(self, rank: int) -> None:
        super().__init__()
        self._rank = rank

    def index(self, axis: int) -> Value:
        return self._along("index", axis)

    def length(self, axis: int) -> Value:
        return self._along("length", axis)

    def _along(self, name: str, axis: int) -> Value:
        if not -self._rank <= operator.index(axis) < self._rank:
            refuse(f"at.{name} takes an axis from 0 to {self._rank - 1}, not {axis}")
        call = f"{name}({operator.index(axis) % self._rank})"
        return position(call, f"at.{call}")


def domains_of(network: Network, member: str, length: int, nodes: int, lines: int) -> Iterator[Domain]:
    """`length` is the network's. `nodes` counts a Route's nodes, or else the elements of data."""
    usual: Domain = dict(length=length, span=1, stage=0, group=0, index=range(nodes), problem=range(lines))
    if isinstance(network, Butterfly) and member.startswith("node"):
        radix = int(member[4:])
        spans = {1}
        for each in network.radices:
            spans = {span * each**power for span in spans for power in range(length.bit_length())}
            spans = {span for span in spans if length % span == 0}
        for span in sorted(spans):
            groups, rest = divmod(length, span * radix)
            if rest == 0 and radices_for(groups, network.radices) is not None:
                stage = prime_factors(span if network.kind == "merge" else groups)
                yield {**usual, "span": span, "stage": stage, "group": range(groups), "index": range(span)}
    elif isinstance(network, Stencil) and member == "node":
        for stage, (span, updated) in enumerate(stencil_stages(network.active, length)):
            yield {**usual, "span": span, "stage": stage, "index": updated}
    else:
        yield usual


def check_loads(
    results: Iterable[Value], domains: Iterable[Domain], tables: Sequence[Array], bits: int
) -> None:
    """`bits` is the width of an index."""
    loads = [value for value in graph_of(results) if value.op == "load" and value.detail.is_linear]
    graph = graph_of(load.args[0] for load in loads)
    names = {value.detail.name for value in graph if value.op == "position"}
    for domain in domains if loads else ():
        if any(domain[name] == range(0) for name in names):  # the function is never called
            continue
        ends = {
            name: {x[0], x[-1]} if isinstance(x := domain[name], range) else {x} for name in sorted(names)
        }
        for corner in itertools.product(*ends.values()):
            at = dict(zip(ends, corner))
            found: dict[int, int] = {}
            for value in graph:
                if value.op in _EXACT:
                    found[value.serial] = _EXACT[value.op](*(found[each.serial] for each in value.args))
                else:
                    found[value.serial] = at[value.detail.name] if value.op == "position" else _number(value)
            overflows = max(map(abs, found.values())) >> (bits - 1)
            for load in loads:
                entry, size = found[load.args[0].serial], math.prod(tables[load.detail.table].shape)
                if overflows or not 0 <= entry < size:
                    where = "".join(f", {name} = {number}" for name, number in at.items())
                    raise ArgumentError(
                        f"{load.detail.place}: at.load reads entry {entry} of a table of {size}"
                        f"{where.replace(',', ' at', 1)}{', which overflows' * bool(overflows)}; "
                        "give it a longer table, or bound the index by bplg.ops.min and max"
                    )


def _number(value: Value) -> int:
    return int(value.detail if value.op == "literal" else value.detail[1])

"""The C++ members of a Window, a Gather or a Serial."""

import math
import operator
from collections.abc import Sequence

from .._errors import ArgumentError
from .calls import Nested, leaves_of, one_or_tuple, refuse
from .dtypes import INTEGER, REAL, category, promoted, size_of, spelling_of
from .functor import Draft, Record, fields_of
from .members import Members
from .networks import Gather, Serial, Window
from .positions import VolumeAt, position
from .values import Operand, Value, common_type, converted


class _Neighbours:
    """The `x` of a Window with extents."""

    def __init__(self, extents: Sequence[int], types: Sequence[str]) -> None:
        self._extents, self._types = extents, types

    def __call__(self, *offsets: int) -> Nested:
        ranges = [range(-(extent // 2), extent - extent // 2) for extent in self._extents]
        numbers = [int(operator.index(each)) for each in offsets]
        if len(numbers) != len(ranges) or not all(map(operator.contains, ranges, numbers)):
            allowed = ", ".join(f"{each[0]} to {each[-1]}" for each in ranges)
            refuse(f"x takes an offset from the centre for each axis ({allowed}), but gets {offsets}")
        return one_or_tuple(fields_of(f"x({', '.join(map(str, numbers))})", self._types))

    def __len__(self) -> int:
        return math.prod(self._extents)

    def __getitem__(self, tap: int) -> Nested:
        return one_or_tuple(fields_of(f"x[{range(len(self))[operator.index(tap)]}]", self._types))


def _begin_fold(
    draft: Draft, op: Members, head: str, usage: str, given: Sequence[Nested], at: VolumeAt
) -> Record:
    first = (
        draft.call(op.start, usage, given, at=at) if op.start else 0 if op.identity is None else op.identity
    )
    state = Record(draft, "state", first)
    draft.define("start", head, state.write(first))
    return state


def _leave(draft: Draft, op: Members, state: Record, at: VolumeAt | None) -> None:
    draft.begin_function()
    last = state.read("state")
    if op.leave:
        last = (
            draft.call(op.leave, "leave(state[, at])", [last], at=at)
            if at
            else draft.call(op.leave, "leave(state)", [last])
        )
    draft.define("leave", f"auto leave(const V& state{', At at' if at else ''})", draft.give(last))


def _window(draft: Draft, op: Members, types: Sequence[str], at: VolumeAt) -> str:
    assert isinstance(op.network, Window)
    extents = op.network.extents
    if extents:
        fields = draft.give(draft.call(op.node, "node(x[, at])", [_Neighbours(extents, types)], at=at))
        draft.define("node", "auto operator()(const X& x, At at)", fields, lanes="decltype(x[0])")
        return f"Window<{', '.join(map(str, extents))}>"
    centre = one_or_tuple(fields_of("centre", types))
    state = _begin_fold(draft, op, "auto start(const V& centre, At at)", "start(centre[, at])", [centre], at)
    draft.begin_function()
    given = [state.read("state"), one_or_tuple(fields_of("x", types)), position("step", "tap")]
    result = draft.call(op.node, "node(state, x, tap[, at])", given, state.form, at=at)
    draft.define("node", "V fold(const V& state, const X& x, int tap, At at)", state.write(result))
    _leave(draft, op, state, at)
    return "Window<>"


def _gather(draft: Draft, op: Members, types: Sequence[str], at: VolumeAt) -> str:
    rank = op.network.rank
    if len(types) != 1:
        raise ArgumentError(f"a Gather takes one array, but gets {len(types)}; read the others by at.load")
    draft.facts["reads"] = types

    def x(*coordinates: Operand) -> Value:
        if len(coordinates) != rank or category(common_type(coordinates)) > REAL:
            refuse(f"x takes a real coordinate for each of the Gather's {rank} axes")
        own = [common_type([each], INTEGER) for each in coordinates]
        args = [
            converted(each, "int64" if name.startswith("uint") else name)
            for each, name in zip(coordinates, own)
        ]
        dtype = "int32" if types[0] == "bool" else types[0]
        if category(dtype) < REAL and category(between := common_type(args)) == REAL:
            dtype = promoted(between, draft.trace.widths.real)
            draft.facts["reads"] = [dtype]  # the engine then converts the integers as it loads them
        return Value("sample", args, dtype)

    draft.members.append(
        f"BPLG_FN int count() const {{ return {draft.parameter(1 if op.count is None else op.count)}; }}"
    )
    state = _begin_fold(draft, op, "auto start(At at)", "start([at])", [], at)
    draft.begin_function()
    given = [state.read("state"), x, position("step")]
    result = draft.call(op.node, "node(state, x, step[, at])", given, state.form, at=at)
    draft.define("node", "V fold(const V& state, const X& x, int step, At at)", state.write(result))
    _leave(draft, op, state, at)
    return f"Gather<{rank}>"


def _serial(draft: Draft, op: Members, types: Sequence[str], at: VolumeAt) -> str:
    assert isinstance(op.network, Serial)
    first = one_or_tuple(fields_of("first", types))
    state = _begin_fold(draft, op, "auto start(const V& first, At at)", "start(first[, at])", [first], at)
    draft.begin_function()
    given = [state.read("state"), one_or_tuple(fields_of("x", types))]
    result = draft.call(op.node, "node(state, x[, at])", given, state.form, at=at)
    draft.define("node", "V next(const V& state, const X& x, At at)", state.write(result))
    _leave(draft, op, state, at)
    draft.members.append(
        f"template <class V>\nusing Output = {draft.spread_type([x.type for x in draft.graphs['leave']])};"
    )
    draft.members.append(
        "template <class Line>\nBPLG_FN void operator()(const Line& line) const {\n"
        f"  bplg::numpy::walk<{str(op.network.reverse).lower()}>(*this, line);\n}}"
    )
    draft.facts["state_bytes"] = size_of([draft.trace.held_in(name) for name in types])
    return "Serial<>"


def _skewed(draft: Draft, op: Members, types: Sequence[str], _: VolumeAt) -> str:
    assert isinstance(op.network, Serial)
    skew, zeros = op.network.skew, 0 if op.identity is None else op.identity
    if any(leaves_of(zeros)):
        raise ArgumentError(
            "outside the volume, the states of a Serial with a skew are zeros; so must its identity be"
        )
    state = Record(draft, "state", zeros)

    def above(offset: int) -> Nested:
        if not -skew <= (offset := int(operator.index(offset))) < skew:
            refuse(f"above takes an offset from {-skew} to {skew - 1}, but gets {offset}")
        return state.read(f"above({offset})")

    draft.members.append(f"template <class V>\nusing State = {spelling_of(state.held)};")
    given = [state.read("left"), above, one_or_tuple(fields_of("x", types))]
    result = draft.call(op.node, "node(left, above, x)", given, state.form)
    draft.define("node", "V operator()(const V& left, const A& above, const X& x)", state.write(result))
    _leave(draft, op, state, None)
    draft.facts.update(skew=skew, state_bytes=size_of(state.held))
    return f"Serial<{skew}>"


def write_volume_members(draft: Draft, op: Members, types: Sequence[str], rank: int) -> str:
    """Returns the network, in C++."""
    network = op.network
    if max(map(category, types)) > REAL:
        raise TypeError(f"a {type(network).__name__} takes real arrays; pass z.real and z.imag")
    write = (
        _window
        if isinstance(network, Window)
        else _gather
        if isinstance(network, Gather)
        else _skewed
        if rank == 2
        else _serial
    )
    spelling = write(draft, op, types, VolumeAt(rank))
    if max(map(category, leaves_of(draft.result))) > REAL:
        raise TypeError(f"a {type(network).__name__} gives real results; return z.real and z.imag")
    return spelling

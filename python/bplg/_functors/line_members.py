"""The C++ members of an operator on lines, for each network."""

from collections.abc import Sequence

from .calls import checked, is_tuple, leaves_of, one_or_tuple, rebuilt
from .dtypes import size_of, value_type
from .functor import Draft, Record, fields_of, stored
from .members import Members, identity_like
from .networks import Butterfly, Map, Mirror, Port, Route, Stencil, Tree, width_of
from .positions import LineAt, position
from .printer import Body
from .values import Value, graph_of


def _inputs(draft: Draft, types: Sequence[str]) -> tuple[str, list[Value], str]:
    """For a function of one value of each array: its parameters in C++, the values, and its usage."""
    draft.begin_function()
    head = ", ".join(f"{f'V{i}' if i else 'V'} x{i}" for i in range(len(types)))
    values = [fields_of(f"x{i}", [name], i)[0] for i, name in enumerate(types)]
    return head, values, f"({', '.join(f'x{i}' for i in range(len(types)))}[, at])"


def _assign(body: Body, targets: Sequence[str], states: Sequence[Sequence[Value]]) -> list[str]:
    """All are computed before any is written."""
    names = [body.named(body.packed(state)) for state in states]
    return [f"{target} = {name};" for target, name in zip(targets, names)]


def _define_node(draft: Draft, name: str, head: str, target: str, states: Sequence[Sequence[Value]]) -> None:
    targets = [f"{target}[{i}]" for i in range(len(states))]
    draft.define(name, head, leaves_of(states), lambda body: _assign(body, targets, states))


def _map(draft: Draft, op: Members, types: Sequence[str]) -> str:
    head, values, usage = _inputs(draft, types)
    result = draft.call(op.node, f"the function{usage}", values, at=LineAt())
    draft.define("node", f"auto operator()({head}[, At at])", draft.give(result))
    return "Map"


def _enter(draft: Draft, op: Members, types: Sequence[str], at: LineAt) -> Record:
    head, values, usage = _inputs(draft, types)
    first = draft.call(op.enter, f"enter{usage}", values, at=at) if op.enter else one_or_tuple(values)
    state = Record(draft, "state", first)
    draft.graphs["enter"] = fields = state.write(first)
    draft.facts["enters"] = op.enter is not None or state.types != list(types)
    if draft.facts["enters"]:
        draft.define("enter", f"auto enter({head}[, At at])", fields)
    return state


def _leave(draft: Draft, op: Members, state: Record, at: LineAt) -> None:
    draft.begin_function()
    last = state.read("state")
    result = draft.call(op.leave, "leave(state[, at])", [last], at=at) if op.leave else last
    draft.graphs["leave"] = fields = draft.give(result)
    draft.facts.update(
        state=value_type(state.held), leaves=op.leave is not None or [x.type for x in fields] != state.held
    )
    if draft.facts["leaves"]:
        draft.define("leave", "auto leave(const V& state[, At at])", fields)


def _meeting(draft: Draft, op: Members, state: Record, radix: int) -> list[list[Value]]:
    draft.begin_function()
    x = [state.read(f"x[{q}]", q) for q in range(radix)]
    usage = "node(a, b[, at])" if radix == 2 else f"node(x0, …, x{radix - 1}[, at])"
    return [state.write(each) for each in draft.call(op.node, usage, x, (state.form,) * radix, at=LineAt())]


def _butterfly(draft: Draft, op: Members, types: Sequence[str]) -> str:
    network = op.network
    assert isinstance(network, Butterfly)
    at = LineAt(has_padding=op.identity is not None)
    state = _enter(draft, op, types, at)
    for radix in network.radices:
        head = f"void operator()(V (&x)[{radix}], At at)"
        _define_node(draft, f"node{radix}", head, "x", _meeting(draft, op, state, radix))
    _leave(draft, op, state, at)
    draft.facts.update(
        interleaved=network.order.name == "Interleaved", radices=sum(1 << r for r in network.radices)
    )
    return f"{type(network).__name__}<bplg::{network.order.name}>"


def _stencil(draft: Draft, op: Members, types: Sequence[str]) -> str:
    assert isinstance(op.network, Stencil)
    state = _enter(draft, op, types, LineAt())
    draft.define("boundary", "V boundary()", state.write(identity_like(op.identity, state.form)))
    draft.begin_function()
    x = [state.read(name) for name in ("left", "self", "right")]
    result = draft.call(op.node, "node(left, self, right[, at])", x, state.form, at=LineAt())
    draft.define(
        "node", "V operator()(const V& left, const V& self, const V& right, At at)", state.write(result)
    )
    _leave(draft, op, state, LineAt())
    draft.facts["active"] = op.network.active.name
    return f"Stencil<bplg::{op.network.active.name}>"


def _ports(ports: Sequence[Port]) -> str:
    return f"bplg::Ports<{', '.join(f'bplg::Port<{each.direction}, {each.width}>' for each in ports)}>"


def _route(draft: Draft, op: Members, types: Sequence[str]) -> str:
    """A Mirror is printed as the Route that it is, so that its results may have another type."""
    network = op.network
    assert isinstance(network, (Route, Mirror))
    reads, writes = width_of(network.reads), width_of(network.writes)
    x = [one_or_tuple(fields_of(f"x[{i}]", types, i)) for i in range(reads)]
    usage = "node(a, b[, at])" if reads == 2 else f"node({', '.join(f'x{i}' for i in range(reads))}[, at])"
    result = draft.call(op.node, usage, x, at=LineAt())
    if writes == 1:
        result = [result]
    else:
        like = result[0] if is_tuple(result) else 0
        checked(op.node, "node", result, (like,) * writes)
    output = Record(draft, "output", result[0])
    y = [draft.give(rebuilt(output.form, output.widen(each))) for each in result]
    draft.members.append(f"template <class V>\nusing Output = {draft.spread_type([x.type for x in y[0]])};")
    head = f"void operator()(const V (&x)[{reads}], Output<V> (&y)[{writes}], At at)"
    _define_node(draft, "node", head, "y", y)
    return f"Route<{_ports(network.reads)}, {_ports(network.writes)}>"


class _Cut:
    @property
    def left(self) -> Value:
        return position("cut.left")

    @property
    def right(self) -> Value:
        return position("cut.right")


def _saved_for(results: Sequence[Value], context_place: int) -> list[Value]:
    """What a split needs of the two summaries. All that it computes from them alone is left to the merge."""
    late: set[Value] = set()
    for value in graph_of(results):
        if (value.op == "argument" and value.detail.place == context_place) or late.intersection(value.args):
            late.add(value)
    needed = {*results, *(each for value in late for each in value.args)}
    return sorted((value for value in needed - late if value.varies), key=lambda value: value.serial)


def _replaced(results: Sequence[Value], replacements: dict[Value, Value]) -> list[Value]:
    for value in graph_of(results):
        if value not in replacements and any(each in replacements for each in value.args):
            args = [replacements.get(each, each) for each in value.args]
            replacements[value] = Value(value.op, args, value.type, value.detail)
    return [replacements.get(value, value) for value in results]


def _tree(draft: Draft, op: Members, types: Sequence[str]) -> str:
    assert isinstance(op.network, Tree)
    element = _enter(draft, op, types, LineAt())
    draft.begin_function()
    x = element.read("element")
    first = draft.call(op.start, "start(element)", [x]) if op.start else x
    summary = Record(draft, "summary", first)
    draft.define("start", "auto start(const V& element)", summary.write(first))

    draft.begin_function()
    total = summary.read("total")
    top = (
        draft.call(op.root, "root(summary[, length])", [total], length=position("length"))
        if op.root
        else total
    )
    context = Record(draft, "context", top)
    draft.define(
        "root", "auto root(V& total, bplg::Size length)", context.write(top) if op.split else draft.give(top)
    )
    held = [draft.trace.held_in(x.type) for x in draft.graphs["root"]]
    facts = {
        "summary": size_of(summary.held),
        "context": size_of(held),
        "factors": 1,
        "reduces": not op.split,
    }

    draft.begin_function()
    parts = [summary.read("left"), summary.read("right")]
    merged = summary.write(draft.call(op.node, "node(left, right[, cut])", parts, summary.form, cut=_Cut()))
    head = "merge(V& left, const V& right, bplg::Cut cut)"
    if op.split is None or op.leave is None:
        draft.define("merge", f"void {head}", merged, lambda body: _assign(body, ["left"], [merged]))
    else:
        usage, like = "split(context, left, right[, cut])", (context.form,) * 2
        contexts = draft.call(op.split, usage, [context.read("whole", 1), *parts], like, cut=_Cut())
        both = [field for each in contexts for field in context.write(each)]
        saved = _saved_for(both, 1) or leaves_of(parts)[:1]
        factors = list(map(stored, saved))

        def finish_merge(body: Body) -> list[str]:
            name = body.named(body.packed(factors))
            return [*_assign(body, ["left"], [merged]), f"return {name};"]

        draft.define("merge", f"auto {head}", [*merged, *factors], finish_merge)
        both = _replaced(both, dict(zip(saved, fields_of("saved", [each.type for each in saved]))))
        left, right = both[: len(held)], both[len(held) :]

        def finish_split(body: Body) -> list[str]:
            name = body.named(body.packed(right))
            return [*_assign(body, ["whole"], [left]), f"return {name};"]

        draft.define("split", "V split(V& whole, const F& saved, bplg::Cut cut)", both, finish_split)
        facts["factors"] = size_of([draft.trace.held_in(each.type) for each in factors])

        draft.begin_function()
        known = [element.read("element"), context.read("context")]
        result = draft.call(op.leave, "leave(element, context[, at])", known, at=LineAt())
        draft.define("leave", "auto leave(const V& element, const C& context[, At at])", draft.give(result))
    draft.facts["tree"] = facts | {"causal": bool(op.network.causal), "takes_at": draft.facts["takes_at"]}
    return "Tree"


def write_line_members(draft: Draft, op: Members, types: Sequence[str]) -> str:
    """Returns the network, in C++."""
    writers = {
        Map: _map,
        Butterfly: _butterfly,
        Stencil: _stencil,
        Mirror: _route,
        Route: _route,
        Tree: _tree,
    }
    return next(write for kind, write in writers.items() if isinstance(op.network, kind))(draft, op, types)

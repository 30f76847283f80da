"""Each network on lines by its plain definition, a stage at a time on whole arrays.

It is the reference, on NumPy's arrays, and is what PyTorch and JAX differentiate, on theirs. It shares
nothing with the engine. The lines lie along the last axis, and a state is an array or a tuple of them.
"""

import math
from collections.abc import Sequence
from types import SimpleNamespace

import numpy as np

from .. import _families, fft
from .._errors import ArgumentError
from .._functors.calls import (
    Member,
    Nested,
    checked,
    each_leaf,
    invoke,
    is_tuple,
    leaves_of,
    one_or_tuple,
    rebuilt,
)
from .._functors.members import Members, identity_like
from .._functors.networks import (
    Butterfly,
    Interleaved,
    Mirror,
    Port,
    Route,
    Stencil,
    Tree,
    padded_length,
    prime_factors,
    radices_for,
    stencil_stages,
)
from .._kind import Array, Shape
from .library import Library, positions
from .steps import Apply, Transform


class _Lines:
    def __init__(self, library: Library, op: Members, values: Sequence[Array]) -> None:
        self.library, self.xp, self.op, self.values = library, library.xp, op, values
        self.batch, self.length = tuple(values[0].shape[:-1]), values[0].shape[-1]

    def at(self, index: Array, *, span: int = 1, stage: int = 0, group: Array = 0) -> SimpleNamespace:
        problem = np.arange(math.prod(self.batch)).reshape(self.batch + (1,) * max(1, np.ndim(group)))
        known = dict(length=self.length, span=span, stage=stage, index=index, group=group, problem=problem)
        return SimpleNamespace(**{name: positions(x) for name, x in known.items()}, load=self.library.load)

    def call(
        self,
        function: Member | None,
        usage: str,
        arguments: Sequence[Nested],
        lengths: Shape,
        like: Nested = None,
        **optional: object,
    ) -> Nested:
        """Without a function, it is the arguments."""
        if function is None:
            return one_or_tuple(arguments)
        arguments = each_leaf(self.library.adopt, arguments)
        result = checked(
            function, usage.partition("(")[0], invoke(function, usage, arguments, **optional), like
        )
        return self.library.spread(result, self.batch + lengths)

    def each(self, function: Member | None, usage: str, arguments: Sequence[Nested]) -> Nested:
        return self.call(function, usage, arguments, (self.length,), at=self.at(np.arange(self.length)))

    def enter(self) -> Nested:
        return self.each(self.op.enter, "enter(x, …[, at])", self.values)

    def leave(self, state: Nested) -> Nested:
        return self.each(self.op.leave, "leave(state[, at])", [state])

    def butterfly(self, network: Butterfly) -> Nested:
        given, self.length = self.length, padded_length(self.length, network.radices)
        if self.length != given:
            if self.op.identity is None:
                raise ArgumentError(
                    f"the length {given} is not a product of the radices, and {self.op.name} has no identity"
                )
            fills = leaves_of(identity_like(self.op.identity, one_or_tuple(self.values)))
            self.values = [
                self.library.taken(x, np.arange(self.length), fill) for x, fill in zip(self.values, fills)
            ]
        radices = radices_for(self.length, network.radices) or []
        stages = [(math.prod(radices[:i]), radix) for i, radix in enumerate(radices)]
        state = self.enter()
        for span, radix in stages if network.kind == "merge" else reversed(stages):
            state = self._stage(network, state, span, radix)
        return each_leaf(lambda x: x[..., :given], self.leave(state))

    def _stage(self, network: Butterfly, state: Nested, span: int, radix: int) -> Nested:
        """Whole results lie as (group, q, k), and so do their parts, or in Interleaved as (q, group, k)."""
        groups, merges = self.length // (span * radix), network.kind == "merge"
        parts_axis = -3 if network.order is Interleaved else -2
        read_axis, write_axis = (parts_axis, -2) if merges else (-2, parts_axis)
        shape = self.batch + ((radix, groups, span) if read_axis == -3 else (groups, radix, span))
        whole = (slice(None),) * (-1 - read_axis)
        legs = [each_leaf(lambda x, q=q: x.reshape(shape)[(..., q, *whole)], state) for q in range(radix)]
        stage = prime_factors(span if merges else groups)
        at = self.at(np.arange(span), span=span, stage=stage, group=np.arange(groups)[:, None])
        results = self.call(self.op.node, "node(a, b[, at])", legs, (groups, span), (state,) * radix, at=at)
        joined = each_leaf(
            lambda *x: self.xp.stack(x, write_axis).reshape(*self.batch, self.length), *results
        )
        return rebuilt(state, leaves_of(joined))

    def stencil(self, network: Stencil) -> Nested:
        state = self.enter()
        outside = identity_like(self.op.identity, state)
        for stage, (span, updated) in enumerate(stencil_stages(network.active, self.length)):
            index = np.array(updated)
            near = [
                each_leaf(lambda x, fill, i=index + d: self.library.taken(x, i, fill), state, outside)
                for d in (-span, 0, span)
            ]
            at = self.at(index, span=span, stage=stage)
            new = self.call(self.op.node, "node(left, self, right[, at])", near, index.shape, state, at=at)
            state = each_leaf(lambda x, y, i=index: _with_elements(x, i, y), state, new)
        return self.leave(state)

    def route(self, network: Route | Mirror) -> Nested:
        wiring = self.op.wiring_for(self.length)
        nodes = np.arange(wiring.nodes)

        def touched(ports: Sequence[Port], offsets: Sequence[int]) -> list[Array]:
            return [
                first + port.direction * port.width * nodes + i
                for port, first in zip(ports, offsets)
                for i in range(port.width)
            ]

        reads = [i % self.length if wiring.wraps else i for i in touched(network.reads, wiring.reads)]
        x = [one_or_tuple([self.library.taken(each, i) for each in self.values]) for i in reads]
        writes = np.concatenate(touched(network.writes, wiring.writes))
        y = self.call(self.op.node, "node(x, …[, at])", x, nodes.shape, at=self.at(nodes))
        y = (
            [y]
            if len(writes) == len(nodes)
            else checked(self.op.node, "node", y, (y[0] if is_tuple(y) else y,) * (len(writes) // len(nodes)))
        )
        elements, first_writers = np.unique(writes, return_index=True)
        order = first_writers[(elements >= 0) & (elements < wiring.length)]
        if len(order) != wiring.length:
            raise ArgumentError(f"the wiring of {self.op.name} leaves elements unwritten")
        return each_leaf(lambda *each: self.library.taken(self.xp.concatenate(each, -1), order), *y)

    def tree(self) -> Nested:
        elements = self.enter()
        summaries = self.call(self.op.start, "start(element)", [elements], (self.length,))
        contexts = self._contexts(summaries, np.ones(self.length, int))
        return (
            contexts
            if self.op.leave is None
            else self.each(self.op.leave, "leave(element, context[, at])", [elements, contexts])
        )

    def _contexts(self, summaries: Nested, sizes: Array) -> Nested:
        """Of ranges that merge in pairs, while an odd last one waits. A reduction has only the root's."""
        op, pairs = self.op, len(sizes) // 2
        if pairs == 0:
            return self.call(
                op.root, "root(summary[, length])", [summaries], (1,), length=positions(self.length)
            )
        parts = slice(0, 2 * pairs, 2), slice(1, 2 * pairs, 2), slice(2 * pairs, None)
        left, right, odd = (each_leaf(lambda x, part=part: x[..., part], summaries) for part in parts)
        cut = SimpleNamespace(left=positions(sizes[parts[0]]), right=positions(sizes[parts[1]]))
        merged = self.call(op.node, "node(left, right[, cut])", [left, right], (pairs,), left, cut=cut)
        above = self._contexts(
            each_leaf(lambda rest, x: np.concatenate([x, rest], -1), odd, merged),
            np.concatenate([cut.left + cut.right, sizes[parts[2]]]),
        )
        if op.split is None:
            return above
        whole = each_leaf(lambda x: x[..., :pairs], above)
        both = self.call(
            op.split,
            "split(context, left, right[, cut])",
            [whole, left, right],
            (pairs,),
            (whole,) * 2,
            cut=cut,
        )
        return each_leaf(
            lambda rest, a, b: np.concatenate(
                [np.stack([a, b], -1).reshape(*self.batch, 2 * pairs), rest[..., pairs:]], -1
            ),
            above,
            *both,
        )


def _with_elements(x: Array, index: Array, values: Array) -> Array:
    changed = x.astype(np.result_type(x, values))
    changed[..., index] = values
    return changed


def _transformed(step: Transform, x: Array) -> Array:
    if step.name == "wht":
        return _families.wht(x, scale=step.scale)
    function = getattr(fft, "i" + step.name if step.inverse and step.name != "irfft" else step.name)
    if step.type:
        return function(x, step.type, norm=step.norm)
    return function(x, step.length or None, norm=step.norm)


def _applied(library: Library, step: Apply, values: Sequence[Array]) -> Nested:
    lines, network = _Lines(library, step.op, values), step.op.network
    if isinstance(network, Butterfly):
        return lines.butterfly(network)
    if isinstance(network, Stencil):
        return lines.stencil(network)
    if isinstance(network, (Route, Mirror)):
        return lines.route(network)
    if isinstance(network, Tree):
        return lines.tree()
    result = lines.each(step.op.node, "the function(x, …[, at])", values)
    return (
        result
        if step.length is None
        else each_leaf(lambda x: library.taken(x, np.arange(step.length or 0)), result)
    )


def run_steps(
    library: Library,
    steps: Sequence[Apply | Transform],
    arrays: Sequence[Array],
    inputs: int,
    axes: Sequence[int],
) -> Nested:
    """The arrays have one rank. After the `inputs` come the extra arrays of the maps."""
    result = tuple(arrays[:inputs])
    for axis in axes:
        values, extras = (
            [library.moved(x, axis, -1) for x in each] for each in (leaves_of(result), arrays[inputs:])
        )
        shape = np.broadcast_shapes(*(tuple(x.shape) for x in values), *((*x.shape[:-1], 1) for x in extras))
        result = library.spread(values, shape)
        for step in steps:
            values = leaves_of(result)
            if isinstance(step, Transform):
                if len(values) != 1:
                    raise TypeError(f"{step.name} takes one value, but gets {len(values)}")
                result = _transformed(step, values[0])
            else:
                values += library.spread(extras[: step.extras], tuple(values[0].shape))
                result, extras = _applied(library, step, values), extras[step.extras :]
        result = each_leaf(lambda x, axis=axis: library.moved(x, -1, axis), result)
    return result

"""A Window, a Gather and a Serial by their plain definitions, on the last axes of NumPy's arrays."""

import itertools
import math
from collections.abc import Sequence
from types import SimpleNamespace

import numpy as np

from .._functors.calls import Member, Nested, checked, each_leaf, invoke, one_or_tuple
from .._functors.members import Members
from .._functors.networks import Gather, Serial, Window
from .._kind import Array, Shape
from .library import Library, Numbers, positions
from .request import VolumeOptions

_PADDINGS = {
    "reflect": "symmetric",
    "nearest": "edge",
    "mirror": "reflect",
    "wrap": "wrap",
}
_NUMPY = Library()


def _at(indices: Sequence[Array], lengths: Shape) -> SimpleNamespace:
    index, length = ([positions(each, "int32") for each in both] for both in (indices, lengths))
    return SimpleNamespace(index=index.__getitem__, length=length.__getitem__, load=_NUMPY.load)


def _kept(x: Array) -> Array:
    return x if isinstance(x, (int, float, Numbers)) else _NUMPY.adopt(x)


def _call(
    function: Member, usage: str, arguments: Sequence[object], like: Nested = None, **optional: object
) -> Nested:
    result = checked(function, usage.partition("(")[0], invoke(function, usage, arguments, **optional), like)
    return each_leaf(_kept, result)


def _first_state(op: Members, usage: str, arguments: Sequence[Nested], at: object) -> Nested:
    return _call(op.start, usage, arguments, at=at) if op.start else 0 if op.identity is None else op.identity


def _left(op: Members, state: Nested, **optional: object) -> Nested:
    return _call(op.leave, "leave(state[, at])", [state], **optional) if op.leave else state


def _padded(x: Array, widths: Sequence[tuple[int, int]], options: VolumeOptions) -> Array:
    if options.border != "constant":
        mode: Array = _PADDINGS[options.border]
        return np.pad(x, widths, mode)
    constant: Array = options.constant
    if x.dtype.kind in "iu":  # it is rounded and saturated
        limits = np.iinfo(x.dtype)
        constant = round(max(limits.min, min(limits.max, float(np.nan_to_num(constant)))))
    return np.pad(x, widths, constant_values=np.array(constant, x.dtype))


class _Neighbours:
    def __init__(self, values: Sequence[Array], extents: Shape, options: VolumeOptions) -> None:
        self._extents, self._lengths = extents, values[0].shape[-len(extents) :]
        widths = [(0, 0)] * (values[0].ndim - len(extents)) + [(n // 2, (n - 1) // 2) for n in extents]
        self._padded = [_NUMPY.adopt(_padded(x, widths, options)) for x in values]

    def __call__(self, *offsets: int) -> Nested:
        corner = [offset + extent // 2 for offset, extent in zip(offsets, self._extents)]
        return self[int(np.ravel_multi_index(corner, self._extents))]

    def __len__(self) -> int:
        return math.prod(self._extents)

    def __getitem__(self, tap: int) -> Nested:
        corner = np.unravel_index(range(len(self))[tap], self._extents)
        box = [slice(first, first + length) for first, length in zip(corner, self._lengths)]
        return one_or_tuple([x[(..., *box)] for x in self._padded])


def _window(
    op: Members, values: Sequence[Array], extents: Shape, options: VolumeOptions, at: object
) -> Nested:
    x = _Neighbours(values, extents, options)
    if not options.extents:
        return _call(op.node, "node(x[, at])", [x], at=at)
    state = _first_state(op, "start(centre[, at])", [one_or_tuple(values)], at)
    for tap, place in enumerate(np.flatnonzero(options.mask or np.ones(extents))):
        state = _call(
            op.node,
            "node(state, x, tap[, at])",
            [state, x[int(place)], positions(tap, "int32")],
            state,
            at=at,
        )
    return _left(op, state, at=at)


def _gather(op: Members, volume: Array, lengths: Shape, at: object) -> Nested:
    rank = len(lengths)
    batch, sizes = volume.shape[:-rank], volume.shape[-rank:]
    lines = [each.reshape(each.shape + (1,) * rank) for each in np.indices(batch, sparse=True)]

    def element(index: Sequence[Array]) -> Array:
        inside = [(i >= 0) & (i < size) for i, size in zip(index, sizes)]
        found = volume[(*lines, *(np.where(ok, i, 0).astype(int) for ok, i in zip(inside, index)))]
        return np.where(np.all(np.broadcast_arrays(*inside), 0), found, found.dtype.type(0))

    def cells(coordinate: Array) -> list[tuple[Array, Array]]:
        if np.asarray(coordinate).dtype.kind != "f":
            return [(coordinate, 1)]
        near = np.clip(np.nan_to_num(coordinate, nan=-1), -1, max(sizes))
        whole = np.floor(near)
        return [(whole, 1 - (near - whole)), (whole + 1, near - whole)]

    def x(*coordinates: Array) -> Array:
        corners = (list(zip(*corner)) for corner in itertools.product(*map(cells, coordinates)))
        return _NUMPY.adopt(sum(element(index) * math.prod(weights) for index, weights in corners))

    state = _first_state(op, "start([at])", [], at)
    for step in range(1 if op.count is None else op.count):
        state = _call(
            op.node, "node(state, x, step[, at])", [state, x, positions(step, "int32")], state, at=at
        )
    return _left(op, state, at=at)


def _stacked(results: Sequence[Nested], shape: Shape) -> Nested:
    return each_leaf(lambda *each: np.stack([np.broadcast_to(y, shape) for y in each], len(shape)), *results)


def _serial(op: Members, network: Serial, values: Sequence[Array]) -> Nested:
    *batch, length = values[0].shape
    results, state = {}, None
    for i in reversed(range(length)) if network.reverse else range(length):
        x, at = one_or_tuple([each[..., i] for each in values]), _at([i], (length,))
        state = _first_state(op, "start(first[, at])", [x], at) if state is None else state
        state = _call(op.node, "node(state, x[, at])", [state, x], state, at=at)
        results[i] = _left(op, state, at=at)
    return _stacked([results[i] for i in range(length)], tuple(batch))


def _skewed(op: Members, values: Sequence[Array]) -> Nested:
    *batch, rows, length = values[0].shape
    zeros = 0 if op.identity is None else op.identity
    states: dict[tuple[int, int], Nested] = {}
    for row, i in np.ndindex(rows, length):
        x = one_or_tuple([each[..., row, i] for each in values])
        given = [
            states.get((row, i - 1), zeros),
            lambda d, row=row, i=i: states.get((row - 1, i + d), zeros),
            x,
        ]
        states[row, i] = _call(op.node, "node(left, above, x)", given, zeros)
    flat = _stacked([_left(op, state) for state in states.values()], tuple(batch))
    return each_leaf(lambda y: y.reshape(values[0].shape), flat)


def run_volume(
    op: Members, values: Sequence[Array], shape: Shape, rank: int, options: VolumeOptions
) -> Nested:
    """`shape` is that of the result."""
    network, lengths = op.network, shape[-rank:]
    at = _at(np.indices(lengths, sparse=True), lengths)
    if isinstance(network, Window):
        result = _window(op, values, network.extents or options.extents, options, at)
    elif isinstance(network, Gather):
        result = _gather(op, values[0], lengths, at)
    else:
        assert isinstance(network, Serial)
        result = _skewed(op, values) if network.skew else _serial(op, network, values)
    return _NUMPY.spread(result, shape)

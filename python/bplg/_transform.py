"""The one path that every function of bplg.fft takes to the library."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, SupportsIndex, TypeAlias

import numpy as np

from . import _core
from ._arguments import (
    COMPLEX_OF,
    REAL_OF,
    Integers,
    Lengths,
    as_length,
    axes_and_lengths,
    floating_type,
    lengths_for,
    one_axis,
    readable_as,
    too_few_points,
    with_lengths,
    written_type,
)
from ._errors import ArgumentError, AxisError, RepeatedAxisError
from ._kind import NUMPY, Array, Shape
from ._kinds import traceable_kind_of
from ._repeats import REPEATS, key_of, remember
from ._runtime import Kept
from ._traced import Traced
from ._tracing import traceable

_Lines: TypeAlias = tuple[list[int], list[int]]  # the axes, and the lengths of the transforms

_NORMS = {None: 0, "backward": 0, "ortho": 1, "forward": 2}  # as bplg::Norm, so 2 - n swaps the directions
# NumPy's transforms of several axes, and what each does along all but the last of them.
_COMPLEX_STEP = {"fftn": "fft", "ifftn": "ifft", "rfftn": "fft", "irfftn": "ifft"}


@dataclass(frozen=True, slots=True)
class Transform:
    run: Callable[..., None]
    needs_real: bool = False
    gives_complex: bool = False
    halves_input: bool = False  # which holds bins 0 to n/2 along the last of the axes
    halves_output: bool = False
    # hfft(x) is irfft(conj(x)), and ihfft(x) is conj(rfft(x)), each with the other direction's norm.
    conjugates: bool = False


_TRANSFORMS = {
    "fft": Transform(_core.fft, gives_complex=True),
    "ifft": Transform(_core.ifft, gives_complex=True),
    "rfft": Transform(_core.rfft, needs_real=True, gives_complex=True, halves_output=True),
    "irfft": Transform(_core.irfft, halves_input=True),
    "hfft": Transform(_core.irfft, halves_input=True, conjugates=True),
    "ihfft": Transform(_core.rfft, needs_real=True, gives_complex=True, halves_output=True, conjugates=True),
    "dht": Transform(_core.dht, needs_real=True),
    "idht": Transform(_core.idht, needs_real=True),
    **{name: Transform(getattr(_core, name)) for name in ("dct", "idct", "dst", "idst")},
}


def input_of(x: Array, a: Array, plan: object) -> Array:
    """The array of an FFT, which SciPy calls `x` and NumPy `a`."""
    if plan is not None:
        raise NotImplementedError(
            "a precomputed plan is not taken; leave plan= out, or call a bplg.plan itself"
        )
    if (x is None) == (a is None):
        raise TypeError("a transform takes one array: as its first argument, as x= or as a=")
    return a if x is None else x


def is_out(overwrite_x: object) -> bool:
    """NumPy has `out` in the place where SciPy has `overwrite_x`."""
    return getattr(overwrite_x, "ndim", 0) > 0


def trigonometric(type: int, norm: str | None, orthogonalize: bool | None) -> tuple[int, bool, bool]:
    """The options of the cosine and sine transforms. The last, for the transpose, is only for gradients."""
    type = operator.index(type)
    if not 1 <= type <= 4:
        raise ArgumentError(f"the type must be 1, 2, 3 or 4, but is {type}")
    return type, norm == "ortho" if orthogonalize is None else bool(orthogonalize), False


def _along_axis(transform: Transform, shape: Shape, n: SupportsIndex | None, axis: SupportsIndex) -> _Lines:
    axis = one_axis(len(shape), axis)
    length = None if n is None else as_length(n)
    if length is None:
        length = 2 * (shape[axis] - 1) if transform.halves_input else shape[axis]
    if length < 1:
        raise too_few_points(length)
    return [axis], [length]


def _along_axes(transform: Transform, shape: Shape, s: Lengths | None, axes: Integers | None) -> _Lines:
    return axes_and_lengths(shape, s, axes, transform.halves_input)


def _in_turn(
    name: str, shape: Shape, s: Lengths | None, axes: list[int]
) -> list[tuple[str, int | None, int]]:
    """The 1-D transforms that NumPy makes, in its order, which matters if an axis is repeated."""
    given = [-1] * len(axes) if s is None else lengths_for(axes, s)
    lengths = [shape[axis] if n == -1 else n for axis, n in zip(axes, given)]
    if name == "irfftn" and s is None:
        lengths[-1] = 2 * (shape[axes[-1]] - 1)
    names = [_COMPLEX_STEP[name]] * (len(axes) - 1) + [name[:-1]]
    steps = list(zip(names, lengths, axes))
    return steps if name == "irfftn" else steps[::-1]


def _castable(out: Array, shape: Shape, name: str) -> Array:
    """Checks `out` as NumPy's FFTs do: first its shape, then that its type loses no more than precision."""
    if NUMPY.owns(out) and (out.shape != shape or np.can_cast(name, out.dtype, "same_kind")):
        name = NUMPY.type_of(out)
    if not NUMPY.output(out, shape, name).flags.writeable:
        raise ArgumentError("out is read-only")
    return out


def _needs_buffer(x: Array, out: Array) -> bool:
    """Whether the library refuses an `out` that NumPy takes: one that overlaps `x`, or is not aligned."""
    view = np.asarray(out)
    return np.may_share_memory(x, view) or NUMPY.adopt(view) is not view


_BY_NAME: dict[str, tuple[Transform, Callable[..., _Lines]]] = {
    **{name: (each, _along_axis) for name, each in _TRANSFORMS.items()},
    **{name + "n": (each, _along_axes) for name, each in _TRANSFORMS.items()},
}


# fmt: off
@traceable
def transformed(
    name: str, options: tuple[object, ...], x: Array, n: Any, axis: Any,  # noqa: ANN401
    norm: str | None, overwrite_x: bool, workers: int | None, device: object, out: Array,
) -> Array:
    """`name` ends in "n" for several axes, and `n` and `axis` then stand for `s` and `axes`."""
    # fmt: on
    if overwrite_x is not False and is_out(overwrite_x):
        if out is not None:
            raise TypeError("out is given twice: by name, and in the place of overwrite_x")
        overwrite_x, out = False, overwrite_x
    key = None
    if type(x) is not np.ndarray and out is None and device is None and workers is None and not overwrite_x:
        key = key_of(x, n, axis, (name, options, norm))
        if repeat := REPEATS.get(key):
            return repeat(x)

    transform, lines = _BY_NAME[name]
    kind = traceable_kind_of((x, out))
    x = kind.adopt(x)
    try:
        axes, lengths = lines(transform, x.shape, n, axis)
    except RepeatedAxisError as error:
        if name not in _COMPLEX_STEP or type(device) is Kept:  # a plan holds one call of the library
            raise
        *steps, (name, n, axis) = _in_turn(name, x.shape, n, error.axes)
        for step, length, along in steps:
            x = transformed(step, (), x, length, along, norm, False, workers, device, None)
        return transformed(name, (), x, n, axis, norm, False, workers, device, out)
    if not axes:
        takes_copy = kind is NUMPY and type(device) is not Kept
        if transform.halves_input or transform.halves_output or (out is not None and not takes_copy):
            raise AxisError("at least 1 axis must be transformed")
        NUMPY.context(device, workers)  # which checks them
        if out is None:
            return x
        _castable(out, x.shape, kind.type_of(x))[...] = x
        return out
    scaling = _NORMS.get(norm)
    if scaling is None:
        raise ArgumentError(f'Invalid norm value {norm!r}, should be "backward", "ortho" or "forward"')

    given = kind.type_of(x)
    source = floating_type(kind, given)
    if transform.needs_real and source != REAL_OF[source]:
        raise TypeError(f"x must be a real sequence, but holds {given}")
    target = COMPLEX_OF[source] if transform.gives_complex else source
    if transform.halves_input:
        source, target = COMPLEX_OF[source], REAL_OF[source]
    elif transform.halves_output:
        options = (bool(lengths[-1] % 2),)
        lengths = [*lengths[:-1], lengths[-1] // 2 + 1]
    if source != given:
        x = readable_as(kind, x, source)
        source = kind.type_of(x)
    if transform.conjugates:
        scaling = 2 - scaling
        if transform.halves_input:
            x = kind.conjugate(x)

    shape = with_lengths(x.shape, axes, lengths)
    conjugates = transform.conjugates and transform.halves_output
    if isinstance(kind, Traced):
        name = transform.run.__name__
        (y,) = kind.call(name, [x], axes, shape, target, (scaling, *options), device, workers)
        return kind.deliver(kind.conjugate(y) if conjugates else y, out, written_type(kind, out, target))
    if overwrite_x and out is None and target == source and shape == x.shape and kind.can_overwrite(x):
        out = x
    final = None  # an `out` that the library cannot write, and which gets a copy
    if out is not None:
        target = written_type(kind, out, target)
        if kind is NUMPY and isinstance(out, np.ndarray) and kind.type_of(out) != target and "fft" in name:
            final, out = _castable(out, shape, target), None
    out = kind.empty(shape, target) if out is None and kind is NUMPY else kind.output(out, shape, target)
    context = kind.context(device, workers)
    try:
        transform.run(axes, context, kind.export(x), kind.export(out), scaling, *options)
    except ArgumentError:  # it checks before it writes, and sooner than Python could
        if kind is not NUMPY or not _needs_buffer(x, out):
            raise
        final, out = _castable(out, shape, target), kind.empty(shape, target)
        transform.run(axes, context, x, out, scaling, *options)
    if key is not None and source == given and not transform.conjugates:
        remember(key, transform.run, axes, (scaling, *options), out)
    out = kind.conjugate_in_place(kind.finish(out)) if conjugates else kind.finish(out)
    if final is None:
        return out
    final[...] = out
    return final

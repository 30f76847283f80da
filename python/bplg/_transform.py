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
    as_length,
    axes_and_lengths,
    floating_type,
    one_axis,
    readable_as,
    too_few_points,
    with_lengths,
    written_type,
)
from ._errors import ArgumentError
from ._kind import NUMPY, Array, Shape
from ._kinds import traceable_kind_of
from ._repeats import REPEATS, key_of, remember
from ._traced import Traced
from ._tracing import traceable

_Lines: TypeAlias = tuple[list[int], list[int]]  # the axes, and the lengths of the transforms

_NORMS = {None: 0, "backward": 0, "ortho": 1, "forward": 2}  # as bplg::Norm, so 2 - n swaps the directions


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


def refuse_plan(plan: object) -> tuple[()]:
    """The options of the FFTs, of which there are none."""
    if plan is not None:
        raise NotImplementedError(
            "a precomputed plan is not taken; leave plan= out, or call a bplg.plan itself"
        )
    return ()


def trigonometric(type: int, norm: str | None, orthogonalize: bool | None) -> tuple[int, bool, bool]:
    """The options of the cosine and sine transforms. The last, for the transpose, is only for gradients."""
    type = operator.index(type)
    if not 1 <= type <= 4:
        raise ArgumentError(f"the type must be 1, 2, 3 or 4, but is {type}")
    return type, norm == "ortho" if orthogonalize is None else bool(orthogonalize), False


def _along_axis(transform: Transform, shape: Shape, n: SupportsIndex | None, axis: SupportsIndex) -> _Lines:
    axis = one_axis(len(shape), axis)
    if n is not None:
        length = as_length(n)
    elif transform.halves_input:
        length = 2 * (shape[axis] - 1)
    else:
        length = shape[axis]
    if length < 1:
        raise too_few_points(length)
    return [axis], [length]


def _along_axes(transform: Transform, shape: Shape, s: Integers | None, axes: Integers | None) -> _Lines:
    chosen, lengths = axes_and_lengths(shape, s, axes)
    if transform.halves_input and s is None and chosen:
        lengths[-1] = max(2 * (lengths[-1] - 1), 1)
    return chosen, lengths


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
    key = None
    if type(x) is not np.ndarray and out is None and device is None and workers is None and not overwrite_x:
        key = key_of(x, n, axis, (name, options, norm))
        if repeat := REPEATS.get(key):
            return repeat(x)

    transform, lines = _BY_NAME[name]
    kind = traceable_kind_of((x, out))
    x = kind.adopt(x)
    axes, lengths = lines(transform, x.shape, n, axis)
    if not axes:
        if transform.halves_input or transform.halves_output or out is not None:
            raise ArgumentError("at least 1 axis must be transformed")
        NUMPY.context(device, workers)  # which checks them
        return x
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
    out = kind.output(out, shape, target if out is None else written_type(kind, out, target))
    transform.run(axes, kind.context(device, workers), kind.export(x), kind.export(out), scaling, *options)
    if key is not None and source == given and not transform.conjugates:
        remember(key, transform.run, axes, (scaling, *options), out)
    out = kind.finish(out)
    return kind.conjugate_in_place(out) if conjugates else out

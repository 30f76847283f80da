"""Convolution."""

from typing import Literal

from . import _core
from ._arguments import (
    COMPLEX_OF,
    CONVOLUTION_MODES,
    Integers,
    adopt_numbers,
    common_precision,
    is_complex,
    readable_as,
    several_axes,
    written_type,
)
from ._errors import ArgumentError
from ._kind import NUMPY, Array, Kind
from ._kinds import traceable_kind_of
from ._linewise import at_least_one
from ._traced import Traced
from ._tracing import traceable

_HALVES = ("float16", "complex32"), ("bfloat16", "bcomplex32")


@traceable
def convolve(
    a: Array,
    b: Array,
    mode: Literal["full", "same", "valid", "circular", "causal"] = "full",
    axes: Integers | None = None,
    *,
    device: object = None,
    out: Array = None,
) -> Array:
    """Convolves two arrays, as `scipy.signal.fftconvolve` does. A small real filter needs no FFT.

    - `a`, `b`: real or complex arrays, with the lengths n and m along a convolved axis.
    - `mode`: which part of the result to return. `"full"` gives all n + m − 1 values, `"same"` the n in the
      middle, and `"valid"` the |n − m| + 1 that involve no zero padding. `"circular"` gives max(n, m) values,
      with indices that wrap around. `"causal"` gives the first n, whose sums have no later element of
      `a`.
    - `axes`: the axes to convolve, by default all. The others broadcast. If `axes` is given, one array may
      have fewer dimensions. If it has exactly `len(axes)`, they are matched to `axes`, so a 3 × 3 filter
      serves a 64 × 64 × 3 image with `axes=(0, 1)`.
    - `device`, `out`: as in `bplg.fft.fft`.

    Returns an array in the wider precision of the two, which is complex if either is. Integers give floats.
    Two arrays of the same 16-bit floats give those, computed in single precision and rounded once; an `out`
    may ask for either width. With the FFT, the error is relative to the inputs as a whole, not to each value
    of the result, and a NaN may reach any value.

    Raises `ArgumentError` if the shapes do not fit together.
    """
    if mode not in CONVOLUTION_MODES:
        raise ArgumentError(
            f'the mode must be "full", "same", "valid", "circular" or "causal", but is {mode!r}'
        )
    kind = traceable_kind_of((a, b, out))
    a, b = adopt_numbers(kind, a), adopt_numbers(kind, b)
    if axes is None and a.ndim != b.ndim:
        raise ArgumentError(f"the arrays have {a.ndim} and {b.ndim} dimensions; say which axes to convolve")
    rank = max(a.ndim, b.ndim)
    chosen = list(range(rank)) if axes is None or rank == 0 else at_least_one(several_axes(rank, axes))

    real = common_precision(kind, (a, b))
    types = [COMPLEX_OF[real] if is_complex(kind, x) else real for x in (a, b)]
    a, b = readable_as(kind, a, types[0]), readable_as(kind, b, types[1])
    computed = real if types == [real, real] else COMPLEX_OF[real]
    name = _kept_type(kind, a, b, computed) if out is None else written_type(kind, out, computed)
    if isinstance(kind, Traced):
        if rank == 0:
            return kind.deliver(_traced(kind, a[None], b[None], mode, [0], name, device)[0], out)
        return kind.deliver(_traced(kind, a, b, mode, chosen, name, device), out)
    number = CONVOLUTION_MODES.index(mode)
    y = kind.output(out, tuple(_core.convolved_shape(a.shape, b.shape, chosen, number)), name)
    _core.convolve(chosen, kind.context(device), kind.export(a), kind.export(b), kind.export(y), number)
    return y[()] if rank == 0 and kind is NUMPY and out is None else kind.finish(y)


def _kept_type(kind: Kind, a: Array, b: Array, computed: str) -> str:
    given = kind.type_of(a), kind.type_of(b)
    for real, pairs in _HALVES:
        if {real, pairs}.issuperset(given):
            return pairs if pairs in given else real
    return computed


def _traced(kind: Traced, a: Array, b: Array, mode: str, axes: list[int], name: str, device: object) -> Array:
    """Finds the shape here, since the library would fix lengths that torch.compile keeps symbolic."""
    rank, number = max(a.ndim, b.ndim), CONVOLUTION_MODES.index(mode)

    def refuse_unless(fine: bool) -> None:
        if not fine:
            _core.convolved_shape(a.shape, b.shape, axes, number)  # for its words

    refuse_unless(all(x.ndim == len(axes) or min(axes) >= rank - x.ndim for x in (a, b)))
    aligned = [
        kind.with_rank(x, rank, axes if x.ndim == len(axes) else range(rank - x.ndim, rank)) for x in (a, b)
    ]
    shape = []
    for axis, (n, m) in enumerate(zip(*(x.shape for x in aligned))):
        if axis not in axes:
            refuse_unless(n == m or n == 1 or m == 1)
            shape.append(m if n == 1 else n)
        elif n == 0 or m == 0:
            shape.append(0)
        elif mode in ("same", "causal"):
            shape.append(n)
        else:
            shape.append(n + m - 1 if mode == "full" else abs(n - m) + 1 if mode == "valid" else max(n, m))
    return kind.call("convolve", aligned, axes, tuple(shape), name, (number,), device)[0]

"""Axes, lengths and type promotion, by the rules of SciPy and NumPy, and with their exception types."""

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, SupportsIndex, TypeAlias, TypeVar

import numpy as np

from ._errors import ArgumentError, AxisError, IntegersError, NotOfferedError, RepeatedAxisError
from ._host import as_array
from ._kind import NUMPY, Array, Kind, Shape

Integers: TypeAlias = SupportsIndex | Iterable[SupportsIndex]
Lengths: TypeAlias = SupportsIndex | Iterable[SupportsIndex | None]
_Read = TypeVar("_Read")

COMPLEX_OF = {
    "float32": "complex64",
    "float64": "complex128",
    "complex64": "complex64",
    "complex128": "complex128",
}
REAL_OF = {"float32": "float32", "float64": "float64", "complex64": "float32", "complex128": "float64"}
CONVOLUTION_MODES = ("full", "same", "valid", "circular", "causal")  # as bplg::ConvolveMode
_WIDENED = {"float16": "float32", "bfloat16": "float32", "complex32": "complex64", "bcomplex32": "complex64"}


def adopt_numbers(kind: Kind, x: object) -> Array:
    """`kind.adopt`, which like SciPy's transforms makes floats of dates, strings and None, without that."""
    if kind is NUMPY or not kind.owns(x):
        x = array = as_array(x)
        if array.dtype.kind in "OSUTmM":
            raise TypeError(f"numbers of at most 64 bits are needed, but an argument holds {array.dtype}")
    return kind.adopt(x)


def is_integral(name: str) -> bool:
    return name.startswith(("bool", "int", "uint"))


def floating_type(kind: Kind, name: str) -> str:
    """The type that a transform of this one is computed in."""
    if name in REAL_OF:
        return name
    if name in _WIDENED:
        return _WIDENED[name]
    if is_integral(name):
        return kind.widest_float
    raise NotOfferedError(f"{name} is not offered; convert the array to float32 or float64")


def readable_as(kind: Kind, x: Array, name: str) -> Array:
    """`kind.cast` to a floating type, but 16-bit floats stay where the library can widen them itself."""
    return x if _WIDENED.get(kind.type_of(x)) == name else kind.cast(x, name)


def written_type(kind: Kind, out: Array, name: str) -> str:
    """The type of a result that is computed in `name`. An `out` may ask for 16 bits in place of 32."""
    if out is None or not kind.owns(out):
        return name
    asked = kind.type_of(out)
    # NumPy cannot export the types that other packages add to it.
    return asked if _WIDENED.get(asked) == name and (kind is not NUMPY or asked == "float16") else name


def common_precision(kind: Kind, arrays: Iterable[Array]) -> str:
    """The real type of the widest of these arrays, or the kind's widest if there are none."""
    precisions = {REAL_OF[floating_type(kind, kind.type_of(x))] for x in arrays}
    return max(precisions, default=kind.widest_float)


def is_complex(kind: Kind, x: Array) -> bool:
    return "complex" in kind.type_of(x)  # as in bcomplex32


def one_axis(rank: int, axis: SupportsIndex) -> int:
    axis = operator.index(axis)
    if not -rank <= axis < rank:
        raise AxisError(f"axis {axis} is out of range for an array of {rank} dimensions")
    return axis % rank


def as_length(n: Any) -> int | None:  # noqa: ANN401
    """As `operator.index`, but None stays, and so does a length that torch.compile keeps symbolic."""
    return n if n is None or type(n).__name__ == "SymInt" else operator.index(n)


def integers(values: object, name: str) -> list[int]:
    return _each(values, name, operator.index)


def _each(values: Any, name: str, read: Callable[[Any], _Read]) -> list[_Read]:  # noqa: ANN401
    try:
        return [read(values)]
    except TypeError:
        pass
    try:
        return [read(value) for value in values]
    except TypeError:
        raise IntegersError(f"{name} must be a scalar or iterable of integers, but is {values!r}") from None


def several_axes(rank: int, axes: Integers) -> list[int]:
    given = _each(axes, "axes", operator.index)
    if given and not -rank <= min(given) <= max(given) < rank:
        raise AxisError(f"axes exceeds dimensionality of input: {given} for an array of {rank} dimensions")
    resolved = [axis % rank for axis in given]
    if len(set(resolved)) < len(resolved):
        error = RepeatedAxisError(f"all axes must be unique, but they are {given}")
        error.axes = resolved
        raise error
    return resolved


def lengths_for(axes: Sequence[int] | None, s: Lengths) -> list[int | None]:
    lengths = _each(s, "shape", as_length)
    if axes and len(axes) != len(lengths):
        raise ArgumentError("when given, axes and shape arguments have to be of the same length")
    return lengths


def axes_and_lengths(
    shape: Shape, s: Lengths | None, axes: Integers | None, halved: bool = False
) -> tuple[list[int], list[int]]:
    """Without `axes`, `s` is for the last axes; without either, every axis counts.

    -1 keeps a length. So does None, unless it is the last and that axis is `halved`, as `irfftn`'s input is.
    """
    rank = len(shape)
    chosen = list(range(rank)) if axes is None else several_axes(rank, axes)
    if s is None:
        lengths = [shape[axis] for axis in chosen]
    else:
        given = lengths_for(None if axes is None else chosen, s)
        if axes is None:
            if len(given) > rank:
                raise AxisError(f"shape requires more axes than are present: {given} for {rank} dimensions")
            chosen = chosen[rank - len(given) :]
        lengths = [shape[axis] if n is None or n == -1 else n for axis, n in zip(chosen, given)]
    if lengths and min(lengths) < 1:
        raise too_few_points(lengths)
    if halved and lengths and (s is None or given[-1] is None):
        lengths[-1] = max(2 * (lengths[-1] - 1), 1)
    return chosen, lengths


def too_few_points(lengths: object) -> ArgumentError:
    # Programs match SciPy's words, here and above.
    return ArgumentError(f"invalid number of data points ({lengths}) specified; a length must be at least 1")


def with_lengths(shape: Shape, axes: Sequence[int], lengths: Sequence[int]) -> Shape:
    result = list(shape)
    for position, axis in enumerate(axes):
        result[axis] = lengths[position]
    return tuple(result)


def is_dtype(value: object) -> bool:
    """Whether it names an element type, of NumPy or of another library."""
    return isinstance(value, (str, type, np.dtype)) or type(value).__name__ == "dtype"

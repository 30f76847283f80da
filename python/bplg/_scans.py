"""scan, reduce and recurrence."""

import itertools
from collections.abc import Callable
from typing import Any, Literal, SupportsIndex, TypeAlias

import numpy as np

from . import _core
from ._arguments import (
    COMPLEX_OF,
    Integers,
    adopt_numbers,
    common_precision,
    is_complex,
    is_integral,
    one_axis,
    several_axes,
)
from ._errors import ArgumentError
from ._kind import NUMPY, Array, Kind, Shape
from ._kinds import traceable_kind_of
from ._linewise import HALVES, NARROW_INTEGERS, Call, call_in, call_of
from ._operators.scans import reduce_with, scan_with
from ._traced import Traced
from ._tracing import traceable

Operation: TypeAlias = Literal["sum", "prod", "min", "max"] | Callable[[Any, Any], Any]

_UFUNCS: dict[np.ufunc, str] = {np.add: "sum", np.multiply: "prod", np.minimum: "min", np.maximum: "max"}
_TYPES = (*NARROW_INTEGERS, "int32", "int64", "uint32", "uint64", *HALVES, *COMPLEX_OF)


def _operation(op: object) -> str | None:
    """The name of a built-in one, or None for the user's function."""
    name = _UFUNCS.get(op) if isinstance(op, np.ufunc) else op if isinstance(op, str) else None
    if name is None and not callable(op):
        raise TypeError(f'op must be "sum", "prod", "min", "max" or a function of two values, but is {op!r}')
    return name


def _in_type(x: Array, dtype: object) -> Array:
    """For the user's function."""
    if dtype is None:
        return x
    if isinstance(x, tuple):
        raise TypeError("dtype is for one array; convert those of a tuple yourself")
    kind = traceable_kind_of((x,))
    x = adopt_numbers(kind, x)
    name = _requested_type(kind, kind.type_of(x), dtype, None)
    if name != "bool" and name in (*NARROW_INTEGERS, *HALVES):
        raise TypeError(f"a function computes in 32 or 64 bits, not in {name}; convert its result instead")
    return kind.convert(x, name)


def _generality(name: str) -> int:
    return 0 if name == "bool" else 1 if is_integral(name) else 3 if "complex" in name else 2


def _requested_type(kind: Kind, given: str, dtype: Any, out: Array) -> str:  # noqa: ANN401
    """The type of results that `dtype` asks for, or else `out`."""
    if dtype is None:
        name = kind.type_of(out) if kind.owns(out) else given
    else:
        library, _, name = str(dtype).partition(".")
        name = name if library == "torch" else np.dtype(dtype).name
    if name not in _TYPES or (kind is NUMPY and name == "bfloat16"):
        raise TypeError(f"results are booleans, integers, floats or complex numbers, and cannot be {name}")
    if _generality(name) < _generality(given) and (dtype is None or "complex" in given):
        raise TypeError(f"x holds {given}, whose results {name} cannot hold; convert x first")
    return name


def _refuse_wrapping(kind: Kind, exact: Array, rough: Array) -> None:
    """For a library with no 64-bit types. One that wrapped is off by 2**32, and a float by far less."""
    if not float(kind.xp.max(kind.xp.abs(rough - kind.convert(exact, "float32")))) <= 2**31:
        raise ArgumentError(
            f"the results overflow {kind.type_of(exact)}; switch on the 64-bit types of {kind.xp.__name__}, "
            "or pass dtype= to let them wrap"
        )


def _combine(
    call: Call, kind: Kind, x: Array, op: str, dtype: object, out: Array, *, in_place: bool
) -> Array:
    """Runs `call` in the type that NumPy would give the result."""
    name = kind.type_of(x)
    widens = False
    if dtype is not None or out is not None:
        name = _requested_type(kind, name, dtype, out)
    elif op in ("sum", "prod") and is_integral(name) and not name.endswith("64"):
        name, widens = kind.widest_unsigned if name.startswith("uint") else kind.widest_integer, True
    elif op in ("sum", "prod") and name in HALVES and kind.autocasts():
        name = "float32"  # as torch.cumsum does there, since these overflow

    def clipped(wide: Array, out: Array) -> Array:  # the identities of int32 become those of the narrow type
        least, most = (0, 1) if name == "bool" else (np.iinfo(name).min, np.iinfo(name).max)
        return kind.xp.clip(call(wide, out), least, most)

    has_limits = op in ("min", "max") and name in NARROW_INTEGERS
    may_wrap = widens and name.endswith("32") and 0 not in x.shape
    try:
        result = call_in(name, clipped if has_limits else call, kind, x, out, in_place=in_place)
    except _core.Planned:
        if may_wrap:
            call(kind.convert(x, "float32"), None)  # the check below needs a plan too
        raise
    if may_wrap and kind.shows(result):
        _refuse_wrapping(kind, result, call(kind.convert(x, "float32"), None))
    return result


@traceable
def scan(
    x: Array,
    axis: Integers = -1,
    *,
    op: Operation = "sum",
    reverse: bool = False,
    exclusive: bool = False,
    identity: object = None,
    dtype: object = None,
    device: object = None,
    out: Array = None,
) -> Array:
    """Computes cumulative sums, products, minima or maxima along an axis, as `numpy.cumsum` does for sums.

    - `x`: an array of booleans, integers, floats or complex numbers.
    - `axis`: the axis to scan, or a tuple of axes to scan in turn. It cannot be `None`.
    - `op`: `"sum"`, `"prod"`, `"min"` or `"max"`, or the ufunc `numpy.add`, `multiply`, `minimum` or
      `maximum`. Complex numbers have no minimum or maximum. Or it is any associative function
      `op(earlier, later)`, written as for an `Operator`. `x`, `out` and the result may then be tuples of
      arrays, and the function takes and returns such tuples.
    - `reverse`: if true, the scan runs from the last element to the first.
    - `exclusive`: if true, each result leaves out its own element. The first is then 0 for sums, 1 for
      products, the type's greatest value for minima, and its least for maxima.
    - `identity`: that first result, for an exclusive scan with a function.
    - `dtype`: the type to compute in and return. The default is that of `out`, or else that of `x`, except
      that sums and products of integers are widened to 64 bits. Integers wrap around on overflow. With a
      function, the types are those that it returns.
    - `device`, `out`: as in `bplg.fft.fft`.

    Returns an array of the shape of `x`. In JAX without its 64-bit types, integers are widened to 32 bits,
    and an overflow raises `ArgumentError` unless `dtype` is given.
    """
    name = _operation(op)
    if (identity is not None) != (name is None and bool(exclusive)):
        raise TypeError(
            "identity= is for an exclusive scan with a function, which needs it as its first result"
        )
    if name is None:
        assert callable(op)
        return scan_with(op, _in_type(x, dtype), axis, bool(reverse), identity, device, out)
    kind = traceable_kind_of((x, out))
    x = adopt_numbers(kind, x)
    options = name, bool(reverse), bool(exclusive)
    call = call_of("scan", kind, several_axes(x.ndim, axis), tuple(x.shape), device, *options)
    return _combine(call, kind, x, name, dtype, out, in_place=True)


@traceable
def reduce(
    x: Array,
    axis: SupportsIndex = -1,
    *,
    op: Operation = "sum",
    dtype: object = None,
    device: object = None,
    out: Array = None,
) -> Array:
    """Computes the sum, product, minimum or maximum along one axis.

    The arguments and the result's type are as in `scan`. Returns an array of the shape of `x` without that
    axis. Raises `ArgumentError` for the minimum, the maximum or a function along an axis of length 0.
    """
    name = _operation(op)
    if name is None:
        assert callable(op)
        return reduce_with(op, _in_type(x, dtype), axis, device, out)
    kind = traceable_kind_of((x, out))
    x = adopt_numbers(kind, x)
    axis = one_axis(x.ndim, axis)
    shape = (*x.shape[:axis], *x.shape[axis + 1 :])
    call = call_of("reduce", kind, [axis], shape, device, name)
    y = _combine(call, kind, x, name, dtype, out, in_place=False)
    return y[()] if not shape and kind is NUMPY and out is None else y


def _is_number(value: object) -> bool:
    return isinstance(value, (int, float, complex))


def _broadcast(a: Shape, b: Shape) -> Shape:
    """NumPy's own would fix the lengths that torch.compile keeps symbolic."""
    pairs = list(itertools.zip_longest(a[::-1], b[::-1], fillvalue=1))[::-1]
    if any(n != m and n != 1 and m != 1 for n, m in pairs):
        raise ArgumentError(f"a has shape {a} and b has {b}, which do not broadcast")
    return tuple(m if n == 1 else n for n, m in pairs)


@traceable
def recurrence(
    a: Array,
    b: Array,
    axis: SupportsIndex = -1,
    *,
    initial: Array = 0,
    reverse: bool = False,
    device: object = None,
    out: Array = None,
) -> Array:
    """Computes the first-order linear recurrence h[i] = a[i] · h[i − 1] + b[i] along one axis.

    Exponential smoothing and discounted sums are of this form.

    - `a`, `b`: real or complex arrays that broadcast against each other. Either may be a number.
    - `axis`: the axis of their broadcast shape that i runs along.
    - `initial`: h[−1]. It is a number, or an array that broadcasts to that shape without the axis.
    - `reverse`: if true, h[i] = a[i] · h[i + 1] + b[i], and `initial` is h[n].
    - `device`, `out`: as in `bplg.fft.fft`.

    Returns h, in the broadcast shape. It has the widest precision among the arrays; a Python number does not
    widen it, and integers give floats.

    Raises `ArgumentError` if the shapes do not broadcast.
    """
    kind = traceable_kind_of((a, b, initial, out))
    given = [x if _is_number(x) else adopt_numbers(kind, x) for x in (a, b, initial)]
    # Under jit, JAX has made a weakly typed array of a number.
    weak = [_is_number(x) or (getattr(x, "weak_type", False) and x.ndim == 0) for x in given]
    arrays = [x for x, is_weak in zip(given, weak) if not is_weak]
    shape = _broadcast(*(() if _is_number(x) else tuple(x.shape) for x in given[:2]))
    axis = one_axis(len(shape), axis)

    computed = common_precision(kind, arrays)
    if any(isinstance(x, complex) if _is_number(x) else is_complex(kind, x) for x in given):
        computed = COMPLEX_OF[computed]
    names = {kind.type_of(x) for x in arrays}
    name = names.pop() if computed == "float32" and len(names) == 1 and names <= set(HALVES) else computed
    given = [
        x if _is_number(x) else kind.cast(x, computed if is_weak else name) for x, is_weak in zip(given, weak)
    ]
    if isinstance(kind, Traced):
        rank = len(shape)
        a, b, initial = (kind.full((), x, computed) if _is_number(x) else x for x in given)
        a, b = (kind.with_rank(x, rank, range(rank - x.ndim, rank)) for x in (a, b))
        initial = kind.per_line("initial", initial, shape, axis, range(rank + 1))
        (h,) = kind.call("recurrence", [a, b, initial], [axis], shape, name, (bool(reverse),), device)
        return kind.deliver(h, out)
    exported = [np.array(x, computed) if _is_number(x) else kind.export(x) for x in given]
    h = kind.output(out, shape, name)
    _core.recurrence([axis], kind.context(device), *exported, kind.export(h), bool(reverse))
    return kind.finish(h)

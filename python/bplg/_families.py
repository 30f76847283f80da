"""The Walsh-Hadamard and number-theoretic transforms, and sort."""

import operator
from typing import SupportsFloat, SupportsIndex

import numpy as np

from ._arguments import (
    Integers,
    adopt_numbers,
    axes_and_lengths,
    floating_type,
    is_complex,
    is_integral,
    one_axis,
    with_lengths,
)
from ._errors import ArgumentError
from ._host import refuse_mask
from ._kind import Array
from ._kinds import is_traced, traceable_kind_of
from ._linewise import HALVES, NARROW_INTEGERS, call_in, call_of
from ._traced import Traced
from ._tracing import traceable


@traceable
def wht(
    x: Array,
    n: Integers | None = None,
    axis: Integers = -1,
    *,
    scale: SupportsFloat = 1.0,
    device: object = None,
    out: Array = None,
) -> Array:
    """Computes the Walsh–Hadamard transform, in natural order.

    Along an axis of length n, the result is `scale * scipy.linalg.hadamard(n) @ x`. If n is m = 12, 20 or 28
    times a power of two, the matrix is `numpy.kron(P, scipy.linalg.hadamard(n // m))`, where P is the
    symmetric matrix of order m from Paley's second construction.

    - `x`: a real or complex array. Floating-point types are kept, and integers give floats.
    - `n`: the length of the transform, or one for each axis. `x` is truncated or padded with zeros to it.
    - `axis`: the axis to transform, or a tuple of axes.
    - `scale`: a factor for the result, applied once however many axes there are. With 1 / n, the transform is
      the inverse.
    - `device`, `out`: as in `bplg.fft.fft`.

    Raises `ArgumentError` if a length is not 1, 12, 20 or 28 times a power of two.
    """
    learned = [scale] if is_traced(scale) else []
    kind = traceable_kind_of((x, out, *learned))
    x = adopt_numbers(kind, x)
    name = kind.type_of(x) if kind.type_of(x) in HALVES else floating_type(kind, kind.type_of(x))
    axes, lengths = axes_and_lengths(x.shape, n, axis)
    shape = with_lengths(x.shape, axes, lengths)
    call = call_of("wht", kind, axes, shape, device, 1.0 if learned else float(scale))
    if learned and isinstance(kind, Traced):
        wide = floating_type(kind, name)
        y = call(kind.cast(x, wide), None) * kind.convert(kind.adopt(scale).reshape(()), wide)
        return kind.deliver(kind.convert(y, name), out)
    return call(kind.cast(x, name), out)


def _unsigned(value: SupportsIndex, name: str) -> int:
    number = operator.index(value)
    if not 0 <= number < 2**64:
        raise ArgumentError(f"the {name} must be from 0 to 2**64 - 1, but is {number}")
    return number


def _residues(x: Array, modulus: int) -> Array:
    """NumPy makes floats or objects of a list whose integers pass 2**63, so those are reduced first."""
    if not isinstance(x, (list, tuple)) or modulus == 0:
        return x
    refuse_mask(x)
    if np.asarray(x).dtype.kind not in "fO":
        return x
    exact = np.array(x, object)
    if not all(isinstance(value, (int, np.integer)) for value in exact.flat):
        return x
    return np.array([int(value) % modulus for value in exact.flat], np.uint64).reshape(exact.shape)


# As in _fourier.py, a parameter a line would bury these.
# fmt: off
@traceable
def _modular(
    function: str, x: Array, modulus: int, n: Integers | None, axis: Integers,
    generator: int | None, device: object, out: Array,
) -> Array:
    modulus = _unsigned(modulus, "modulus")
    generators = () if generator is None else (_unsigned(generator, "generator"),)
    kind = traceable_kind_of((x, out))
    x = adopt_numbers(kind, _residues(x, modulus))
    name = kind.type_of(x)
    if not is_integral(name):
        raise TypeError(f"x must hold integers of at most 64 bits, but holds {name}")
    if name in NARROW_INTEGERS:
        name = kind.widest_integer
        x = kind.cast(x, name)
    if modulus >= 2 ** (int(name[-2:]) - name.startswith("int")):
        if modulus >= 2**63 and name.startswith("int") and 0 not in x.shape and kind.xp.min(x) < 0:
            raise ArgumentError("a modulus over 2**63 needs uint64, so reduce the negative values first")
        x = kind.cast(x, "int64" if modulus < 2**63 else "uint64")
    axes, lengths = axes_and_lengths(x.shape, n, axis)
    shape = with_lengths(x.shape, axes, lengths)
    return call_of(function, kind, axes, shape, device, modulus, generators)(x, out)


def ntt(
    x: Array, modulus: int, n: Integers | None = None, axis: Integers = -1, *, generator: int | None = None,
    device: object = None, out: Array = None,
) -> Array:
    """Computes the number-theoretic transform: the exact discrete Fourier transform modulo a prime.

    The result is y[k] = Σ x[j] ω^(jk) mod p, where ω = g^((p − 1) / n).

    - `x`: an array of integers. They are reduced modulo p first, negative ones too.
    - `modulus`: p, an odd prime below 2^64.
    - `n`: the length of the transform, or one for each axis. `x` is truncated or padded with zeros to it.
      Each length must divide p − 1 and have no prime factor over 5.
    - `axis`: the axis to transform, or a tuple of axes.
    - `generator`: g. The default is the smallest primitive root of p.
    - `device`, `out`: as in `bplg.fft.fft`.

    Returns integers from 0 to p − 1. They have the type of `x`, widened if that has fewer than 32 bits or
    cannot hold p.

    Raises `TypeError` if `x` does not hold integers, and `ArgumentError` for an unsuitable modulus, length or
    generator.
    """
    return _modular("ntt", x, modulus, n, axis, generator, device, out)


def intt(
    x: Array, modulus: int, n: Integers | None = None, axis: Integers = -1, *, generator: int | None = None,
    device: object = None, out: Array = None,
) -> Array:
    """Computes the inverse of `ntt` with the same `modulus` and `generator`."""
    return _modular("intt", x, modulus, n, axis, generator, device, out)
# fmt: on


@traceable
def sort(x: Array, axis: SupportsIndex = -1, *, device: object = None, out: Array = None) -> Array:
    """Returns a copy of `x` sorted into ascending order along one axis, with NaNs last.

    On a GPU it uses a bitonic network, whose work grows as n log² n, so there it suits many short rows and
    not one huge one. The result has the type of `x`. `device` and `out` are as in `bplg.fft.fft`; `out=x`
    sorts in place.

    Raises `TypeError` for complex input.
    """
    kind = traceable_kind_of((x, out))
    x = adopt_numbers(kind, x)
    axes = [one_axis(x.ndim, axis)]
    name = kind.type_of(x)
    if is_complex(kind, x):
        raise TypeError(f"complex numbers have no order, and x holds {name}")
    return call_in(name, call_of("sort", kind, axes, tuple(x.shape), device), kind, x, out)

"""The functions that an operator may call, as in C++.

Each takes traced values, and also numbers and NumPy's arrays, on which `bplg.reference` runs the operator.
Python's arithmetic works too, and so do NumPy's common elementwise functions.
"""

import functools
from collections.abc import Callable
from typing import TypeVar, cast

import numpy as np

from ._functors import functions, values
from ._functors.calls import Nested, each_leaf, form_of, refuse
from ._functors.values import Operand, Value
from ._operators.library import Numbers, is_foreign, on_host

__all__ = [
    "select", "convert", "min", "max", "abs", "sqrt", "floor", "round", "fma", "mul_high", "is_nan",
    "is_finite", "complex", "conj", "norm", "exp", "log", "sin", "cos", "tanh", "pow", "atan2",
]  # fmt: skip

_Function = TypeVar("_Function", bound=Callable[..., Operand])


def _operand(x: Operand) -> Operand:
    """A tensor with no axes is traced too, so that it keeps its gradient."""
    if isinstance(x, Value) or not is_foreign(x):
        return x
    return values.converted(x, values.common_type([x])) if values.current.trace else on_host(x)


def _on_values(function: _Function) -> _Function:
    return cast(
        _Function, functools.wraps(function)(lambda *x, **named: function(*map(_operand, x), **named))
    )


def _are_traced(*operands: Operand) -> bool:
    return any(isinstance(x, Value) for x in operands)


def select(condition: Operand, yes: Nested, no: Nested) -> Nested:
    """An operator's `if`: `yes` where the condition holds, and `no` elsewhere. Both may be tuples.

    Both are always computed. Combine conditions with `&`, `|` and `~`.
    """
    if form_of(yes) != form_of(no):
        refuse(f"select needs two values of one form, but gets {form_of(yes)} and {form_of(no)}")
    condition, yes, no = each_leaf(_operand, (condition, yes, no))
    return each_leaf(
        lambda a, b: (values.select if _are_traced(condition, a, b) else np.where)(condition, a, b), yes, no
    )


def convert(x: Operand, dtype: Operand) -> Operand:
    """Converts to bool, an integer of 32 or 64 bits, a float or a complex number. Floats are truncated."""
    return (
        values.cast(x, dtype) if values.current.trace else np.asarray(on_host(x)).astype(dtype).view(Numbers)
    )


@_on_values
def min(a: Operand, b: Operand) -> Operand:
    """The smaller value, or `a` if either is NaN. `numpy.minimum` gives NaN then, and is slower."""
    return functions.extreme("min", a, b) if _are_traced(a, b) else np.where(b < a, b, a)


@_on_values
def max(a: Operand, b: Operand) -> Operand:
    """The larger value, or `a` if either is NaN."""
    return functions.extreme("max", a, b) if _are_traced(a, b) else np.where(a < b, b, a)


@_on_values
def abs(x: Operand) -> Operand:
    """The absolute value of a real or complex number."""
    return np.abs(x)


@_on_values
def sqrt(x: Operand) -> Operand:
    """The square root of a real number."""
    return np.sqrt(x)


@_on_values
def floor(x: Operand) -> Operand:
    """Rounds down, and keeps the type."""
    return np.floor(x)


@_on_values
def round(x: Operand) -> Operand:
    """Rounds to the nearest integer, and keeps the type. Halves go away from zero, unlike `numpy.round`'s."""
    if _are_traced(x):
        return functions.rounding("round", x)
    whole = np.trunc(x)
    return np.where(np.abs(x - whole) >= 0.5, whole + np.sign(x), whole)


@_on_values
def fma(a: Operand, b: Operand, c: Operand) -> Operand:
    """a · b + c with one rounding. Where a second does no harm, write `a * b + c`."""
    return functions.of_reals("fma", a, b, c) if _are_traced(a, b, c) else a * b + c


@_on_values
def mul_high(a: Operand, b: Operand) -> Operand:
    """The upper half of the double-width product of two unsigned integers."""
    if _are_traced(a, b):
        return functions.mul_high(a, b)
    dtype = np.result_type(a, b)
    return np.asarray(np.asarray(a, object) * np.asarray(b, object) >> 8 * dtype.itemsize, dtype)


@_on_values
def is_nan(x: Operand) -> Operand:
    """Whether a number, or either of its parts, is NaN."""
    return np.isnan(x)


@_on_values
def is_finite(x: Operand) -> Operand:
    """Whether a number is neither infinite nor NaN."""
    return np.isfinite(x)


@_on_values
def complex(re: Operand, im: Operand) -> Operand:
    """A complex number from its parts, which `.real` and `.imag` give back."""
    if _are_traced(re, im):
        return functions.make_complex(re, im)
    z = np.empty(np.broadcast(re, im).shape, np.result_type(re, im, 1j))
    z.real, z.imag = re, im
    return z


@_on_values
def conj(z: Operand) -> Operand:
    """The complex conjugate."""
    return np.conjugate(z)


@_on_values
def norm(z: Operand) -> Operand:
    """|z|², which is real."""
    return z.real * z.real + z.imag * z.imag if np.iscomplexobj(z) else z * z


@_on_values
def exp(x: Operand) -> Operand:
    """The exponential of a real or complex number. On a CPU, it and those below are slow."""
    return np.exp(x)


@_on_values
def log(x: Operand) -> Operand:
    """The natural logarithm of a real or complex number."""
    return np.log(x)


@_on_values
def sin(x: Operand) -> Operand:
    """The sine of a real number."""
    return np.sin(x)


@_on_values
def cos(x: Operand) -> Operand:
    """The cosine of a real number."""
    return np.cos(x)


@_on_values
def tanh(x: Operand) -> Operand:
    """The hyperbolic tangent of a real number."""
    return np.tanh(x)


@_on_values
def pow(base: Operand, exponent: Operand) -> Operand:
    """A power. Write `x ** 2` for a small whole exponent, which then only multiplies."""
    return np.power(base, exponent)


@_on_values
def atan2(y: Operand, x: Operand) -> Operand:
    """The angle of the point (x, y), from −π to π."""
    return np.arctan2(y, x)

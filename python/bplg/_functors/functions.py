"""NumPy's functions on traced values. Those that C++'s operators lack are written with the others."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence

from .._arguments import COMPLEX_OF
from .calls import refuse
from .dtypes import COMPLEX, INTEGER, REAL, category
from .values import Operand, Value, alike, binary, common_type, converted, select

_Function = Callable[..., Operand]


def of_reals(op: str, *operands: Operand) -> Value:
    """One of the C library's."""
    args = alike(op, operands, most=REAL, raises_to=REAL)
    return Value(op, args, args[0].type)


def extreme(op: str, a: Operand, b: Operand) -> Value:
    """C++'s min or max."""
    a, b = alike(op, [a, b], most=REAL)
    return (a & b if op == "min" else a | b) if a.type == "bool" else Value(op, (a, b), a.type)


def make_complex(re: Operand, im: Operand) -> Value:
    args = alike("complex", [re, im], most=REAL, raises_to=REAL)
    return Value("complex", args, COMPLEX_OF[args[0].type])


def mul_high(a: Operand, b: Operand) -> Value:
    a, b = alike("mul_high", [a, b])
    if not a.type.startswith("uint"):
        refuse(f"mul_high takes unsigned integers, not {a.dtype}; use bplg.ops.convert")
    return Value("mul_high", (a, b), a.type)


def _is(least: int, x: Operand) -> bool:
    return category(common_type([x])) >= least


def rounding(op: str, x: Value) -> Value:
    """floor, or C++'s round. Integers stay."""
    return of_reals(op, x) if _is(REAL, x) else x


def _rint(x: Value) -> Value:
    away = rounding("round", x)
    return select(abs(x - away) == 0.5, 2 * rounding("round", x * 0.5), away) if _is(REAL, x) else x


def _exp(x: Value) -> Value:
    if not _is(COMPLEX, x):
        return of_reals("exp", x)
    size, sine = of_reals("exp", x.real), of_reals("sin", x.imag)
    stays_real = (x.imag == 0) & ~_test("isfinite", size)
    return make_complex(of_reals("cos", x.imag) * size, sine * select(stays_real, 1, size))


def _angle(z: Value) -> Value:
    return of_reals("arctan2", z.imag, z.real)


def _log(x: Value) -> Value:
    return make_complex(of_reals("log", abs(x)), _angle(x)) if _is(COMPLEX, x) else of_reals("log", x)


def power(base: Operand, exponent: Operand, *, is_literal: bool = False) -> Value:
    is_real = category(common_type([base, exponent])) == REAL
    if type(exponent) is int and ((is_literal and abs(exponent) <= 64) or not is_real):
        return _whole_power(alike("**", [base], raises_to=INTEGER)[0], exponent)
    if is_literal and is_real and type(exponent) is float and exponent == 0.5:
        return of_reals("sqrt", base)
    if category(common_type([base, exponent])) == COMPLEX:
        base, exponent = alike("**", [base, exponent])
        return select(base == 0, exponent == 0, _exp(_log(base) * exponent))
    if not is_real:
        refuse(
            "an integer's exponent must be one of Python's; write 1 << n for 2 ** n, or convert to a float"
        )
    return of_reals("power", base, exponent)


def _whole_power(x: Value, n: int) -> Value:
    if n < 0:
        return 1 / _whole_power(x, -n) if _is(REAL, x) else refuse("an integer has no negative powers")
    if n < 2:
        return x if n else converted(1, x.type)
    half = _whole_power(x, n // 2)
    return half * half * x if n % 2 else half * half


def _test(op: str, x: Value) -> Value:
    return Value(op, alike(op, [x]), "bool")


def _is_infinite(x: Value) -> Value:
    found: Value = abs(x.real) == math.inf
    return found | _is_infinite(x.imag) if _is(COMPLEX, x) else found


def _extreme_or_nan(op: str, a: Operand, b: Operand) -> Value:
    a, b = alike(op, [a, b], most=REAL)
    return select(_test("isnan", b), b, extreme(op, a, b)) if _is(REAL, b) else extreme(op, a, b)


def _clip(x: Operand, a_min: Operand = None, a_max: Operand = None) -> Value:
    x = x if a_min is None else _extreme_or_nan("max", x, a_min)
    return converted(x, common_type([x])) if a_max is None else _extreme_or_nan("min", x, a_max)


def _sign(x: Value) -> Value:
    rest = select(_test("isnan", x), x, 0) if _is(REAL, x) else converted(0, x.type)
    return select(x > 0, 1, rest if x.type.startswith("uint") else select(x < 0, -1, rest))


def _logic(op: str, a: Operand, b: Operand) -> Value:
    return binary(op, converted(a, "bool"), converted(b, "bool"))


def _round(x: Value, decimals: int = 0) -> Value:
    if decimals == 0 or (decimals > 0 and not _is(REAL, x)):
        return _rint(x)
    y, scale = x if _is(REAL, x) else converted(x, "float64"), 10.0 ** abs(decimals)
    return converted(_rint(y * scale) / scale if decimals > 0 else _rint(y / scale) * scale, x.type)


_BINARY = (
    "add subtract multiply divide floor_divide remainder power left_shift right_shift bitwise_and bitwise_or "
    "bitwise_xor equal not_equal less less_equal greater greater_equal"
)
_FUNCTIONS: dict[str, _Function] = {
    **{op: functools.partial(binary, op) for op in _BINARY.split()},
    **{
        op: functools.partial(of_reals, op)
        for op in ("sqrt", "sin", "cos", "tanh", "arctan2", "log2", "log10")
    },
    **{f"logical_{op}": functools.partial(_logic, f"bitwise_{op}") for op in ("and", "or", "xor")},
    "true_divide": functools.partial(binary, "divide"),
    "logical_not": lambda x: ~converted(x, "bool"),
    "invert": lambda x: ~x,
    "negative": lambda x: -x,
    "positive": lambda x: x,
    "absolute": abs,
    "fabs": lambda x: abs(alike("fabs", [x], most=REAL, raises_to=REAL)[0]),
    "sign": _sign,
    "square": lambda x: x * x,
    "exp": _exp,
    "exp2": lambda x: of_reals("power", 2, x),
    "log": _log,
    "tan": lambda x: of_reals("sin", x) / of_reals("cos", x),
    "arctan": lambda x: of_reals("arctan2", x, 1),
    "hypot": lambda a, b: abs(make_complex(a, b)),
    "floor": lambda x: rounding("floor", x),
    "ceil": lambda x: -rounding("floor", -x),
    "trunc": lambda x: select(x < 0, -rounding("floor", -x), rounding("floor", x)),
    "rint": _rint,
    "round": _round,
    "minimum": functools.partial(_extreme_or_nan, "min"),
    "maximum": functools.partial(_extreme_or_nan, "max"),
    "clip": _clip,
    "where": select,
    "isnan": functools.partial(_test, "isnan"),
    "isfinite": functools.partial(_test, "isfinite"),
    "isinf": _is_infinite,
    "real": lambda x: x.real,
    "imag": lambda x: x.imag,
    "conjugate": lambda x: x.conj(),
    "angle": _angle,
    "iscomplexobj": lambda x: _is(COMPLEX, x),
    "zeros_like": lambda x: converted(0, x.type),
    "ones_like": lambda x: converted(1, x.type),
}


def numpy_function(name: str, operands: Sequence[Operand], options: Mapping[str, object]) -> Operand:
    if name not in _FUNCTIONS:
        offered = ", ".join(sorted(_FUNCTIONS.keys() - {*_BINARY.split(), "true_divide"}))
        refuse(
            f"{name} does not take a traced value; write it with arithmetic, bplg.ops, and NumPy's {offered}"
        )
    if options:
        refuse(f"on a traced value, numpy.{name} takes no {min(options)}=; pass its operands by position")
    return _FUNCTIONS[name](*operands)
